import { dayOf } from '../base/days.ts';
import type { CostSplit } from '../pricing/bill.ts';
import { type HoleTotal, wordHole } from '../pricing/holes.ts';
import { compact, counted, dayRange, usd } from '../render/format.ts';
import { line, type Page, type Section, toned } from '../render/page.ts';
import type { Assessment } from './assess.ts';

export const SCHEMA_VERSION = 1;
export const DEMO_NOTICE = 'Demo: these figures come from a scripted model, not from real use.';

export interface Actual {
  costUsd: number;
  loggedCostUsd: number;
  reportedCostUsd: number | null;
  sessions: number;
  requests: number;
  unpricedModels: string[];
  /** There is some hole. */
  lowerBound: boolean;
  holes: HoleTotal[];
  placeholderRequests: number;
  damagedRequests: number;
  calls: number;
  bashCalls: number;
  firstDay: string | null;
  lastDay: string | null;
  splitUsd: CostSplit;
  cacheMisses: { count: number; costUsd: number };
  /** What requests with a prompt of over 200,000 tokens cost. */
  largeContextUsd: number;
  pricesDate: string;
}

/** What every output about a history starts with. */
export interface About {
  demo: boolean;
  actual: Actual;
}

export function describeHistory({ bill, history: { plan } }: Assessment, demo: boolean): About {
  const { sums, firstMs, lastMs, unpricedModels, holes } = bill;
  return {
    demo,
    actual: {
      costUsd: sums.costUsd,
      loggedCostUsd: sums.loggedCostUsd,
      reportedCostUsd: sums.unreported === 0 && sums.sessions > 0 ? sums.reportedCostUsd : null,
      sessions: sums.sessions,
      requests: sums.requests,
      unpricedModels,
      lowerBound: holes.length > 0,
      holes,
      placeholderRequests: holes.find(({ cause }) => cause === 'unfinished-response')?.count ?? 0,
      damagedRequests: sums.damagedRequests,
      calls: sums.calls,
      bashCalls: sums.bashCalls,
      firstDay: firstMs === null ? null : dayOf(firstMs),
      lastDay: lastMs === null ? null : dayOf(lastMs),
      splitUsd: sums.split,
      cacheMisses: { count: sums.misses, costUsd: sums.missUsd },
      largeContextUsd: sums.largeContextUsd,
      pricesDate: plan.prices.date,
    },
  };
}

export function titleOf(command: string, { actual, demo }: About): Page {
  const days = actual.firstDay && actual.lastDay ? [dayRange(actual.firstDay, actual.lastDay)] : [];
  const detail = [counted(actual.sessions, 'session'), ...days, counted(actual.requests, 'request')].join(' · ');
  return [{ kind: 'title', text: `hookreplay ${command}`.trim(), detail }, demo && line(toned('warn', DEMO_NOTICE))];
}

export function lowerBoundNote({ holes, unpricedModels }: Actual): Section | false {
  const causes = holes.map((hole) =>
    hole.cause === 'unpriced-model'
      ? `there is no price for ${unpricedModels.join(', ')}`
      : wordHole(hole) + sizeOf(hole),
  );
  return causes.length > 0 && line(toned('warn', `The bill is a lower bound: ${causes.join('; ')}.`));
}

function sizeOf({ cause, hintUsd, hintTokens }: HoleTotal): string {
  // Only some results name a subagent's model, so its tokens are the fuller hint.
  if (cause === 'missing-subagent') return hintTokens ? ` (over ${compact(hintTokens)} tokens)` : '';
  return hintUsd ? ` (about ${usd(hintUsd)})` : '';
}
