// The bill that every saving is counted from: the same work under today's Claude Code, with the user's settings as they are.
import { DEFAULT_WINDOW, WINDOW_RESERVE_TOKENS } from '../policies/compaction-costs.ts';
import { choiceOf, type PolicyPart, settingOf } from '../policies/parse-policy.ts';
import { stackParts } from '../policies/stack-parts.ts';
import type { Assessment } from './assess.ts';
import { compare, compareWhole } from './compare.ts';
import { labelOf } from './tried.ts';

export interface Baseline {
  costUsd: number;
  /** Why it differs from the actual bill, in a few words. Null if it does not. */
  why: string | null;
  /** The same in full. Each saving is on top of those before it. */
  changes: BaselineChange[];
}

export interface BaselineChange {
  policy: string;
  label: string;
  from: 'client' | 'settings';
  savingUsd: number;
}

// A setting that the sessions ran with can move their simulated bill by a rounding error.
const NOTABLE_SHARE = 0.0005;

export async function describeBaseline(assessment: Assessment): Promise<Baseline> {
  const changes: BaselineChange[] = [];
  let before: PolicyPart[] = [];
  for (const part of assessment.baselineParts) {
    const after = stackParts(before, [part]);
    const { savingUsd } = await compareWhole(assessment, before, after);
    const from = settingOf(part)?.role === 'baseline' ? 'client' : 'settings';
    if (Math.abs(savingUsd) > assessment.bill.sums.costUsd * NOTABLE_SHARE)
      changes.push({ policy: choiceOf([part]).name, label: await labelOf(assessment, part), from, savingUsd });
    before = after;
  }
  return {
    costUsd: (await compare(assessment, [])).baselineUsd,
    why: reasonOf(changes),
    changes,
  };
}

function reasonOf(changes: BaselineChange[]): string | null {
  const [first, second] = changes
    .filter(({ from }) => from === 'settings')
    .sort((a, b) => Math.abs(b.savingUsd) - Math.abs(a.savingUsd));
  if (first)
    return `your settings: ${first.label.replace(/^[A-Z](?=[a-z]+ )/, (letter) => letter.toLowerCase())}${second ? ', …' : ''}`;
  return changes.length > 0
    ? `today's Claude Code compacts at ${(DEFAULT_WINDOW - WINDOW_RESERVE_TOKENS) / 1000}k`
    : null;
}

/** What today's client saves with nothing set, and the same where updating is still to be done. */
export async function defaultsSavings(
  assessment: Assessment,
): Promise<{ defaultsSavingUsd: number; updateSavingUsd: number }> {
  const { savingUsd } = await compareWhole(assessment, [], assessment.defaultParts);
  const toDo =
    assessment.latestIsOlderClient && assessment.defaultParts.every((part) => assessment.baselineParts.includes(part));
  return { defaultsSavingUsd: savingUsd, updateSavingUsd: toDo ? Math.max(0, savingUsd) : 0 };
}
