import { sum } from '../../base/lists.ts';
import type { Change } from '../../stats/cost-ratio.ts';
import { median, pooledVariation } from '../../stats/describe.ts';
import { COST_ALPHA, type Judgement, judgeArm, type Outcome, roundedCost } from '../../stats/judge-arm.ts';
import { mannWhitney, type RankTest } from '../../stats/mann-whitney.ts';
import { MIN_RUNS, PUBLISHED_NOISE, runsToConfirm, runsToSeparate, smallestDetectable } from '../../stats/power.ts';
import type { SessionSummary } from './sessions.ts';

export interface Campaign {
  control: SessionSummary[];
  treatment: SessionSummary[];
}

export interface Arm {
  runs: (SessionSummary & { campaign: number })[];
  medianUsd: number;
  failed: number;
  /** Null when no run shows its calls. */
  denials: number | null;
  delegations: number | null;
}

export interface AbResult {
  conclusion: 'cheaper' | 'dearer' | 'worse-work' | 'not-enough-data' | 'not-measured';
  /** Why the conclusion is `not-measured`. The change, the p-values and `runsNeeded` are then null. */
  reason: string | null;
  campaigns: number;
  control: Arm;
  treatment: Arm;
  /** In the mean cost of a run, within campaigns. Negative is cheaper. */
  change: Change | null;
  passFall: Judgement['passFall'];
  cheaperButFailing: boolean;
  medianChange: number | null;
  /** Pairs of runs in which control cost more. */
  u: number;
  pairs: number;
  p: number | null;
  exact: boolean;
  stratifiedU: number;
  stratifiedPairs: number;
  stratifiedP: number | null;
  stratifiedExact: boolean;
  noise: number;
  noiseFrom: 'runs' | 'published';
  smallestDetectable: number;
  /** For each arm, to detect `medianChange`. */
  runsNeeded: number | null;
}

const CONCLUSIONS = {
  saves: 'cheaper',
  'costs-more': 'dearer',
  'worse-work': 'worse-work',
  'not-enough-data': 'not-enough-data',
} as const;

export function judgeExperiment(campaigns: Campaign[]): AbResult {
  const [control, treatment] = [armOf(campaigns, 'control'), armOf(campaigns, 'treatment')];
  const [a, b] = [costs(control.runs), costs(treatment.runs)];
  const pooled = mannWhitney([{ a, b }]);
  const within = campaigns.length > 1 ? testWithin(campaigns) : pooled;
  const { conclusion, change, passFall, cheaperButFailing } = judge(campaigns);
  const reason = whyNotMeasured(campaigns, conclusion);
  const medianChange = !reason && control.medianUsd > 0 ? treatment.medianUsd / control.medianUsd - 1 : null;
  const measured = a.length + b.length >= 2 * MIN_RUNS - 2 ? pooledVariation([a, b]) : undefined;
  const noise = measured || PUBLISHED_NOISE;
  const byFormula = medianChange ? runsToConfirm(noise, Math.abs(medianChange)) : null;
  return {
    conclusion: reason ? 'not-measured' : CONCLUSIONS[conclusion],
    reason,
    campaigns: campaigns.length,
    control,
    treatment,
    change: reason ? null : change,
    passFall,
    cheaperButFailing,
    medianChange,
    u: pooled.u,
    pairs: pooled.pairs,
    exact: pooled.exact,
    p: reason ? null : pooled.p,
    stratifiedU: within.u,
    stratifiedPairs: within.pairs,
    stratifiedP: reason ? null : within.p,
    stratifiedExact: within.exact,
    noise,
    noiseFrom: measured ? 'runs' : 'published',
    smallestDetectable: smallestDetectable(noise, a.length, b.length),
    runsNeeded: byFormula && conclusion === 'not-enough-data' ? runsStillNeeded(byFormula, within, a, b) : byFormula,
  };
}

/** The test within campaigns. With `unbounded`, that arm's lower bounds are taken to hide any cost at all. */
function testWithin(campaigns: Campaign[], unbounded?: keyof Campaign): RankTest {
  const costsOf = (campaign: Campaign, side: keyof Campaign): number[] =>
    costs(campaign[side].map((run) => (side === unbounded && run.lowerBound ? { ...run, costUsd: Infinity } : run)));
  return mannWhitney(campaigns.map((runs) => ({ a: costsOf(runs, 'control'), b: costsOf(runs, 'treatment') })));
}

function judge(campaigns: Campaign[]): Judgement {
  const outcomes = (runs: SessionSummary[]): Outcome[] =>
    runs.map(({ costUsd, failed }) => ({ costUsd, passed: !failed }));
  return judgeArm(
    campaigns.map(({ control, treatment }) => ({ control: outcomes(control), arm: outcomes(treatment) })),
  );
}

/** Whether a conclusion stands if the lower bounds of one arm hid any cost at all. */
function holdsAnyway(campaigns: Campaign[], found: Judgement['conclusion'], side: keyof Campaign): boolean {
  if (found === 'not-enough-data') return testWithin(campaigns, side).p > COST_ALPHA;
  return found !== (side === 'control' ? 'costs-more' : 'saves');
}

function whyNotMeasured(campaigns: Campaign[], found: Judgement['conclusion']): string | null {
  const reasons = (['control', 'treatment'] as const).flatMap((side) => {
    const runs = campaigns.flatMap((campaign) => campaign[side]);
    const some = (count: number): string => `${count} of ${runs.length} ${side} ${runs.length === 1 ? 'run' : 'runs'}`;
    const unmeasured = runs.filter(isUnmeasured).length;
    if (unmeasured > 0) return `In ${some(unmeasured)}, requests have no price or no token counts.`;
    const low = runs.filter(({ lowerBound }) => lowerBound).length;
    if (low === 0 || holdsAnyway(campaigns, found, side)) return [];
    return `The cost of ${some(low)} is a lower bound, and the missing part could change the conclusion.`;
  });
  return reasons.length > 0 ? reasons.join(' ') : null;
}

function isUnmeasured({ costUsd, requests, unmeasured }: SessionSummary): boolean {
  return unmeasured || (costUsd === 0 && requests > 0);
}

/** The formula takes costs to be normal. When runs enough for it still overlap, the overlap is the better guide. */
function runsStillNeeded(byFormula: number, test: RankTest, a: number[], b: number[]): number | null {
  const fewest = Math.min(a.length, b.length);
  if (byFormula > fewest) return byFormula;
  const byOverlap = runsToSeparate(test.u / test.pairs);
  return byOverlap > fewest && Number.isFinite(byOverlap) ? byOverlap : null;
}

function costs(runs: SessionSummary[]): number[] {
  return runs.map(roundedCost);
}

function armOf(campaigns: Campaign[], side: keyof Campaign): Arm {
  const runs = campaigns.flatMap((campaign, index) => campaign[side].map((run) => ({ ...run, campaign: index + 1 })));
  const total = (field: 'denials' | 'delegations'): number | null =>
    runs.some((run) => run[field] !== null) ? sum(runs, (run) => run[field] ?? 0) : null;
  return {
    runs,
    medianUsd: median(costs(runs)),
    failed: sum(runs, ({ failed }) => Number(failed)),
    denials: total('denials'),
    delegations: total('delegations'),
  };
}
