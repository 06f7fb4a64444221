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
  const clientMs = clientStarts(history.sessions.map(({ head }) => head));
  return history.sessions.flatMap(({ head }, at) => {
    const session: SessionSince = { head, bill: bill.sessions[at] as SessionBill, shown: new Map(), stale: false };
    for (const change of changes.filter((each) => counts(each, head))) {
      const { watched, setting } = change;
      const tally = tallies.get(change)?.[at] ?? {};
      const hooked = setting === PLUGIN ? (session.bill.observed?.plugin.sessions ?? 0) : 0;
      const signs = watched ? signsIn(tally, watched.watch) : { inForce: hooked, against: 0 };
      const oldClient = head.sessions.some(
        ({ sessionId }) => (clientMs.get(sessionId) ?? Infinity) < appliedMs(change),
      );
      session.stale ||= oldClient && !watched?.key.reloads && signs.against > 0;
      session.shown.set(change, { ...signs, tally });
    }
    return session.bill.sums.requests > 0 ? session : [];
  });
}

function counts(change: StandingChange, head: Head): boolean {
  const inProject = selectedIds(head, governedBy(change.application.file.project)).size > 0;
  return inProject && head.firstMs !== null && head.firstMs >= appliedMs(change);
}

/** When each session's client was started. `/clear` keeps the client, and one that was not read is from before the change. */
function clientStarts(heads: Head[]): Map<string, number> {
  const starts = new Map<string, number>();
  const latestIn = new Map<string, string>();
  const inOrder = heads.flatMap(({ sessions }) => sessions).sort((a, b) => (a.firstMs ?? 0) - (b.firstMs ?? 0));
  for (const { sessionId, project, firstMs = Infinity, clearedMs, firstSessionId } of inOrder) {
    const origin = firstSessionId ?? (clearedMs === undefined ? undefined : (latestIn.get(project) ?? ''));
    starts.set(sessionId, origin === undefined ? firstMs : (starts.get(origin) ?? -Infinity));
    latestIn.set(project, sessionId);
  }
  return starts;
}
