import type { Assessment } from '../advice/assess.ts';
import { type Comparison, compare } from '../advice/compare.ts';
import type { Recommendation } from '../advice/recommend.ts';
import { sum } from '../base/lists.ts';
import { simulateScenario } from '../record/scenario.ts';
import type { Question } from '../record/session-view.ts';
import type { Bounds } from './block-bounds.ts';
import { partsNamed } from './next-steps.ts';
import type { GroupScope } from './regroup.ts';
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

/** A few hours are too little to advise on, so the whole history's advice stands in where the selection has none. */
export function limitTeller(
  { assessment, advise }: GroupScope,
  everything: Assessment,
): (block: Bounds, hitMs: number) => Promise<LimitStory> {
  let advice: Promise<Recommendation> | undefined;
  return async ({ startMs, endMs }, hitMs) => {
    advice ??= advise(assessment).then((own) => (own.policy === null ? advise(everything) : own));
    const { policy, step } = await advice;
    const isIn = (timeMs: number | null): boolean => timeMs !== null && timeMs >= startMs && timeMs <= hitMs;
    const sessions = everything.history.sessions.filter(
      ({ head }) => (head.firstMs ?? Infinity) <= hitMs && (head.lastMs ?? -Infinity) >= startMs,
    );
    const spent = sessions
      .flatMap((session) => session.ask(TIMELINE_QUESTION).spent)
      .filter(({ timeMs }) => isIn(timeMs));
    const usedUsd = sum(spent, ({ costUsd }) => costUsd);
    const question = savingsQuestion(await compare(everything, partsNamed(everything, policy)));
    const savings = policy === null ? [] : sessions.flatMap((session) => session.ask(question));
    const savingUsd = sum(savings, ([timeMs, amount]) => (isIn(timeMs) ? amount : 0));

    const workedMs = hitMs - spent.reduce((first, { timeMs }) => Math.min(first, timeMs ?? first), hitMs);
    const laterMs = savingUsd > 0 ? (workedMs * savingUsd) / Math.max(usedUsd - savingUsd, Number.MIN_VALUE) : 0;
    const laterSeconds = Math.round(Math.min(laterMs, endMs - hitMs) / 1000);
    const time = new Date(hitMs).toISOString();
    return { time, usedUsd, policy, step, savingUsd, laterSeconds, avoided: laterMs > 0 && hitMs + laterMs >= endMs };
  };
}

function savingsQuestion(comparison: Comparison): Question<[timeMs: number | null, savingUsd: number][]> {
  return {
    key: `savings ${comparison.after.choice.name}`,
    fleeting: true,
    answer(view) {
      const [before, after] = (['before', 'after'] as const).map(
        (side) => simulateScenario(view, comparison.scenario(side)).requests,
      );
      return view.trace.turns.map(({ timeMs }, at) => [
        timeMs,
        (before?.[at]?.deltaUsd ?? 0) - (after?.[at]?.deltaUsd ?? 0),
      ]);
    },
  };
}
