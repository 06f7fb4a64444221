import { DAY_MS, dayOf, HOUR_MS } from '../base/days.ts';
import { sum } from '../base/lists.ts';
import { addNumbers } from '../base/number-trees.ts';
import { UsageError } from '../base/usage-error.ts';
import type { History } from '../history/history.ts';
import type { RateCard } from '../pricing/prices.ts';
import type { Selection } from '../record/plan.ts';
import type { SessionView } from '../record/session-view.ts';
import { billedHoles } from '../record/tally-bill.ts';
import { shareOf } from '../render/format.ts';
import { writtenTokens } from '../session/usage.ts';
import { ratesOfTurn } from '../simulator/carrying-costs.ts';
import type { Turn } from '../simulator/trace.ts';
import { FACTORS, type Factor, type PeriodUse, requestsIn, splitChange, type TariffUse } from './split-change.ts';

/** Two periods of one length. The earlier ends where the selected one starts. */
export interface Periods {
  previousMs: number;
  sinceMs: number;
  untilMs: number;
  /** The length of each, where they are not whole days. */
  hours?: number;
}

export interface ComparedDays {
  firstDay: string;
  lastDay: string;
  /** The day of its first request. */
  firstUsedDay: string | null;
  costUsd: number;
  lowerBound: boolean;
  requests: number;
  /** Means over its requests. */
  promptTokens: number;
  outputTokens: number;
  misses: number;
  models: { model: string; requests: number }[];
}

export interface PeriodComparison {
  hours: number | undefined;
  previousUsd: number;
  changeUsd: number;
  /** They add up to the change. `other` is there only when it is not zero. */
  parts: { cause: Factor; changeUsd: number }[];
  previous: ComparedDays;
  current: ComparedDays;
}

interface PeriodTally extends PeriodUse {
  holes: number;
  /** Requests by model. */
  models: Record<string, number>;
}

type SessionTally = { tally: PeriodTally; firstMs: number | null };

// Sums of floats that should cancel.
const NOISE_USD = 1e-9;

/** Whole calendar months are set beside as many months, and any other period beside as many days or hours. */
export function periodsOf({ sinceMs, untilMs: given }: Selection, nowMs: number): Periods {
  if (sinceMs === undefined)
    throw new UsageError('--compare needs a period to compare with the one before: add --last 7d, or --since.');
  if (sinceMs !== new Date(sinceMs).setHours(0, 0, 0, 0)) {
    const hours = Math.round(((given ?? nowMs) - sinceMs) / HOUR_MS);
    return { previousMs: sinceMs - hours * HOUR_MS, sinceMs, untilMs: sinceMs + hours * HOUR_MS, hours };
  }
  const untilMs = given ?? new Date(nowMs).setHours(24, 0, 0, 0);
  const [since, until] = [new Date(sinceMs), new Date(untilMs)];
  const months = (until.getFullYear() - since.getFullYear()) * 12 + until.getMonth() - since.getMonth();
  const days = Math.max(1, Math.round((untilMs - sinceMs) / DAY_MS));
  const previous =
    given !== undefined && since.getDate() === 1 && until.getDate() === 1
      ? new Date(since.getFullYear(), since.getMonth() - months, 1)
      : new Date(since.getFullYear(), since.getMonth(), since.getDate() - days);
  return { previousMs: previous.getTime(), sinceMs, untilMs };
}

/** `history` selects both periods. */
export function comparePeriods(history: History, { previousMs, sinceMs, untilMs, hours }: Periods): PeriodComparison {
  const sessions = history.ask({
    key: `compare ${sinceMs}`,
    // It holds for one pair of periods only.
    fleeting: true,
    answer: (view): SessionTally[] =>
      [false, true].map((later) => tallyPeriod(view, (timeMs) => timeMs >= sinceMs === later)),
  });
  const total = (side: number, fromMs: number, toMs: number): [PeriodTally, ComparedDays] => {
    const own = sessions.map((both) => both[side] as SessionTally);
    const tally = own.reduce((all, each) => addNumbers(all, each.tally), noTally());
    const firstMs = own.reduce((first, each) => Math.min(first, each.firstMs ?? Infinity), Infinity);
    const days = { firstDay: dayOf(fromMs), lastDay: dayOf(toMs - 1) };
    return [tally, { ...days, firstUsedDay: Number.isFinite(firstMs) ? dayOf(firstMs) : null, ...describe(tally) }];
  };
  const [[before, previous], [after, current]] = [total(0, previousMs, sinceMs), total(1, sinceMs, untilMs)];
  const parts = splitChange(before, after);
  return {
    hours,
    previousUsd: before.costUsd,
    changeUsd: after.costUsd - before.costUsd,
    parts: FACTORS.map((cause) => ({ cause, changeUsd: Math.abs(parts[cause]) < NOISE_USD ? 0 : parts[cause] })).filter(
      ({ cause, changeUsd }) => cause !== 'other' || changeUsd !== 0,
    ),
    previous,
    current,
  };
}

function noTally(): PeriodTally {
  return { costUsd: 0, holes: 0, models: {}, tariffs: {} };
}

function tallyPeriod(view: SessionView, holds: (timeMs: number) => boolean): SessionTally {
  const { trace } = view;
  const isIn = (timeMs: number | null | undefined): boolean => typeof timeMs === 'number' && holds(timeMs);
  const charges = view.charges.filter(({ timeMs }) => isIn(timeMs));
  const tally = noTally();
  let firstMs: number | null = null;
  for (const { kind, model, turn, timeMs, costUsd } of charges) {
    tally.costUsd += costUsd;
    if (timeMs !== null) firstMs = Math.min(firstMs ?? timeMs, timeMs);
    if (kind !== 'request') continue;
    // Models of one price share a tariff, since moving work between them changes no bill.
    const price = Object.values((view.priced.cards[turn] as RateCard).base).join();
    addNumbers(tally.tariffs, { [price]: tallyRequest(view, turn) });
    addNumbers(tally.models, { [model]: 1 });
  }
  tally.holes = billedHoles(view, charges).filter(({ request, timeMs }) => {
    const placed = request === undefined ? timeMs : trace.turns[request]?.timeMs;
    return placed === undefined ? charges.length > 0 : isIn(placed);
  }).length;
  return { tally, firstMs };
}

function tallyRequest({ trace, priced }: SessionView, index: number): TariffUse {
  const { usage, ttl, miss, missedTokens } = trace.turns[index] as Turn;
  const { rates } = ratesOfTurn(priced, index);
  return {
    requests: 1,
    misses: Number(miss !== null),
    missedTokens,
    tokens: { read: usage.cacheRead, write: writtenTokens(usage), input: usage.input, output: usage.output },
    usd: {
      read: usage.cacheRead * rates.cacheRead,
      write: usage.write5m * rates.write5m + usage.write1h * rates.write1h,
      input: usage.input * rates.input,
      output: usage.output * rates.output,
    },
    listRates: { read: rates.cacheRead, write: rates[`write${ttl}`], input: rates.input, output: rates.output },
  };
}

function describe(tally: PeriodTally): Omit<ComparedDays, 'firstDay' | 'lastDay' | 'firstUsedDay'> {
  const uses = Object.values(tally.tariffs);
  const requests = requestsIn(tally);
  const mean = (of: (use: TariffUse) => number): number => shareOf(sum(uses, of), requests);
  return {
    costUsd: tally.costUsd,
    lowerBound: tally.holes > 0,
    requests,
    promptTokens: mean(({ tokens }) => tokens.read + tokens.write + tokens.input),
    outputTokens: mean(({ tokens }) => tokens.output),
    misses: sum(uses, ({ misses }) => misses),
    models: Object.entries(tally.models)
      .map(([model, count]) => ({ model, requests: count }))
      .sort((a, b) => b.requests - a.requests),
  };
}
