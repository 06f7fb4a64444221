import jStat from 'jstat';
import { type Change, costChange } from './cost-ratio.ts';
import { total } from './describe.ts';
import { mannWhitney, type Stratum } from './mann-whitney.ts';

export interface Outcome {
  costUsd: number;
  passed: boolean;
}

/** The runs that may be compared with each other: those of one task, or of one campaign. */
export interface Block {
  control: Outcome[];
  arm: Outcome[];
}

export interface Judgement {
  conclusion: 'saves' | 'costs-more' | 'worse-work' | 'not-enough-data';
  change: Change | null;
  /** The runs cost less, but a passed run did not. */
  cheaperButFailing: boolean;
  /** The largest fall in the share of passes that the runs leave possible, at 95%. */
  passFall: number | null;
}

// Identical arms may get a verdict 5% of the time. That is split between cost and passes, and then among the arms.
export const COST_ALPHA = 0.035;
const PASS_ALPHA = 0.015;
const Z = 1.96;

/**
 * Both tests are exact, whatever shape the costs have. A rank test speaks of the usual run, and a bill follows the mean,
 * so the mean's interval has to agree. `comparisons` is the number of arms that are set against the control.
 */
export function judgeArm(given: Block[], comparisons = 1): Judgement {
  const blocks = given.filter(({ control, arm }) => control.length > 0 && arm.length > 0);
  const [control, arm] = [blocks.flatMap((block) => block.control), blocks.flatMap((block) => block.arm)];
  const costs = strataOf(blocks, roundedCost);
  const change = costChange(costs);
  const found = { change, cheaperButFailing: false, passFall: arm.length > 0 ? passFall(control, arm) : null };

  if (mannWhitney(strataOf(blocks, ({ passed }) => Number(passed))).pLarger <= PASS_ALPHA / comparisons)
    return { ...found, conclusion: 'worse-work' };
  const { p, u, pairs } = mannWhitney(costs);
  if (change && p <= COST_ALPHA / comparisons) {
    if (u < pairs / 2 && (change.low ?? 0) > 0) return { ...found, conclusion: 'costs-more' };
    if (u > pairs / 2 && (change.high ?? 0) < 0) {
      if (passShare(arm) > (1 + change.estimate) * passShare(control)) return { ...found, conclusion: 'saves' };
      found.cheaperButFailing = true;
    }
  }
  return { ...found, conclusion: 'not-enough-data' };
}

/** Equal bills must tie, whatever order their requests were added in. */
export function roundedCost({ costUsd }: { costUsd: number }): number {
  return Math.round(costUsd * 1e9) / 1e9;
}

function strataOf(blocks: Block[], figureOf: (run: Outcome) => number): Stratum[] {
  return blocks.map(({ control, arm }) => ({ a: control.map(figureOf), b: arm.map(figureOf) }));
}

function passShare(runs: Outcome[]): number {
  return total(runs.map(({ passed }) => Number(passed))) / runs.length;
}

/** Newcombe's bound on a difference of two shares, from their Wilson intervals. */
function passFall(control: Outcome[], arm: Outcome[]): number {
  const reach = (runs: Outcome[], side: 1 | -1): number => {
    const [share, pull] = [passShare(runs), Z ** 2 / runs.length];
    return (share + pull / 2 + side * Math.sqrt(pull * share * (1 - share) + pull ** 2 / 4)) / (1 + pull) - share;
  };
  return Math.max(0, passShare(control) - passShare(arm) + Math.hypot(reach(control, 1), reach(arm, -1)));
}

export interface Design {
  tasks: number;
  comparisons: number;
  /** The spread of one task's cost from run to run, as a share of it. */
  noise: number;
}

// A rank test makes this much of normal data.
const RANK_EFFICIENCY = 0.955;
const MAX_RUNS = 10_000;

/** The saving that `judgeArm` finds four times in five, with so many runs a task. Null when no outcome could get a verdict. */
export function smallestChange({ tasks, comparisons, noise }: Design, runs: number): number | null {
  const alpha = COST_ALPHA / comparisons;
  let orders = 1;
  for (let at = 1; at <= Math.min(runs, 20); at++) orders *= (runs + at) / at;
  if (2 / orders ** tasks > alpha) return null;
  const freedom = tasks * Math.max(1, 2 * (runs - 1));
  const reach = jStat.studentt.inv(1 - alpha / 2, freedom) + jStat.studentt.inv(0.8, freedom);
  // Ranking within a task loses what one of its runs would tell.
  const worth = RANK_EFFICIENCY * tasks * runs * ((2 * runs) / (2 * runs + 1));
  return 1 - Math.exp(-reach * noise * Math.sqrt(2 / worth));
}

/** The runs a task that would show a change, up or down. Null when it is too small for any number. */
export function runsToShow(design: Design, change: number): number | null {
  const saving = change > 0 ? change / (1 + change) : -change;
  for (let runs = 1; runs <= MAX_RUNS; runs = Math.max(runs + 1, Math.floor(runs * 1.03)))
    if ((smallestChange(design, runs) ?? Infinity) <= saving) return runs;
  return null;
}
