import type { Fields } from '../base/fields.ts';
import type { LimitMessage, PullRequest, Quote, Request, SessionEvent, Source, ToolCall } from '../session/session.ts';
import type { Usage } from '../session/usage.ts';

export type UsageByModel = Map<string, Usage>;

/** How complete a copy of a response is. The lowest is kept when several files hold it. */
export const Rank = { main: 0, sidechain: 1, stream: 2, progress: 3 } as const;

/** One file's copy of a response. */
export interface Draft {
  request: Request;
  /** As recorded. `request.id` differs when other responses have it too. */
  messageId: string;
  requestId: string | undefined;
  /** The uuid and time of each of its rows, which a true copy shares. */
  marks: string[];
  /** That of the best row so far; see `trustIn`. */
  trust: number;
  /** Why each declined attempt was declined, by its model. */
  refusals?: Map<string, unknown>;
  previousId: string | undefined;
  rank: number;
  /** The latest time seen so far in the file, which keeps file order when rows are dated out of order. */
  clockMs: number;
  /** The time of its last row. */
  endMs: number | undefined;
  /** Some row gave a stop reason, which comes with the final output count. */
  finished: boolean;
}

/** The client's own running total: a `cost-state` row or a `result` event. */
export interface ClientTotal {
  kind: 'state' | 'result';
  sessionId: string;
  source: Source;
  timeMs: number | undefined;
  startTimeMs: number | undefined;
  costUsd: number;
  models: UsageByModel | undefined;
  /** The models that it names by a regional profile. */
  regionalModels: string[];
  /** How a result event says that its main thread was served. */
  fast: boolean;
  usRegion: boolean;
  sinceLastResult: UsageByModel | undefined;
  /** A result event's own `usage`: this run's main thread. */
  mainUsage: Usage | undefined;
  /** Responses that this file first showed since its previous total. */
  requestIds: string[];
  /** The last response of the main thread before it. */
  tipId: string | undefined;
  compacted: boolean;
  failed: boolean;
  clientVersion: string | undefined;
}

export interface Title extends Quote {
  /** The highest wins. */
  rank: number;
}

/** A `tool_result` block with the row that held it. */
export interface ResultRow {
  block: Fields;
  row: Fields;
  source: Source;
  /** Its file, beside which the client saved oversized results. */
  path: string;
}

/** An event as one file shows it, with the response that its thread gave last. */
export interface Moment extends Omit<SessionEvent, 'position' | 'next'> {
  after: Draft | undefined;
}

/** Everything that one file says, before it is joined with the other files of its session. */
export interface FileLog {
  drafts: Map<string, Draft>;
  /** The latest call with each id. */
  calls: Map<string, ToolCall>;
  /** Results whose call this file had not shown. */
  strayResults: Map<string, ResultRow>;
  /** Calls that a hook rewrote, or whose output it replaced. */
  hookedCalls: Set<ToolCall>;
  /** The Agent call that started each subagent. */
  agentCallIds: Map<string, string>;
  /** The size that each background subagent reported. */
  agentTokens: Map<string, number>;
  totals: ClientTotal[];
  projects: Map<string, string>;
  endedInError: Set<string>;
  /** Whether each session id's main thread still owed an answer where the file ends. */
  owesAnswer: Map<string, boolean>;
  clearedMs: Map<string, number | undefined>;
  withShunt: Set<string>;
  titles: Map<string, Title>;
  limitMessages: LimitMessage[];
  pullRequests: PullRequest[];
  moments: Moment[];
}

export function emptyLog(): FileLog {
  return {
    drafts: new Map(),
    calls: new Map(),
    strayResults: new Map(),
    hookedCalls: new Set(),
    agentCallIds: new Map(),
    agentTokens: new Map(),
    totals: [],
    projects: new Map(),
    endedInError: new Set(),
    owesAnswer: new Map(),
    clearedMs: new Map(),
    withShunt: new Set(),
    titles: new Map(),
    limitMessages: [],
    pullRequests: [],
    moments: [],
  };
}

/** The call that a row means by `id`. Ids can repeat, so the response that the row follows is asked first. */
export function callFor(log: FileLog, id: string | undefined, responseId: string | undefined): ToolCall | undefined {
  const latest = id === undefined ? undefined : log.calls.get(id);
  if (!latest || (latest.request.id === responseId && latest.request.calls.length === 1)) return latest;
  const own = log.drafts.get(responseId ?? '')?.request.calls.filter((call) => call.id === id);
  return own?.find((call) => !call.result) ?? own?.at(-1) ?? latest;
}

export function addSideRequest({ request }: Draft, kind: 'title' | 'recap'): void {
  request.sideRequests = [...(request.sideRequests ?? []), kind];
}
