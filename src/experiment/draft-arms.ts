// The arms of a new experiment, and what replay expects of each.
import type { Assessment } from '../advice/assess.ts';
import { recommend } from '../advice/recommend.ts';
import { settingsOf } from '../advice/steps.ts';
import { model } from '../policies/model.ts';
import { modelMeant } from '../policies/models.ts';
import { type PolicyPart, parsePolicy } from '../policies/parse-policy.ts';
import { familyOf } from '../session/model.ts';
import type { Arm } from './arm.ts';
import type { ArmEntry } from './experiment-file.ts';
import { EFFORT_UNKNOWN, type Prediction, predict } from './predict.ts';

export type UnnamedArm = Omit<ArmEntry, 'name'>;

/** The report's recommendation, and its "your call" rows. */
export async function armsFromReport(assessment: Assessment): Promise<UnnamedArm[]> {
  const { recommendation, settings } = await recommend(assessment);
  const yourCalls = settings.filter(({ status, savingUsd }) => status === 'your-call' && savingUsd > 0);
  return [
    ...(recommendation.policy === null ? [] : [{ policy: recommendation.policy }]),
    ...yourCalls.map(({ policy }) => {
      const chosen = settingsOf(parsePolicy(policy).parts).model;
      return typeof chosen === 'string' ? { model: chosen } : { policy };
    }),
  ];
}

/** Short names, each of its own, after that of the control. */
export function nameArms(arms: UnnamedArm[]): ArmEntry[] {
  const named: ArmEntry[] = [{ name: 'control' }];
  for (const arm of arms) {
    const policy = arm.policy?.split('+').map((part) =>
      part
        .replace(/:[^\\/]*$/, '')
        .replace(/[\\/]+$/, '')
        .replace(/^.*[\\/]|\.\w.*$/g, ''),
    );
    const words =
      policy?.join('+') ?? (arm.model ? familyOf(modelMeant(arm.model)).toLowerCase() : `${arm.effort}-effort`);
    const stem = words.replace(/^[^\p{L}\p{N}]+/u, '').slice(0, 30) || 'hook';
    let name = stem;
    for (let count = 2; named.some((other) => other.name === name); count++) name = `${stem}-${count}`;
    named.push({ name, ...arm });
  }
  return named;
}

export async function predictFromHistory(
  assessment: Assessment | undefined,
  { entry, parts, effort }: Arm,
): Promise<Prediction> {
  if (effort) return EFFORT_UNKNOWN;
  if (!assessment) return { unknown: 'there is no history to replay' };
  if (!entry.model) return predict(assessment, parts);
  const prediction = await predict(assessment, modelParts(assessment, modelMeant(entry.model)));
  return prediction.change === 0 ? { unknown: 'your history ran on no dearer model' } : prediction;
}

/** The report's own row for this model, if it has one, so that both show one figure. */
function modelParts({ pricer, history }: Assessment, name: string): PolicyPart[] {
  const to = name.includes('claude-') ? name : `claude-${name}`;
  const row = model.setting?.candidates?.(pricer.facts, history.prices).find((options) => options.to === to);
  return parsePolicy(`model:to=${to}${row?.from ? `,from=${row.from}` : ''}`).parts;
}
