import type { RequestRecord } from '../record/session-record.ts';
import type { SessionView } from '../record/session-view.ts';
import { compact, duration } from '../render/format.ts';
import { formatSource } from '../session/session.ts';
import { missUsd } from '../simulator/carrying-costs.ts';
import type { MissCause, Turn } from '../simulator/trace.ts';

export interface Miss {
  cause: MissCause;
  costUsd: number;
  source: string;
  sessionId: string;
  tokens: number;
  /** Since the thread's previous response. */
  gapSeconds: number | null;
}

export const MISS_CAUSES: Record<MissCause, string> = {
  idle: 'the cache had expired',
  compaction: 'compaction',
  'model-switch': 'the model changed',
  'effort-changed': 'the effort changed',
  'client-updated': 'Claude Code was updated',
  'tools-changed': 'the tools changed',
  'system-changed': 'the system text changed',
  'messages-changed': 'earlier messages changed',
  unexplained: 'no recorded cause',
};

export function missInWords({ cause, tokens, gapSeconds }: Miss): string {
  const reason = cause === 'idle' && gapSeconds !== null ? `a break of ${duration(gapSeconds)}` : MISS_CAUSES[cause];
  return `Cache miss of ${compact(tokens)} tokens: ${reason}`;
}

/** The cache miss of one selected request, if it had one. */
export function missAt(view: SessionView, index: number): Miss | undefined {
  const { trace, details, billed } = view;
  const turn = trace.turns[index] as Turn;
  if (!turn.miss || !billed[index]) return undefined;
  const gapMs = turn.gapMs;
  return {
    cause: turn.miss,
    costUsd: missUsd(view.priced, index),
    source: formatSource((details.requests[index] as RequestRecord).source),
    sessionId: view.sessionIdOf(index),
    tokens: turn.missedTokens,
    gapSeconds: gapMs === undefined ? null : Math.round(gapMs / 1000),
  };
}
