import { dearestFirst } from '../base/lists.ts';
import type { History } from '../history/history.ts';
import { Quoter } from '../history/quote.ts';
import type { Question, SessionView } from '../record/session-view.ts';
import { billedHoles } from '../record/tally-bill.ts';
import type { Source } from '../session/session.ts';
import { promptTokens } from '../session/usage.ts';
import { missUsd } from '../simulator/carrying-costs.ts';
import { kindOf } from '../simulator/trace.ts';
import type { Group } from './groups.ts';
import type { GroupScope } from './regroup.ts';

export interface NamedSession {
  sessionId: string;
  /** Its title, or else the start of its first prompt. Null where the transcript has neither. */
  title: string | null;
  project: string;
  startMs: number | null;
  costUsd: number;
  lowerBound: boolean;
  requests: number;
  /** The first and the largest prompt of its main thread. */
  firstTokens: number;
  peakTokens: number;
  compactions: number;
  misses: number;
  missUsd: number;
}

export type SessionGroup = Group & Pick<NamedSession, 'project' | 'title' | 'startMs'>;

type Untitled = Omit<NamedSession, 'title'> & { titleAt: Source | null };

const SUMMED = ['costUsd', 'requests', 'compactions', 'misses', 'missUsd'] as const;

export const SESSIONS_QUESTION: Question<Untitled[]> = { key: 'named sessions', answer: describeSessions };

function describeSessions(view: SessionView): Untitled[] {
  const { trace, details, charges } = view;
  const sessions = new Map<string, Untitled>();
  for (const { sessionId, kind, costUsd, timeMs, turn: index } of charges) {
    const session = sessions.get(sessionId) ?? emptySession(sessionId, view);
    sessions.set(sessionId, session);
    session.costUsd += costUsd;
    session.startMs ??= timeMs;
    const turn = trace.turns[index];
    if (kind !== 'request' || !turn) continue;
    session.requests++;
    if (turn.miss) session.misses++;
    if (turn.miss) session.missUsd += missUsd(view.priced, index);
    if (kindOf(trace, turn) !== 'main') continue;
    session.firstTokens ||= promptTokens(turn.usage);
    session.peakTokens = Math.max(session.peakTokens, promptTokens(turn.usage));
    if (turn.compaction) session.compactions++;
  }
  const holed = new Set(billedHoles(view, charges).map(({ sessionId }) => sessionId));
  const titles = new Map(details.titles.map(({ sessionId, source }) => [sessionId, source]));
  for (const session of sessions.values()) {
    session.lowerBound = holed.has(session.sessionId) || holed.has(undefined);
    session.titleAt = titles.get(session.sessionId) ?? null;
  }
  return [...sessions.values()];
}

function emptySession(sessionId: string, view: SessionView): Untitled {
  return {
    sessionId,
    titleAt: null,
    project: view.projectOf(sessionId),
    startMs: null,
    costUsd: 0,
    lowerBound: false,
    requests: 0,
    firstTokens: 0,
    peakTokens: 0,
    compactions: 0,
    misses: 0,
    missUsd: 0,
  };
}

/** The selected sessions, dearest first. Only the first `titled` have their titles read. */
export async function nameSessions(history: History, titled = Infinity): Promise<NamedSession[]> {
  // Files that share no request may be separate records, even under one session id.
  const merged = new Map<string, Untitled>();
  for (const session of history.ask(SESSIONS_QUESTION).flat().sort(dearestFirst)) {
    const kept = merged.get(session.sessionId);
    if (!kept) merged.set(session.sessionId, { ...session });
    else {
      for (const field of SUMMED) kept[field] += session[field];
      kept.lowerBound ||= session.lowerBound;
      kept.titleAt ??= session.titleAt;
    }
  }
  const sessions = [...merged.values()].sort(dearestFirst);
  const places = sessions.slice(0, titled).flatMap(({ titleAt }) => titleAt ?? []);
  const texts = await new Quoter(history.sessions).texts(places);
  const titles = new Map<Source | null, string | undefined>(places.map((place, at) => [place, texts[at]]));
  return sessions.map(({ sessionId, titleAt, ...rest }) => ({
    sessionId,
    title: titles.get(titleAt) ?? null,
    ...rest,
  }));
}

export async function groupBySession({ assessment, shown }: GroupScope): Promise<SessionGroup[]> {
  const sessions = await nameSessions(assessment.history, shown);
  return sessions.map(({ sessionId, costUsd, requests, project, title, startMs }) => ({
    key: sessionId,
    costUsd,
    count: requests,
    project,
    title,
    startMs,
  }));
}
