import { choiceOf, type PolicyPart } from '../policies/parse-policy.ts';
import type { Assessment } from './assess.ts';
import { compareWhole } from './compare.ts';
import { settingNotes } from './policy-result.ts';
import type { Trial } from './rules.ts';
import { experimentStep, stepOf } from './steps.ts';

/** A setting that the search tried, or a hook that it chose. */
export interface Tried {
  policy: string;
  label: string;
  status: 'default' | 'recommended' | 'your-call' | 'not-recommended';
  /** The whole bill with this alone. */
  expectedUsd: number;
  rangeUsd: { best: number; worst: number };
  /** The recommended parts that its saving is counted on top of, beside the baseline. */
  onTopOf: string | null;
  savingUsd: number;
  worstSavingUsd: number;
  extraCompactions: number;
  catch: string;
  basis: string | null;
  /** Why it is not recommended. */
  objection: string | null;
  /** How to get it, or for `your-call` how to test it. */
  step: string;
}

export async function describeTrial(
  assessment: Assessment,
  { parts, onTopOf, comparison, objection }: Omit<Trial, 'worthUsd'>,
  status: Tried['status'],
): Promise<Tried> {
  const { savingUsd, worstSavingUsd, extraCompactions } = comparison;
  const alone = await compareWhole(assessment, [], parts);
  const [note] = settingNotes(assessment, alone.after, extraCompactions);
  return {
    policy: alone.after.choice.name,
    label: await labelOf(assessment, parts[0] as PolicyPart),
    status,
    ...alone.bills,
    onTopOf: onTopOf.length > 0 ? choiceOf(onTopOf).name : null,
    savingUsd,
    worstSavingUsd,
    extraCompactions: Math.round(extraCompactions),
    catch: note?.catch ?? 'the model sees less',
    basis: note?.basis ?? null,
    objection: status === 'not-recommended' ? (objection ?? 'it adds too little to the rest') : null,
    step: status === 'your-call' ? experimentStep(parts) : stepOf(parts, assessment.pricer.assumptions),
  };
}

export async function labelOf(assessment: Assessment, part: PolicyPart): Promise<string> {
  const loaded = await assessment.history.load(choiceOf([part]));
  return settingNotes(assessment, loaded, 0)[0]?.label ?? `Use ${loaded.choice.name}`;
}
