import type { History } from '../history/history.ts';
import { Quoter } from '../history/quote.ts';
import { touchedCalls } from '../record/calls/describe-call.ts';
import { type CallRow, callRows } from './calls.ts';

/** The calls that some policy leaked, may have leaked, or denied needlessly. */
export function findLeaks({ sessions, policies }: History): Promise<CallRow[]> {
  const rows = sessions.flatMap((session) => {
    const { view } = session;
    const faults = policies
      .flatMap((policy) => touchedCalls(view, policy))
      .filter((each) => each.leak || each.possibleLeak || each.needless);
    const own = callRows(
      view,
      policies,
      [...new Set(faults.map(({ call }) => call))].sort((a, b) => a - b),
    );
    session.release();
    return own;
  });
  return new Quoter(sessions).calls(rows);
}
