export interface Stratum {
  a: number[];
  b: number[];
}

export interface RankTest {
  /** Pairs within a stratum in which `a` is the larger. A tie counts a half. */
  u: number;
  pairs: number;
  /** Two-sided: the chance of a `u` at least this far from `pairs / 2`. */
  p: number;
  /** One-sided: the chance of a `u` at least this large. */
  pLarger: number;
  exact: boolean;
}

// About a second of work.
const MAX_EXACT_STEPS = 6e8;

/** The Mann–Whitney test, with labels permuted only within each stratum. One stratum gives the ordinary test. */
export function mannWhitney(strata: Stratum[]): RankTest {
  const ranked = strata.map(rank);
  const total = (of: (stratum: Ranked) => number): number => ranked.reduce((sum, stratum) => sum + of(stratum), 0);
  const pairs = total((stratum) => stratum.pairs);
  const u = total((stratum) => stratum.u);
  const distance = Math.abs(2 * u - pairs);

  const steps =
    total(({ ranks, smaller }) => ranks.length ** 2 * smaller ** 2) + (strata.length > 1 ? 2 * pairs ** 2 : 0);
  if (steps > MAX_EXACT_STEPS) {
    const deviation = Math.sqrt(total(variance));
    const p = deviation > 0 ? normalTails(Math.max(0, distance - 1) / 2 / deviation) : 1;
    return { u, pairs, p, pLarger: u > pairs / 2 ? p / 2 : 1 - p / 2, exact: false };
  }
  let [p, pLarger] = [0, 0];
  ranked
    .map(distribution)
    .reduce(convolve, Float64Array.of(1))
    .forEach((chance, doubledU) => {
      if (Math.abs(doubledU - pairs) >= distance) p += chance;
      if (doubledU >= 2 * u) pLarger += chance;
    });
  return { u, pairs, p: Math.min(1, p), pLarger, exact: true };
}

interface Ranked {
  /** Twice each midrank, which makes them whole numbers. */
  ranks: number[];
  sizeA: number;
  smaller: number;
  pairs: number;
  u: number;
}

function rank({ a, b }: Stratum): Ranked {
  const sorted = [...a, ...b].sort((x, y) => x - y);
  const first = new Map<number, number>();
  const doubled = new Map<number, number>();
  sorted.forEach((value, index) => {
    first.set(value, first.get(value) ?? index);
    doubled.set(value, (first.get(value) ?? 0) + index + 2);
  });
  const rankSum = a.reduce((sum, value) => sum + (doubled.get(value) ?? 0), 0) / 2;
  return {
    ranks: sorted.map((value) => doubled.get(value) ?? 0),
    sizeA: a.length,
    smaller: Math.min(a.length, b.length),
    pairs: a.length * b.length,
    u: rankSum - (a.length * (a.length + 1)) / 2,
  };
}

/** The chance of each value of 2U, by counting the subsets of ranks with each sum. */
function distribution({ ranks, smaller, sizeA, pairs }: Ranked): Float64Array {
  const ways = Array.from({ length: smaller + 1 }, (_, size) => new Float64Array(2 * ranks.length * size + 1));
  (ways[0] as Float64Array)[0] = 1;
  for (const value of ranks) {
    for (let size = smaller; size >= 1; size--) {
      const [without, within] = [ways[size - 1] as Float64Array, ways[size] as Float64Array];
      for (let sum = 0; sum < without.length; sum++)
        within[sum + value] = (within[sum + value] as number) + (without[sum] as number);
    }
  }
  const least = smaller * (smaller + 1);
  const counts = (ways[smaller] as Float64Array).slice(least, least + 2 * pairs + 1);
  const subsets = counts.reduce((sum, count) => sum + count, 0);
  const chances = counts.map((count) => count / subsets);
  return smaller === sizeA ? chances : chances.reverse();
}

function convolve(a: Float64Array, b: Float64Array): Float64Array {
  const sums = new Float64Array(a.length + b.length - 1);
  for (let i = 0; i < a.length; i++) {
    for (let j = 0; j < b.length; j++) sums[i + j] = (sums[i + j] as number) + (a[i] as number) * (b[j] as number);
  }
  return sums;
}

/** The variance of U, allowing for ties. */
function variance({ ranks, pairs }: Ranked): number {
  const count = ranks.length;
  const spread = ranks.reduce((sum, doubled) => sum + ((doubled - count - 1) / 2) ** 2, 0);
  return count > 1 ? (pairs * spread) / (count * (count - 1)) : 0;
}

/** Both tails of the standard normal beyond `z`, by Simpson's rule. */
function normalTails(z: number): number {
  const [steps, width] = [2000, 0.005];
  let area = 0;
  for (let step = 0; step <= steps; step++) {
    area += (step === 0 || step === steps ? 1 : step % 2 ? 4 : 2) * Math.exp(-((z + step * width) ** 2) / 2);
  }
  return Math.min(1, (2 * area * width) / 3 / Math.sqrt(2 * Math.PI));
}
