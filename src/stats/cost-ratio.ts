// A bill is a sum, so arms are compared by their mean costs, with Welch's interval on the logarithm of their ratio.
import jStat from 'jstat';
import { mean, pooledVariation, total } from './describe.ts';
import type { Stratum } from './mann-whitney.ts';

/** The cost of `b` against `a`: −0.2 is a fifth cheaper. The ends are those of a 95% interval, or null with no spread to go by. */
export interface Change {
  estimate: number;
  low: number | null;
  high: number | null;
}

/** A part of the logarithm's variance. */
interface Term {
  variance: number;
  freedom: number;
}

/** Runs are compared only within a stratum, such as a task. Null where an arm cost nothing. */
export function costChange(strata: Stratum[]): Change | null {
  const both = strata.filter(({ a, b }) => a.length > 0 && b.length > 0);
  // Both arms get the same weight in a stratum, so a dear task that one of them ran more often moves nothing.
  const weights = both.map(({ a, b }) => 1 / (1 / a.length + 1 / b.length));
  const weighted = (side: keyof Stratum): number[] => both.map((runs, at) => (weights[at] ?? 0) * mean(runs[side]));
  const [sumA, sumB] = [total(weighted('a')), total(weighted('b'))];
  if (!(sumA > 0 && sumB > 0)) return null;
  const ratio = sumB / sumA;

  const [sharesA, sharesB] = [weighted('a').map((usd) => usd / sumA), weighted('b').map((usd) => usd / sumB)];
  const cells = both.flatMap(({ a, b }, at) => [
    { costs: a, share: sharesA[at] ?? 0 },
    { costs: b, share: sharesB[at] ?? 0 },
  ]);
  const terms = withinStrata(cells) ?? betweenStrata(sharesA, sharesB);
  if (!terms) return { estimate: ratio - 1, low: null, high: null };
  const variance = total(terms.map((term) => term.variance));
  const freedom = variance ** 2 / total(terms.map((term) => term.variance ** 2 / term.freedom));
  const reach = variance > 1e-24 ? Math.exp(jStat.studentt.inv(0.975, freedom) * Math.sqrt(variance)) : 1;
  return { estimate: ratio - 1, low: ratio / reach - 1, high: ratio * reach - 1 };
}

/** A lone run has no spread of its own, and borrows that of the others. Undefined when most runs are alone. */
function withinStrata(cells: { costs: number[]; share: number }[]): Term[] | undefined {
  const [repeated, lone] = [
    cells.filter(({ costs }) => costs.length > 1),
    cells.filter(({ costs }) => costs.length < 2),
  ];
  const freedom = total(repeated.map(({ costs }) => costs.length - 1));
  if (freedom < Math.max(1, cells.length / 2 - 1)) return undefined;
  const pooled = pooledVariation(repeated.map(({ costs }) => costs)) ?? 0;
  return [
    ...repeated.map(({ costs, share }) => ({
      variance: (share * (pooledVariation([costs]) ?? 0)) ** 2 / costs.length,
      freedom: costs.length - 1,
    })),
    { variance: total(lone.map(({ share }) => (share * pooled) ** 2)), freedom },
  ];
}

/** With one run a task, the spread is that of the tasks' own differences. */
function betweenStrata(sharesA: number[], sharesB: number[]): Term[] | undefined {
  const strata = sharesA
    .map((a, at) => ({ share: (a + (sharesB[at] ?? 0)) / 2, gap: a - (sharesB[at] ?? 0) }))
    .filter(({ share }) => share > 0);
  const freedom = strata.length - 1;
  if (freedom < 1) return undefined;
  const gaps = strata.map(({ share, gap }) => gap / share);
  const centre = mean(gaps);
  const spread = total(gaps.map((gap) => (gap - centre) ** 2)) / freedom;
  return [{ variance: spread * total(strata.map(({ share }) => share ** 2)), freedom }];
}
