import { COMPACTION_AGENT, type PromptPart, type Tariff, type Thread } from '../session/session.ts';
import type { Usage } from '../session/usage.ts';

export type Ttl = '5m' | '1h';

export type ThreadKind = 'main' | 'subagents';

export const TTL_MS: Record<Ttl, number> = { '5m': 5 * 60_000, '1h': 60 * 60_000 };

export type MissCause =
  | 'idle'
  | 'compaction'
  | 'model-switch'
  | 'effort-changed'
  | 'client-updated'
  | 'tools-changed'
  | 'system-changed'
  | 'messages-changed'
  | 'unexplained';

export type BlockCause = 'standing' | 'prompt' | 'context' | 'history' | 'compaction' | 'result' | 'remainder';

/** A stretch of the prompt. */
export interface Block {
  cause: BlockCause;
  tokens: number;
  /** For a result, its call's index. For injected context of known origin, an index into `Trace.parts`. Else -1. */
  item: number;
}

export interface RecordedCompaction {
  /** A full window caused it. */
  auto: boolean;
  /** The client made it by itself during a break, with the cache still warm. It happens under any window. */
  idle: boolean;
  durationMs: number | null;
  /** The actual bill holds the call that wrote the summary. */
  billed: boolean;
  summaryTokens: number;
  /** What else the client added to this turn's prompt, such as files. */
  putBackTokens: number;
  /** What this turn's prompt would have been without it. */
  uncompactedTokens: number;
}

/**
 * One request, with no text. Its whole prompt is the blocks of the turns that it continues, then its own.
 * Positions leave out tokens that are later dropped (thinking), so that a block never moves.
 */
export interface Turn {
  /** Indexes into `Trace.threads`, `tariffs` and `standings`; the last is -1 where nothing was recorded. */
  thread: number;
  tariff: number;
  standing: number;
  timeMs: number | null;
  /** How long the cache had to last for it; undefined for a first turn, and in a log without times. */
  gapMs?: number;
  /** The prompt that set it off, as an index into the record's `prompts`; or -1. */
  prompt: number;
  /** The same number for the same git branch. A detached head has none. */
  branch?: number;
  /** Its calls changed a file; or committed, pushed or handled a pull request. */
  edits?: true;
  commits?: true;
  /** The thinking in its own output, and in the `history` block that it adds. Estimates, unless `thinkingRecorded`. */
  thinkingTokens?: number;
  carriedThinkingTokens?: number;
  thinkingRecorded?: true;
  /** The turn before it in its conversation, or -1; and the first turn of that conversation. */
  parent: number;
  root: number;
  /** Its prompt starts with its parent's. Not so after a compaction, or once results were cleared. */
  continues: boolean;
  compaction: RecordedCompaction | null;
  added: Block[];
  /** The position of its first block. */
  start: number;
  /** The prompt as first sent, and all the output. */
  usage: Usage;
  /** The server's further passes. */
  laterPasses: Usage | null;
  /** Its share of the usage that only its run's total shows. */
  unlogged: Usage | null;
  ttl: Ttl;
  /** The recorded cache read ended at position `cachedTo`, which lies in the blocks of turn `cachedIn`. */
  cachedTo: number;
  cachedIn: number;
  /** Why tokens that were in the cache had to be written again, and how many. */
  miss: MissCause | null;
  missedTokens: number;
  /** The effort or the client changed too, so no lifetime or model would have kept the cache. */
  missesAnyway?: true;
  /** The time since any request with the same tools and system text, which keeps those warm. */
  prefixGapMs: number | null;
}

export interface TracedThread extends Thread {
  contextWindow: number;
  /** Its client is from before today's default window. */
  olderClient: boolean;
  /** At its first request. */
  clientVersion?: string;
}

export interface StandingPart {
  /** An index into `Trace.parts`. */
  part: number;
  tokens: number;
}

/** A session with no text, as plain data. A turn comes after its parent, and has its request's index. */
export interface Trace {
  threads: TracedThread[];
  tariffs: Omit<Tariff, 'timeMs'>[];
  parts: Omit<PromptPart, 'bytes'>[];
  /** Each distinct set of system text and tool definitions. */
  standings: StandingPart[][];
  turns: Turn[];
  /** The output of a turn that only searches or reads. */
  turnOutputTokens: number;
}

export function threadOf(trace: Trace, turn: Turn): TracedThread {
  return trace.threads[turn.thread] as TracedThread;
}

export function tariffOf(trace: Trace, turn: Turn, model = modelOf(trace, turn)): Tariff {
  const { fast, usRegion } = trace.tariffs[turn.tariff] as Tariff;
  return { model, fast, usRegion, timeMs: turn.timeMs ?? undefined };
}

export function modelOf(trace: Trace, turn: Turn): string {
  return (trace.tariffs[turn.tariff] as Tariff).model;
}

/** Whether its times tell how long the cache had to last. */
export function isDated(turn: Turn): boolean {
  return turn.timeMs !== null && (turn.parent < 0 || turn.gapMs !== undefined);
}

/** Some clients log the call that writes a summary as a subagent's. */
export function isCompactionCall(trace: Trace, turn: Turn): boolean {
  return threadOf(trace, turn).agentType === COMPACTION_AGENT;
}

export function kindOf(trace: Trace, turn: Turn): ThreadKind {
  return threadOf(trace, turn).agentId === undefined ? 'main' : 'subagents';
}

/** The share of a block that lies before `offset`, where the block itself starts at `start`. */
export function shareBefore({ tokens }: Block, start: number, offset: number): number {
  if (tokens <= 0) return offset > start ? 1 : 0;
  return Math.min(1, Math.max(0, (offset - start) / tokens));
}
