// Whether an experiment is worth its money, before any of it is spent.
import { sum } from '../base/lists.ts';
import type { History } from '../history/history.ts';
import { median } from '../stats/describe.ts';
import { runsToShow, smallestChange } from '../stats/judge-arm.ts';
import { PUBLISHED_NOISE } from '../stats/power.ts';
import type { Prediction } from './predict.ts';

export interface ArmSize {
  name: string;
  predictedChange: number | null;
  whyNotPredicted: string | null;
  /** For each task and arm, where the planned runs are too few for the predicted change. */
  runsNeeded: number | null;
  advice: 'run' | 'more-runs' | 'do-not-bother';
}

export interface Sizing {
  runCostUsd: number;
  runCostFrom: 'history' | 'assumed';
  likelyUsd: number;
  noise: number;
  /** Null when no outcome of so few runs could get a verdict. */
  smallestChange: number | null;
  /** All but the control. */
  arms: ArmSize[];
}

/** A task is taken to be this long. */
export const TASK_REQUESTS = 30;
export const ASSUMED_RUN_USD = 0.75;
// For one arm, over all its tasks.
const MAX_SENSIBLE_RUNS = 100;

/** What the first requests of the user's sessions cost, which is how a fresh task goes. */
export function taskCostIn(history: History): number | undefined {
  const starts = history.ask({
    key: 'task-cost',
    answer: ({ charges }) =>
      charges
        .filter(({ kind }) => kind === 'request')
        .slice(0, TASK_REQUESTS)
        .map(({ costUsd }) => costUsd),
  });
  const whole = starts.filter((costs) => costs.length === TASK_REQUESTS).map((costs) => sum(costs, Number));
  return median(whole) || undefined;
}

export function sizeUp(
  tasks: number,
  runs: number,
  arms: { name: string; prediction: Prediction }[],
  taskCostUsd: number | undefined,
): Sizing {
  const design = { tasks, comparisons: arms.length, noise: PUBLISHED_NOISE };
  const smallest = smallestChange(design, runs);
  const runCostUsd = taskCostUsd ?? ASSUMED_RUN_USD;
  return {
    runCostUsd,
    runCostFrom: taskCostUsd === undefined ? 'assumed' : 'history',
    likelyUsd: runCostUsd * tasks * runs * (1 + sum(arms, ({ prediction }) => 1 + (prediction.change ?? 0))),
    noise: design.noise,
    smallestChange: smallest,
    arms: arms.map(({ name, prediction: { change = null, unknown = null } }): ArmSize => {
      const known = { name, predictedChange: change, whyNotPredicted: unknown };
      // With no prediction, the runs only have to be able to show some change.
      const needed = runsToShow(design, change ?? -1);
      if (needed !== null && needed <= runs) return { ...known, runsNeeded: null, advice: 'run' };
      const isSensible = needed !== null && needed * tasks <= MAX_SENSIBLE_RUNS;
      return { ...known, runsNeeded: needed, advice: isSensible ? 'more-runs' : 'do-not-bother' };
    }),
  };
}
