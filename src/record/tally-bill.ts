import { sum } from '../base/lists.ts';
import { type Warning, Warnings } from '../base/warnings.ts';
import { type CostSplit, noCost } from '../pricing/bill.ts';
import { type Hole, type HoleTotal, mergeHoles } from '../pricing/holes.ts';
import { formatSource } from '../session/session.ts';
import { promptTokens } from '../session/usage.ts';
import { missUsd } from '../simulator/carrying-costs.ts';
import type { Trace, Turn } from '../simulator/trace.ts';
import { type ObservedHooks, tallyObserved } from './calls/tally-observed.ts';
import { hasDates, selectedIds, selectsTime } from './selection.ts';
import type { BilledCharge, Question, SessionView } from './session-view.ts';

export const LARGE_CONTEXT_TOKENS = 200_000;

/** The parts of the actual bill that add up across sessions. */
export interface BillSums {
  costUsd: number;
  loggedCostUsd: number;
  reportedCostUsd: number;
  /** Requests and runs that the client's totals do not match. */
  unreported: number;
  sessions: number;
  requests: number;
  promptTokens: number;
  calls: number;
  bashCalls: number;
  damagedRequests: number;
  /** Requests whose tokens or price are unknown, so that no saving on them can be worked out. */
  unmeasuredRequests: number;
  unmeasuredTokens: number;
  misses: number;
  missUsd: number;
  largeContextUsd: number;
  split: CostSplit;
  modelUsd: Record<string, number>;
}

export interface SessionBill {
  sums: BillSums;
  firstMs: number | null;
  lastMs: number | null;
  holes: HoleTotal[];
  unpricedModels: string[];
  observed: ObservedHooks | undefined;
  /** The median time from one response to the next while the model works alone. */
  paceMs: number | null;
  warnings: Warning[];
}

export const BILL_QUESTION: Question<SessionBill> = { key: 'bill', answer: tallyBill };

/** Only for a record whose commands were parsed. */
export const UNANALYSED_QUESTION: Question<Warning[]> = {
  key: 'unanalysed',
  answer({ details, billed }) {
    const warnings = new Warnings();
    for (const { turn, problem, source } of details.calls)
      if (problem && billed[turn]) warnings.add('command-not-analysed', formatSource(source), problem);
    return warnings.list();
  },
};

export function noBillSums(): BillSums {
  return {
    costUsd: 0,
    loggedCostUsd: 0,
    reportedCostUsd: 0,
    unreported: 0,
    sessions: 0,
    requests: 0,
    promptTokens: 0,
    calls: 0,
    bashCalls: 0,
    damagedRequests: 0,
    unmeasuredRequests: 0,
    unmeasuredTokens: 0,
    misses: 0,
    missUsd: 0,
    largeContextUsd: 0,
    split: noCost(),
    modelUsd: {},
  };
}

function tallyBill(view: SessionView): SessionBill {
  const { trace, details, billed, charges, billedRuns } = view;
  const sums = noBillSums();
  const warnings = new Warnings();
  const modelUsd = new Map<string, number>();
  let [firstMs, lastMs] = [Infinity, -Infinity];
  for (const { kind, model, priced, costUsd, split, timeMs, source, turn } of charges) {
    sums.costUsd += costUsd;
    if (kind !== 'unlogged') sums.loggedCostUsd += costUsd;
    sums.split.cacheRead += split.cacheRead;
    sums.split.cacheWrite += split.cacheWrite;
    sums.split.input += split.input;
    sums.split.output += split.output;
    sums.split.other += split.other;
    modelUsd.set(model, (modelUsd.get(model) ?? 0) + costUsd);
    if (kind === 'request' && promptTokens((trace.turns[turn] as Turn).usage) > LARGE_CONTEXT_TOKENS)
      sums.largeContextUsd += costUsd;
    firstMs = Math.min(firstMs, timeMs ?? Infinity);
    lastMs = Math.max(lastMs, timeMs ?? -Infinity);
    if (!priced) warnings.add('unknown-model', formatSource(source), model);
  }
  sums.modelUsd = Object.fromEntries(modelUsd);
  sums.sessions = new Set(charges.map(({ sessionId }) => sessionId)).size;

  const covered = new Set(billedRuns.flatMap(({ turns }) => turns));
  details.requests.forEach(({ damagedUsage, unmeasured }, index) => {
    const turn = trace.turns[index] as Turn;
    if (billed[index] !== covered.has(index)) sums.unreported++;
    if (!billed[index]) return;
    sums.requests++;
    sums.promptTokens += promptTokens(turn.usage);
    if (damagedUsage) sums.damagedRequests++;
    if (unmeasured) sums.unmeasuredRequests++;
    if (unmeasured) sums.unmeasuredTokens += promptTokens(turn.usage);
    if (turn.miss) sums.misses++;
    if (turn.miss) sums.missUsd += missUsd(view.priced, index);
  });
  sums.unreported += sum(billedRuns, ({ reportedUsd }) => Number(reportedUsd === null));
  sums.reportedCostUsd = sum(billedRuns, ({ reportedUsd }) => reportedUsd ?? 0);
  for (const { turn, tool } of details.calls) {
    if (!billed[turn]) continue;
    sums.calls++;
    if (tool === 'Bash') sums.bashCalls++;
  }
  if (hasDates(view.selection)) warnOfUndated(view, warnings);

  return {
    sums,
    firstMs: Number.isFinite(firstMs) ? firstMs : null,
    lastMs: Number.isFinite(lastMs) ? lastMs : null,
    holes: mergeHoles(billedHoles(view, charges)),
    unpricedModels: [...new Set(charges.filter(({ priced }) => !priced).map(({ model }) => model))],
    observed: tallyObserved(view),
    paceMs: medianPaceMs(trace),
    warnings: warnings.list(),
  };
}

/** The holes in the selected bill. What could not be read has no time, and counts wherever its session does. */
export function billedHoles({ details, billed, selection }: SessionView, charges: BilledCharge[]): Hole[] {
  const sessionIds = new Set(charges.map(({ sessionId }) => sessionId));
  return details.holes.filter(({ request, sessionId, timeMs }) => {
    if (request !== undefined) return billed[request];
    return (
      sessionId === undefined || (sessionIds.has(sessionId) && (timeMs === undefined || selectsTime(selection, timeMs)))
    );
  });
}

function warnOfUndated(view: SessionView, warnings: Warnings): void {
  const { trace, details, head, selection } = view;
  const ids = selectedIds(head, selection);
  const requests = details.requests.filter(
    (_, at) => trace.turns[at]?.timeMs === null && ids.has(view.sessionIdOf(at)),
  );
  const runs = details.runs.filter(
    ({ timeMs, turns, sessionId }) => timeMs === null && turns.length === 0 && ids.has(sessionId),
  );
  for (const { source } of [...requests, ...runs]) warnings.add('undated-request', formatSource(source));
}

const MAX_TURN_MS = 5 * 60_000;

function medianPaceMs(trace: Trace): number | null {
  const gaps: number[] = [];
  for (const turn of trace.turns) {
    const gap = turn.gapMs ?? -1;
    if (gap >= 0 && gap <= MAX_TURN_MS && !turn.added.some(({ cause }) => cause === 'prompt')) gaps.push(gap);
  }
  return Float64Array.from(gaps).sort()[gaps.length >> 1] ?? null;
}
