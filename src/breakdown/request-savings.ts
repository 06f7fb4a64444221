import type { Comparison } from '../advice/compare.ts';
import { simulateScenario } from '../record/scenario.ts';
import type { SessionView } from '../record/session-view.ts';

/** A comparison within one session, by turn: what the change saves, and the size of the prompt with it. */
export function savingByRequest(view: SessionView, comparison: Comparison): { savingUsd: number; tokens: number }[] {
  const before = simulateScenario(view, comparison.scenario('before')).requests;
  return simulateScenario(view, comparison.scenario('after')).requests.map(({ deltaUsd, tokens }, at) => ({
    savingUsd: (before[at]?.deltaUsd ?? 0) - deltaUsd,
    tokens,
  }));
}
