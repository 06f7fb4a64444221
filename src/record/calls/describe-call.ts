import { formatSource, type Source } from '../../session/session.ts';
import { carriedUsd } from '../../simulator/carrying-costs.ts';
import type { LoadedPolicy } from '../load-policy.ts';
import type { CallRecord } from '../session-record.ts';
import type { SessionView } from '../session-view.ts';
import type { LeakShape } from './judge-calls.ts';
import type { CallOutcome, Outcomes } from './record-outcomes.ts';

/** A call as every list shows it. */
export interface CallSummary {
  toolUseId: string;
  sessionId: string;
  tool: string;
  source: string;
  command?: string;
  path?: string;
  tokens: number;
  tokensMeasured: boolean;
  /** Billed requests that carried its result. */
  turns: number;
  /** What carrying its result cost. */
  costUsd: number;
}

/** A summary with no command or path yet. `Quoter.calls` reads those from the row at `quoteAt`. */
export type Unquoted<Summary extends CallSummary = CallSummary> = Summary & { quoteAt: Source | null };

export interface OutcomeSummary {
  decision: CallOutcome['decision'];
  reason: string;
  leak: LeakShape | null;
  possibleLeak: LeakShape | null;
  needless: boolean;
  replaced: boolean;
  /** The replacement was scaled up from part of the output. */
  estimated: boolean;
}

export function describeCall(view: SessionView, index: number): Unquoted {
  const { id, turn, tool, source, quotable, tokens, sizeMethod } = view.details.calls[index] as CallRecord;
  const carried = view.costs.calls.get(index);
  return {
    toolUseId: id,
    sessionId: view.sessionIdOf(turn),
    tool,
    source: formatSource(source),
    quoteAt: quotable ? source : null,
    tokens: Math.round(tokens),
    tokensMeasured: sizeMethod === 'measured',
    turns: carried?.turns ?? 0,
    costUsd: carriedUsd(carried),
  };
}

/** The calls whose requests are selected, by index. */
export function billedCalls({ details, billed }: SessionView): number[] {
  return details.calls.flatMap(({ turn }, index) => (billed[turn] ? index : []));
}

/** The selected calls that a policy did not simply allow. */
export function touchedCalls(view: SessionView, { outcomesKey }: LoadedPolicy): CallOutcome[] {
  const touched = outcomesKey === undefined ? [] : view.outcomes(outcomesKey).touched;
  return touched.filter(({ turn }) => view.billed[turn]);
}

/** What a policy made of each call of a session. */
export function outcomeDescriber(view: SessionView, { outcomesKey }: LoadedPolicy): (call: number) => OutcomeSummary {
  const outcomes = outcomesKey === undefined ? undefined : view.outcomes(outcomesKey);
  const touched = new Map(outcomes?.touched.map((outcome) => [outcome.call, outcome]));
  return (call) => summariseOutcome(outcomes, call, touched.get(call));
}

/** `outcome` is undefined for a call that was simply allowed. */
export function summariseOutcome(
  outcomes: Outcomes | undefined,
  call: number,
  outcome: CallOutcome | undefined,
): OutcomeSummary {
  return {
    decision: outcome?.decision ?? 'allow',
    reason: outcomes?.reasons[outcomes.reasonByCall[call] ?? 0] ?? 'not-matched',
    leak: outcome?.leak ?? null,
    possibleLeak: outcome?.possibleLeak ?? null,
    needless: outcome?.needless === true,
    replaced: outcome?.replacement !== undefined,
    estimated: outcome?.estimated === true,
  };
}
