import type { Assessment } from '../advice/assess.ts';
import { type Comparison, compare } from '../advice/compare.ts';
import { countBefore } from '../base/lists.ts';
import type { Head } from '../record/session-record.ts';
import type { Question } from '../record/session-view.ts';
import type { Bounds } from './block-bounds.ts';
import { partsNamed } from './next-steps.ts';
import type { GroupScope } from './regroup.ts';
import { savingByRequest } from './request-savings.ts';
import { TIMELINE_QUESTION } from './timeline.ts';

/** A block up to its first refusal, with all the work in it, selected or not. */
export interface LimitStory {
  time: string;
  usedUsd: number;
  /** The recommended change, and what it would have saved by then. */
  policy: string | null;
  step: string;
  savingUsd: number;
  /** How long that saving would have lasted, at the block's mean pace. It ends at the reset. */
  laterSeconds: number;
  /** It would have lasted until the reset. */
  avoided: boolean;
}

export interface Hit extends Bounds {
  hitMs: number;
}

/** A story for each of `hits`, which are in order, by its block's start. */
export async function tellLimits(
  { assessment, advise }: GroupScope,
  everything: Assessment,
  hits: Hit[],
): Promise<Map<number, LimitStory>> {
  if (hits.length === 0) return new Map();
  // A few hours are too little to advise on, so the whole history's advice stands in where the selection has none.
  const own = await advise(assessment);
  const { policy, step } = own.policy === null ? await advise(everything) : own;
  const question = savingsQuestion(await compare(everything, partsNamed(everything, policy)));

  const tallies = hits.map((hit) => ({ ...hit, firstMs: hit.hitMs, usedUsd: 0, savingUsd: 0 }));
  const during = ({ firstMs, lastMs }: Pick<Head, 'firstMs' | 'lastMs'>): (typeof tallies)[number] | undefined => {
    const next = tallies[countBefore(tallies, ({ hitMs }) => hitMs < (firstMs ?? Infinity))];
    return next && next.startMs <= (lastMs ?? -Infinity) ? next : undefined;
  };
  for (const session of everything.history.sessions.filter(({ head }) => during(head))) {
    for (const { timeMs, costUsd } of session.ask(TIMELINE_QUESTION).spent) {
      const tally = during({ firstMs: timeMs, lastMs: timeMs });
      if (!tally) continue;
      tally.usedUsd += costUsd;
      tally.firstMs = Math.min(tally.firstMs, timeMs as number);
    }
    for (const [timeMs, savingUsd] of policy === null ? [] : session.ask(question)) {
      const tally = during({ firstMs: timeMs, lastMs: timeMs });
      if (tally) tally.savingUsd += savingUsd;
    }
  }
  return new Map(
    tallies.map(({ startMs, endMs, firstMs, hitMs, usedUsd, savingUsd }) => {
      const laterMs = ((hitMs - firstMs) * Math.max(0, savingUsd)) / Math.max(usedUsd - savingUsd, Number.EPSILON);
      const laterSeconds = Math.round(Math.min(laterMs, endMs - hitMs) / 1000);
      const avoided = laterMs > 0 && hitMs + laterMs >= endMs;
      return [
        startMs,
        { time: new Date(hitMs).toISOString(), usedUsd, policy, step, savingUsd, laterSeconds, avoided },
      ];
    }),
  );
}

function savingsQuestion(comparison: Comparison): Question<[timeMs: number | null, savingUsd: number][]> {
  return {
    key: `savings ${comparison.after.choice.name}`,
    fleeting: true,
    answer: (view) =>
      savingByRequest(view, comparison).map(({ savingUsd }, at) => [view.trace.turns[at]?.timeMs ?? null, savingUsd]),
  };
}
