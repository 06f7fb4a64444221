// What a campaign's runs say of each arm.
import { sum } from '../base/lists.ts';
import type { Change } from '../stats/cost-ratio.ts';
import { mean, pooledVariation } from '../stats/describe.ts';
import { type Judgement, judgeArm, type Outcome, runsToShow } from '../stats/judge-arm.ts';
import { PUBLISHED_NOISE } from '../stats/power.ts';
import { type Head, hasPassed, isJudged, type JudgedRun, type Ledger, type Status } from './ledger.ts';
import { type Acted, countActs } from './levers.ts';
import type { Prediction } from './predict.ts';

export interface ArmAnswer {
  name: string;
  model: string;
  effort: string | null;
  runs: number;
  passed: number;
  /** Failed runs that were ended by the cap on their cost, the timeout or the client. */
  cutOff: number;
  costUsd: number;
  costPerPassUsd: number | null;
  /** Means of a run. */
  requests: number | null;
  seconds: number | null;
  change: Change | null;
  predictedChange: number | null;
  whyNotPredicted: string | null;
  /** Whether the prediction lies in the interval. */
  replayAgrees: boolean | null;
  conclusion: 'control' | Judgement['conclusion'];
  /** What keeps a verdict back, beside too few runs. */
  heldBack: 'never-acted' | 'cheaper-but-failing' | 'lower-bound' | null;
  passFall: number | null;
  /** For each task and arm, to show a change of the measured size. */
  runsNeeded: number | null;
  acted: Acted[];
  hookErrors: number;
  /** Calls that the permission rules refused. */
  refusedCalls: number;
}

export interface Answer {
  status: Status;
  /** With the runs that were lost. */
  spentUsd: number;
  plannedRuns: number;
  lostRuns: number;
  tasks: string[];
  clientVersions: string[];
  arms: ArmAnswer[];
  /** The arm that saves, with the cheapest passed run, and how to get it. */
  best: string | null;
  step: string | null;
  runs: (Outcome & { id: string; task: string; arm: string; ending: string; lowerBound: boolean })[];
}

// Runs that are almost alike have an interval so narrow that any estimate would miss it.
const AGREEING_WITHIN = 0.01;

/** `predictions` are by arm. `openUsd` is the cost of runs whose end the ledger lacks. */
export function answerOf(ledger: Ledger, head: Head, predictions: Prediction[], openUsd: number): Answer {
  const judged = ledger.runs.filter(isJudged);
  const runsOf = (arm: string | undefined): JudgedRun[][] =>
    head.tasks.map(({ name }) => judged.filter((run) => run.arm === arm && run.task === name));
  const control = runsOf(head.arms[0]?.name);
  const arms = head.arms.map((arm, at): ArmAnswer => {
    const own = runsOf(arm.name);
    const described = { name: arm.name, model: arm.model, effort: arm.effort, ...totalsOf(own.flat()), ...UNJUDGED };
    if (at === 0) return described;
    const verdict = verdictOn(own, control, arm.levers, head.arms.length - 1);
    return { ...described, ...verdict, ...besidePrediction(verdict.change, predictions[at]) };
  });
  const [best] = arms
    .filter(({ conclusion }) => conclusion === 'saves')
    .sort((a, b) => (a.costPerPassUsd ?? 0) - (b.costPerPassUsd ?? 0));
  return {
    status: ledger.status,
    spentUsd: ledger.spentUsd + openUsd,
    plannedRuns: head.runs * head.tasks.length * head.arms.length,
    lostRuns: ledger.runs.filter(({ checked }) => checked === null).length,
    tasks: head.tasks.map(({ name }) => name),
    clientVersions: [...new Set(judged.flatMap(({ ended }) => ended.clientVersion ?? []))],
    arms,
    best: best?.name ?? null,
    step: head.arms.find(({ name }) => name === best?.name)?.step ?? null,
    runs: judged.map((run) => {
      const { id, task, arm, ended } = run;
      return { id, task, arm, ...outcomeOf(run), ending: ended.ending, lowerBound: ended.lowerBound };
    }),
  };
}

const UNJUDGED = {
  change: null,
  predictedChange: null,
  whyNotPredicted: null,
  replayAgrees: null,
  conclusion: 'control',
  heldBack: null,
  passFall: null,
  runsNeeded: null,
  acted: [],
} satisfies Partial<ArmAnswer>;

function outcomeOf(run: JudgedRun): Outcome {
  return { costUsd: run.ended.costUsd, passed: hasPassed(run) };
}

function totalsOf(runs: JudgedRun[]): Omit<ArmAnswer, keyof typeof UNJUDGED | 'name' | 'model' | 'effort'> {
  const [passed, costUsd] = [runs.filter(hasPassed).length, sum(runs, ({ ended }) => ended.costUsd)];
  const seen = (what: string): number => sum(runs, ({ ended }) => ended.seen[what] ?? 0);
  const seconds = runs.flatMap(({ ended }) => ended.seconds ?? []);
  return {
    runs: runs.length,
    passed,
    cutOff: runs.filter(({ ended }) => ended.ending !== 'completed').length,
    costUsd,
    costPerPassUsd: passed > 0 ? costUsd / passed : null,
    requests: runs.length > 0 ? seen('request') / runs.length : null,
    seconds: seconds.length > 0 ? mean(seconds) : null,
    hookErrors: seen('hook-error'),
    refusedCalls: seen('permission-denied'),
  };
}

/** Both lists of runs are by task. */
function verdictOn(
  own: JudgedRun[][],
  control: JudgedRun[][],
  levers: string[],
  comparisons: number,
): Pick<ArmAnswer, 'change' | 'conclusion' | 'heldBack' | 'passFall' | 'runsNeeded' | 'acted'> {
  const blocks = own.map((runs, at) => ({ arm: runs.map(outcomeOf), control: (control[at] ?? []).map(outcomeOf) }));
  const { change, conclusion, cheaperButFailing, passFall } = judgeArm(blocks, comparisons);
  const sightings = own.flatMap((runs, at) => {
    const ofControl = (control[at] ?? []).map(({ ended }) => ended.seen);
    return runs.map(({ ended }) => ({ seen: ended.seen, control: ofControl }));
  });
  const acted = levers.map((lever) => countActs(lever, sightings));

  let heldBack: ArmAnswer['heldBack'] = cheaperButFailing ? 'cheaper-but-failing' : null;
  const cheaper = conclusion === 'saves' ? own : conclusion === 'costs-more' ? control : [];
  if (cheaper.flat().some(({ ended }) => ended.lowerBound)) heldBack = 'lower-bound';
  if (passFall !== null && acted.every(({ times }) => times === 0)) heldBack = 'never-acted';

  const costs = blocks.flatMap(({ arm, control }) => [arm, control].map((runs) => runs.map(({ costUsd }) => costUsd)));
  const design = { tasks: own.length, comparisons, noise: pooledVariation(costs) ?? PUBLISHED_NOISE };
  const needed = change && !heldBack && conclusion === 'not-enough-data' ? runsToShow(design, change.estimate) : null;
  return {
    change,
    conclusion: heldBack ? 'not-enough-data' : conclusion,
    heldBack,
    passFall,
    runsNeeded: needed !== null && own.some((runs) => runs.length < needed) ? needed : null,
    acted,
  };
}

function besidePrediction(measured: Change | null, prediction: Prediction | undefined): Partial<ArmAnswer> {
  const { change = null, unknown = null } = prediction ?? {};
  const { low = null, high = null } = measured ?? {};
  const comparable = change !== null && low !== null && high !== null;
  return {
    predictedChange: change,
    whyNotPredicted: unknown,
    replayAgrees: comparable ? change >= low - AGREEING_WITHIN && change <= high + AGREEING_WITHIN : null,
  };
}
