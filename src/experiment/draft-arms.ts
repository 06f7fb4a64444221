// The arms of a new experiment, and what replay expects of each.
import type { Assessment } from '../advice/assess.ts';
import { recommend } from '../advice/recommend.ts';
import { settingsOf } from '../advice/steps.ts';
import { modelMeant, mostUsed } from '../policies/models.ts';
import { type PolicyPart, parsePolicy } from '../policies/parse-policy.ts';
import { familyOf } from '../session/model.ts';
import type { Arm } from './arm.ts';
import type { ArmEntry } from './experiment-file.ts';
import { EFFORT_UNKNOWN, type Prediction, predict } from './predict.ts';

export type UnnamedArm = Omit<ArmEntry, 'name'>;

/** The report's recommendation, and its "your call" rows. */
export async function armsFromReport(assessment: Assessment, isStarter: boolean): Promise<UnnamedArm[]> {
  const { recommendation, settings } = await recommend(assessment);
  const yourCalls = settings.filter(({ status, savingUsd }) => status === 'your-call' && savingUsd > 0);
  // The starter is too small to fill a window.
  const acts = !(isStarter && recommendation.settings.autoCompactWindow);
  return [
    ...(recommendation.policy === null || !acts ? [] : [{ policy: recommendation.policy }]),
    ...yourCalls.flatMap(({ policy }): UnnamedArm[] => {
      const { model: chosen, fastMode } = settingsOf(parsePolicy(policy).parts);
      // The speed changes the price and not the work, and every other arm would have to pay for it.
      return fastMode === undefined ? [typeof chosen === 'string' ? { model: chosen } : { policy }] : [];
    }),
  ];
}

/**
 * What the user picks by hand, which no run inherits. Without it, an arm that steps down to the user's default would be
 * the same as the control. The control and the other arms need it.
 */
export function pickedByHand(arms: Arm[], defaultModel: string, assessment: Assessment | undefined): UnnamedArm {
  const priceOf = (name: string): number => assessment?.history.prices.standardCard(name).base.input ?? 0;
  const used = mostUsed(assessment?.pricer.facts.modelTokens.main ?? {});
  const dearer = used.find(
    (name) => familyOf(name) !== familyOf(defaultModel) && priceOf(name) > priceOf(defaultModel),
  );
  const stepsToDefault = arms.some((arm) => arm.model !== undefined && modelMeant(arm.model) === defaultModel);
  return {
    ...(stepsToDefault && dearer && { model: dearer }),
    ...(arms.some(({ settings }) => settings.fastMode === false) && { settings: { fastMode: true } }),
  };
}

/** An arm's entry, with what is picked by hand wherever the arm does not choose for itself. */
export function onTopOf(picked: UnnamedArm, { entry, model: own, settings }: Arm): ArmEntry {
  return {
    ...entry,
    model: entry.model ?? (own ? undefined : picked.model),
    settings: 'fastMode' in settings ? undefined : picked.settings,
  };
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

/** Against the control: on the sessions that ran on its kind of model, or else on all, moved down to it. */
export async function predictFromHistory(
  assessment: Assessment | undefined,
  { entry, parts, effort }: Arm,
  controlModel: string,
): Promise<Prediction> {
  if (effort) return EFFORT_UNKNOWN;
  if (!assessment) return { unknown: 'there is no history to replay' };
  if (!entry.model) return predict(assessment, parts);
  const moveTo = (name: string): PolicyPart[] =>
    parsePolicy(`model:to=${name.includes('claude-') ? name : `claude-${name}`}`).parts;
  const alike = assessment.narrowed(
    ({ head }) => familyOf(mostUsed(head.facts.modelTokens.main)[0] ?? '') === familyOf(controlModel),
  );
  const sessions = alike.bill.sums.requests > 0 ? alike : assessment;
  const prediction = await predict(sessions, moveTo(modelMeant(entry.model)), moveTo(controlModel));
  return prediction.change === 0 ? { unknown: 'your history ran on no dearer model' } : prediction;
}
