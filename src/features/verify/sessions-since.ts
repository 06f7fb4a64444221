import type { Assessment } from '../../advice/assess.ts';
import { governedBy } from '../../applied/before.ts';
import { type Signs, signsIn, talliesOf } from '../../applied/evidence.ts';
import type { Tally } from '../../policy-contract/lifecycle.ts';
import { selectedIds } from '../../record/selection.ts';
import type { Head } from '../../record/session-record.ts';
import type { SessionBill } from '../../record/tally-bill.ts';
import { appliedMs, PLUGIN, type StandingChange } from './standing-changes.ts';

export interface SessionSince {
  head: Head;
  bill: SessionBill;
  /** What it shows of each change that was made before it began. */
  shown: Map<StandingChange, Signs & { tally: Tally }>;
  /** `/clear` opened it in a client that was never restarted, and it ran on an old value. */
  stale: boolean;
}

/** The sessions with any request since. One that was open at the time of a change may have run either way, and shows nothing of it. */
export async function sessionsSince({ history, bill }: Assessment, changes: StandingChange[]): Promise<SessionSince[]> {
  const tallies = new Map<StandingChange, Tally[]>();
  for (const change of changes) tallies.set(change, change.watched ? await talliesOf(history, change.watched) : []);
  const sessions = history.sessions.map(({ head }, at): SessionSince => {
    const own = bill.sessions[at] as SessionBill;
    const shownOf = (change: StandingChange): Signs & { tally: Tally } => {
      const tally = tallies.get(change)?.[at] ?? {};
      const hooked = change.setting === PLUGIN ? (own.observed?.plugin.sessions ?? 0) : 0;
      return { tally, ...(change.watched ? signsIn(tally, change.watched.watch) : { inForce: hooked, against: 0 }) };
    };
    const shown = new Map(changes.filter((change) => counts(change, head)).map((change) => [change, shownOf(change)]));
    return { head, bill: own, shown, stale: false };
  });
  markStale(sessions);
  return sessions.filter((session) => session.bill.sums.requests > 0);
}

function counts(change: StandingChange, head: Head): boolean {
  const inProject = selectedIds(head, governedBy(change.application.file.project)).size > 0;
  return inProject && head.firstMs !== null && head.firstMs >= appliedMs(change);
}

/**
 * `/clear` keeps the client. Where the rows do not name the session with which that started, it is taken to be the
 * project's previous one. A cleared session on an old value counts only if that first session is since, and no different.
 */
function markStale(sessions: SessionSince[]): void {
  const firsts = new Map<string | undefined, SessionSince | undefined>();
  const latestIn = new Map<string, string>();
  const inOrder = sessions.flatMap((session) => session.head.sessions.map((own) => ({ ...own, session })));
  inOrder.sort((a, b) => (a.firstMs ?? 0) - (b.firstMs ?? 0));
  for (const { sessionId, project, clearedMs, firstSessionId, session } of inOrder) {
    const cleared = (firstSessionId ?? clearedMs) !== undefined;
    const first = cleared ? firsts.get(firstSessionId ?? latestIn.get(project)) : session;
    firsts.set(sessionId, first);
    latestIn.set(project, sessionId);
    for (const [change, { against }] of cleared ? session.shown : [])
      session.stale ||= against > 0 && !change.watched?.key.reloads && first?.shown.get(change)?.inForce !== 0;
  }
}
