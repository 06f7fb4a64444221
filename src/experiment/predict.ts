import type { Assessment } from '../advice/assess.ts';
import { compare } from '../advice/compare.ts';
import { policyResult } from '../advice/policy-result.ts';
import { errorText } from '../base/usage-error.ts';
import { choiceOf, type PolicyPart } from '../policies/parse-policy.ts';
import type { Head } from './ledger.ts';

/** What replay expects of a change: its share of the bill, or why it cannot say. */
export type Prediction = { change: number; unknown?: undefined } | { change?: undefined; unknown: string };

export const EFFORT_UNKNOWN: Prediction = { unknown: 'replay cannot price effort' };

export async function predict(
  assessment: Assessment,
  parts: PolicyPart[],
  onTopOf: PolicyPart[] = [],
): Promise<Prediction> {
  const loaded = await assessment.history.load(choiceOf(parts));
  const { verdictReason } = await policyResult(assessment, loaded);
  // A figure that is only its assumptions, as that of `steering` is, is just what an experiment can test.
  if (verdictReason !== null && !loaded.policy.reference) return { unknown: verdictReason };
  const { savingUsd, baselineUsd } = await compare(assessment, parts, onTopOf);
  return baselineUsd > 0 ? { change: (0 - savingUsd) / baselineUsd } : { unknown: 'the sessions cost nothing' };
}

/** An experiment stands without its prediction, so a replay that fails only gives its reason. */
export function orUnknown(predicting: () => Promise<Prediction>): Promise<Prediction> {
  return predicting().catch((error) => ({ unknown: errorText(error).replace(/\.?(\n.*)?$/s, '') }));
}

/** The `--policy` that turns the control's runs into an arm's, if there is one. */
export function policyBetween(control: Head['arms'][number], arm: Head['arms'][number]): string | Prediction {
  if (control.byHand || control.policy !== null) return { unknown: 'the control has changes of its own' };
  if (arm.byHand) return { unknown: 'replay takes a policy or a model, and no settings or claudeMd' };
  if (arm.levers.includes('effort')) return EFFORT_UNKNOWN;
  const model = arm.levers.includes('model') && `model:from=${control.model},to=${arm.model}`;
  return [arm.policy, model].filter(Boolean).join('+') || { unknown: 'it is the same as the control' };
}
