import type { History } from '../../history/history.ts';
import { HOLE_CAUSES } from '../../pricing/holes.ts';
import { selectsAll } from '../../record/selection.ts';
import type { Question, SessionView } from '../../record/session-view.ts';
import { billedHoles } from '../../record/tally-bill.ts';
import { AGENT_TOOLS, formatSource } from '../../session/session.ts';

export interface SessionSummary {
  sessionId: string;
  project: string;
  source: string | null;
  startMs: number | null;
  costUsd: number;
  requests: number;
  /** Its cost is too low: its bill has a hole. */
  lowerBound: boolean;
  /** Some of its requests have no price or no token counts. */
  unmeasured: boolean;
  failed: boolean;
  /** Null for a result file, which shows no calls. */
  denials: number | null;
  delegations: number | null;
}

const SESSIONS_QUESTION: Question<SessionSummary[]> = { key: 'sessions', answer: summarise };

/** Each selected session, with its bill. */
export function summariseSessions(history: History): SessionSummary[] {
  // A session that failed before its first response has no request to select it by.
  const all = selectsAll(history.plan.selection);
  return history
    .ask(SESSIONS_QUESTION)
    .flat()
    .filter(({ source }) => all || source !== null);
}

function summarise(view: SessionView): SessionSummary[] {
  const { head, details, charges, billed } = view;
  const failed = new Set(
    head.sessions.filter(({ endedInError, cutOff }) => endedInError || cutOff).map(({ sessionId }) => sessionId),
  );
  const summaries = new Map<string, SessionSummary>();
  const summaryOf = (sessionId: string): SessionSummary => {
    const summary = summaries.get(sessionId) ?? {
      sessionId,
      project: view.projectOf(sessionId),
      source: null,
      startMs: null,
      costUsd: 0,
      requests: 0,
      lowerBound: false,
      unmeasured: false,
      failed: failed.has(sessionId),
      denials: null,
      delegations: null,
    };
    summaries.set(sessionId, summary);
    return summary;
  };
  for (const { sessionId, kind, costUsd, timeMs, source } of charges) {
    const summary = summaryOf(sessionId);
    summary.source ??= formatSource(source);
    summary.startMs ??= timeMs;
    summary.costUsd += costUsd;
    if (kind !== 'request') continue;
    summary.requests++;
    summary.denials ??= 0;
    summary.delegations ??= 0;
  }
  for (const { sessionId, cause } of billedHoles(view, charges)) {
    // A file of which nothing was read can only be placed among the files that it lay with.
    for (const summary of sessionId === undefined ? summaries.values() : [summaryOf(sessionId)]) {
      summary.lowerBound = true;
      summary.unmeasured ||= HOLE_CAUSES[cause].unmeasured;
    }
  }
  for (const run of view.billedRuns) summaryOf(run.sessionId).failed ||= run.failed;
  failed.forEach(summaryOf);
  const countAt = (turn: number, field: 'denials' | 'delegations'): void => {
    const summary = billed[turn] ? summaryOf(view.sessionIdOf(turn)) : undefined;
    if (summary) summary[field] = (summary[field] ?? 0) + 1;
  };
  for (const { turn, what } of details.observed) if (what === 'denied') countAt(turn, 'denials');
  for (const { turn, tool } of details.calls) if (AGENT_TOOLS.includes(tool)) countAt(turn, 'delegations');
  return [...summaries.values()];
}
