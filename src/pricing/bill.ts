import type { Run, Session } from '../session/session.ts';
import { promptTokens, type Usage } from '../session/usage.ts';
import { costOf, type Prices, type RateCard, ratesAt } from './prices.ts';

/** One priced entry of the actual bill: a request, an extra iteration, or usage that only a run's total shows. */
export interface Charge {
  kind: 'request' | 'iteration' | 'unlogged';
  model: string;
  priced: boolean;
  costUsd: number;
  split: CostSplit;
  /** It falls to a request or to a run, by index, and the other is -1. */
  turn: number;
  run: number;
}

export interface CostSplit {
  cacheRead: number;
  cacheWrite: number;
  input: number;
  output: number;
  /** Web searches, and results that give dollars without tokens. */
  other: number;
}

export function noCost(): CostSplit {
  return { cacheRead: 0, cacheWrite: 0, input: 0, output: 0, other: 0 };
}

/** `prompt` is the size that decides the tier. */
export function priceUsage(card: RateCard, usage: Usage, prompt: number): Pick<Charge, 'priced' | 'costUsd' | 'split'> {
  const rates = ratesAt(card, prompt);
  const split: CostSplit = {
    cacheRead: usage.cacheRead * rates.cacheRead,
    cacheWrite: usage.write5m * rates.write5m + usage.write1h * rates.write1h,
    input: usage.input * rates.input,
    output: usage.output * rates.output,
    other: usage.webSearches * card.webSearchUsd,
  };
  return { priced: card.priced, costUsd: costOf(card, usage, rates), split };
}

/** What a session is charged beside its requests' own usage. */
export function extraChargesOf({ requests, runs }: Session, prices: Prices): Charge[] {
  const charges: Charge[] = [];
  for (const { extras, usRegion, timeMs, index } of requests) {
    for (const { model, usage } of extras) {
      const card = prices.card({ model, fast: false, usRegion, timeMs });
      charges.push({ kind: 'iteration', model, turn: index, run: -1, ...priceUsage(card, usage, promptTokens(usage)) });
    }
  }
  return charges.concat(runs.flatMap((run, index) => chargesOfRun(run, index, prices)));
}

function chargesOfRun(run: Run, index: number, prices: Prices): Charge[] {
  const owner = { kind: 'unlogged', turn: -1, run: index } as const;
  if (run.dollarsOnly) {
    const costUsd = run.reportedUsd ?? 0;
    return [{ ...owner, model: '(not recorded)', priced: true, costUsd, split: { ...noCost(), other: costUsd } }];
  }
  return run.unlogged.map(({ model, usage, fast, usRegion }) => {
    const peers = run.requests.filter((request) => request.model === model);
    const allWere = (flag: 'fast' | 'usRegion'): boolean => peers.length > 0 && peers.every((peer) => peer[flag]);
    const tariff = {
      model,
      fast: fast || allWere('fast'),
      usRegion: usRegion || allWere('usRegion'),
      timeMs: run.timeMs,
    };
    // A sum says nothing of its requests' sizes, so a tier applies only if every one of them was in it.
    const smallest = peers.reduce((least, peer) => Math.min(least, promptTokens(peer.prompt)), Infinity);
    return { ...owner, model, ...priceUsage(prices.card(tariff), usage, peers.length > 0 ? smallest : 0) };
  });
}
