import type { Assessment } from '../advice/assess.ts';
import type { Advice } from '../advice/recommend.ts';
import { UPDATE_STEP } from '../policies/client-update.ts';
import { type PolicyPart, parsePolicy } from '../policies/parse-policy.ts';

export interface NextStep {
  step: string;
  evidence: string;
  savingUsd: number;
  /** The figure is all that is at stake. A step that was simulated never is. */
  atMost: boolean;
}

/** The report's recommendation as steps. */
export function nextSteps({ recommendation }: Advice): NextStep[] {
  const { policy, step, why, savingUsd } = recommendation;
  const update = {
    step: UPDATE_STEP,
    evidence: "Today's Claude Code compacts sooner than the version that ran these sessions.",
    savingUsd: recommendation.updateSavingUsd,
    atMost: false,
  };
  return [
    ...(policy === null ? [] : [{ step, evidence: why, savingUsd, atMost: false }]),
    ...(update.savingUsd > 0 ? [update] : []),
  ];
}

/** The parts of a policy that a report names. Under `--redact`, the name of a user's own is a label. */
export function partsNamed({ history }: Assessment, policy: string | null): PolicyPart[] {
  if (policy === null) return [];
  return (history.policies.find(({ choice }) => choice.name === policy)?.choice ?? parsePolicy(policy)).parts;
}
