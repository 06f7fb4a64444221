import { noUsage } from '../session/usage.ts';
import type { Compact, InsertTurn } from './edit.ts';
import type { Meter } from './meter.ts';
import { firstPromptTokens } from './prompt-cache.ts';
import type { SimulatedRequest } from './simulated-request.ts';
import type { Trace, Turn } from './trace.ts';

// As Claude Code 2.1.358 sends them: the instruction to summarise, and the text around the summary.
const INSTRUCTION_TOKENS = 1500;
export const SUMMARY_FRAMING_TOKENS = 650;
const MAX_REREAD_SHARE = 0.5;
const RAPID_REQUESTS = 3;
const MAX_RAPID_REFILLS = 3;

/** The cost of the call that writes a summary, of a prompt of which `read` tokens are cached. */
export function summaryCallUsd(meter: Meter, tokens: number, read: number, summaryTokens: number): number {
  const cacheRead = Math.max(0, Math.min(tokens, read));
  const fresh = tokens - cacheRead + INSTRUCTION_TOKENS;
  // It sends the newest turn uncached. A context that has expired is written, always for five minutes.
  const expired = cacheRead < tokens / 2;
  return meter.costUsd({ ...noUsage(), cacheRead, [expired ? 'write5m' : 'input']: fresh, output: summaryTokens });
}

/** The prompt after a compaction: a first prompt, the summary, and the newest turn, which is kept whole. */
export function compactedTokens(
  trace: Trace,
  turn: Turn,
  request: SimulatedRequest,
  before: number,
  edit: Compact,
): number {
  const standing = firstPromptTokens(trace, turn) + request.frontTokens + request.endTokens;
  return standing + edit.summaryTokens + SUMMARY_FRAMING_TOKENS + Math.max(0, request.tokens - before);
}

/** The costs were measured where a summary dropped far more than was read again, so at most half of it comes back. */
export function rereading(
  { rereadTokens, extraTurns }: Compact,
  droppedTokens: number,
): { tokens: number; turns: InsertTurn[] } {
  const tokens = Math.min(rereadTokens, droppedTokens * MAX_REREAD_SHARE);
  const length = Math.ceil(tokens < rereadTokens ? (extraTurns * tokens) / rereadTokens : extraTurns);
  return { tokens, turns: Array.from({ length }, () => ({ kind: 'insert-turn', weight: 1, tokens: tokens / length })) };
}

/** Counts a full context. The client stops at the third in a row that comes within two requests of a compaction. */
export function thrashes(request: SimulatedRequest): boolean {
  request.rapidRefills = request.sinceCompaction < RAPID_REQUESTS ? request.rapidRefills + 1 : 0;
  request.thrashed ||= request.rapidRefills >= MAX_RAPID_REFILLS;
  return request.rapidRefills >= MAX_RAPID_REFILLS;
}
