// Splits the change between two bills among the factors that make a bill. The parts add up exactly.
import { sum } from '../base/lists.ts';
import { shareOf } from '../render/format.ts';

const CLASSES = ['read', 'write', 'input', 'output'] as const;
export type ByClass = Record<(typeof CLASSES)[number], number>;

/** A period's requests at one price, summed. */
export interface TariffUse {
  requests: number;
  misses: number;
  missedTokens: number;
  tokens: ByClass;
  usd: ByClass;
  /** The list rates of its requests, added up. Their mean prices a class of tokens that they did not use. */
  listRates: ByClass;
}

export interface PeriodUse {
  costUsd: number;
  tariffs: Record<string, TariffUse>;
}

export const FACTORS = ['requests', 'model mix', 'context size', 'cache misses', 'output', 'other'] as const;
export type Factor = (typeof FACTORS)[number];

/** The mean request. */
interface Profile {
  prompt: number;
  write: number;
  input: number;
  output: number;
  misses: number;
  missedTokens: number;
}

type Pair<T> = [before: T, after: T];

interface TariffPair {
  share: Pair<number>;
  profile: Pair<Profile>;
  rates: Pair<ByClass>;
}

/**
 * Each factor gets its mean effect over every order in which the factors could have changed (its Shapley value).
 * So no order is favoured, and a factor that stayed the same gets nothing.
 */
export function splitChange(before: PeriodUse, after: PeriodUse): Record<Factor, number> {
  const parts = Object.fromEntries(FACTORS.map((factor) => [factor, 0])) as Record<Factor, number>;
  if (requestsIn(before) === 0 || requestsIn(after) === 0) {
    const cause = requestsIn(before) === requestsIn(after) ? 'other' : 'requests';
    return { ...parts, [cause]: after.costUsd - before.costUsd };
  }
  const tariffs = pairTariffs(before, after);
  const requests: Pair<number> = [requestsIn(before), requestsIn(after)];
  const other = [before, after].map((period) => otherUsd(period) / requestsIn(period));
  const bills = Array.from({ length: 2 ** FACTORS.length }, (_, changed) => {
    const side = (factor: Factor): 0 | 1 => ((changed >> FACTORS.indexOf(factor)) & 1) as 0 | 1;
    const meanUsd = sum(tariffs, (tariff) => tariff.share[side('model mix')] * requestUsd(tariff, side));
    return requests[side('requests')] * (meanUsd + (other[side('other')] as number));
  });
  const factorial = (n: number): number => (n <= 1 ? 1 : n * factorial(n - 1));
  FACTORS.forEach((factor, bit) => {
    bills.forEach((billUsd, changed) => {
      if ((changed >> bit) & 1) return;
      const earlier = sum(FACTORS.keys(), (each) => (changed >> each) & 1);
      const orders = (factorial(earlier) * factorial(FACTORS.length - earlier - 1)) / factorial(FACTORS.length);
      parts[factor] += orders * ((bills[changed | (1 << bit)] as number) - billUsd);
    });
  });
  return parts;
}

export function requestsIn({ tariffs }: PeriodUse): number {
  return sum(Object.values(tariffs), ({ requests }) => requests);
}

/** What is no request's own tokens: searches, advisors, and usage that only a run's total shows. */
function otherUsd({ costUsd, tariffs }: PeriodUse): number {
  return costUsd - sum(Object.values(tariffs), ({ usd }) => sum(CLASSES, (each) => usd[each]));
}

function pairTariffs(before: PeriodUse, after: PeriodUse): TariffPair[] {
  const names = [...new Set([...Object.keys(before.tariffs), ...Object.keys(after.tariffs)])];
  const shareIn = (period: PeriodUse, name: string): number =>
    (period.tariffs[name]?.requests ?? 0) / requestsIn(period);
  // A price that one period lacks is taken to have done the work that the others did more of there.
  const profileIn = (period: PeriodUse, other: PeriodUse, name: string): Profile => {
    const own = period.tariffs[name];
    const lenders = Object.entries(period.tariffs).map(([each, use]): [TariffUse, number] => [
      use,
      Math.max(0, shareIn(period, each) - shareIn(other, each)),
    ]);
    return meanProfile(own ? [[own, 1]] : lenders);
  };
  return names.map((name) => {
    const [from, to] = [before.tariffs[name], after.tariffs[name]];
    return {
      share: [shareIn(before, name), shareIn(after, name)],
      profile: [profileIn(before, after, name), profileIn(after, before, name)],
      rates: [ratesOf([from, to]), ratesOf([to, from])],
    };
  });
}

function meanProfile(weighted: [TariffUse, number][]): Profile {
  const whole = sum(weighted, ([, weight]) => weight);
  const mean = (of: (use: TariffUse) => number): number =>
    sum(weighted, ([use, weight]) => (of(use) / use.requests) * shareOf(weight, whole));
  return {
    prompt: mean(({ tokens }) => tokens.read + tokens.write + tokens.input),
    write: mean(({ tokens }) => tokens.write),
    input: mean(({ tokens }) => tokens.input),
    output: mean(({ tokens }) => tokens.output),
    misses: mean(({ misses }) => misses),
    missedTokens: mean(({ missedTokens }) => missedTokens),
  };
}

/** What each class of tokens cost in the first of these that had any. */
function ratesOf(given: (TariffUse | undefined)[]): ByClass {
  const uses = given.filter((use) => use !== undefined);
  const rateOf = (name: keyof ByClass): number => {
    const used = uses.find(({ tokens }) => tokens[name] > 0);
    return used
      ? used.usd[name] / used.tokens[name]
      : sum(uses, ({ listRates }) => listRates[name]) / sum(uses, ({ requests }) => requests);
  };
  return { read: rateOf('read'), write: rateOf('write'), input: rateOf('input'), output: rateOf('output') };
}

/** The cost of a tariff's mean request, with each factor taken from the period that `side` gives it. */
function requestUsd({ profile, rates }: TariffPair, side: (factor: Factor) => 0 | 1): number {
  const [from, to] = profile;
  const [context, cache] = [side('context size'), side('cache misses')];
  const reach = Math.abs(to.prompt - from.prompt);
  // Other prompts explain other uncached tokens, but no more than their size moved, and not those of more frequent misses.
  const uncached = (name: 'write' | 'input', byMisses: number): number => {
    const change = to[name] - from[name];
    const bySize = Math.min(Math.max(change - byMisses, -reach), reach);
    return from[name] + context * bySize + cache * (change - bySize);
  };
  const missSize = shareOf(from.missedTokens + to.missedTokens, from.misses + to.misses);
  const [write, input] = [uncached('write', (to.misses - from.misses) * missSize), uncached('input', 0)];
  // Within a tariff, rates move with the tier for long prompts, and that of a write with the cache's lifetime too.
  const sized = rates[context];
  const writeRate =
    sized.input > 0 ? (sized.input * rates[cache].write) / (rates[cache].input || sized.input) : sized.write;
  return (
    (profile[context].prompt - write - input) * sized.read +
    write * writeRate +
    input * sized.input +
    profile[side('output')].output * sized.output
  );
}
