import type { Request, Run, Tariff } from '../session/session.ts';
import { promptTokens, type Usage } from '../session/usage.ts';
import { costOf, type Prices, ratesAt } from './prices.ts';

/** One priced entry of the actual bill: a request, an extra iteration, or usage that only a run's total shows. */
export interface Charge {
  kind: 'request' | 'iteration' | 'unlogged';
  model: string;
  priced: boolean;
  costUsd: number;
  split: CostSplit;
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

function charge(kind: Charge['kind'], tariff: Tariff, usage: Usage, prompt: number, prices: Prices): Charge {
  const card = prices.card(tariff);
  const rates = ratesAt(card, prompt);
  const split: CostSplit = {
    cacheRead: usage.cacheRead * rates.cacheRead,
    cacheWrite: usage.write5m * rates.write5m + usage.write1h * rates.write1h,
    input: usage.input * rates.input,
    output: usage.output * rates.output,
    other: usage.webSearches * card.webSearchUsd,
  };
  return { kind, model: tariff.model, priced: card.priced, costUsd: costOf(card, usage, rates), split };
}

export function chargesOfRequest(request: Request, prices: Prices): Charge[] {
  const charges = [charge('request', request, request.usage, promptTokens(request.prompt), prices)];
  for (const { model, usage } of request.extras) {
    const tariff = { model, fast: false, usRegion: request.usRegion, timeMs: request.timeMs };
    charges.push(charge('iteration', tariff, usage, promptTokens(usage), prices));
  }
  return charges;
}

export function chargesOfRun(run: Run, prices: Prices): Charge[] {
  if (run.dollarsOnly) {
    const costUsd = run.reportedUsd ?? 0;
    return [
      { kind: 'unlogged', model: '(not recorded)', priced: true, costUsd, split: { ...noCost(), other: costUsd } },
    ];
  }
  return run.unlogged.map(({ model, usage }) => {
    const peers = run.requests.filter((request) => request.model === model);
    const allWere = (flag: 'fast' | 'usRegion'): boolean => peers.length > 0 && peers.every((peer) => peer[flag]);
    const tariff = { model, fast: allWere('fast'), usRegion: allWere('usRegion'), timeMs: run.timeMs };
    return charge('unlogged', tariff, usage, 0, prices);
  });
}
