import { type CallRow, callRows } from '../../breakdown/calls.ts';
import type { History } from '../../history/history.ts';
import { Quoter } from '../../history/quote.ts';
import { billedCalls, type Unquoted } from '../../record/calls/describe-call.ts';

// Masking is quicker a batch at a time.
const BATCH_ROWS = 2000;

/** Every selected call, in batches. Only one batch has its text in memory. */
export async function* streamCalls({ sessions, policies }: History): AsyncGenerator<CallRow[]> {
  const quoter = new Quoter(sessions);
  let batch: Unquoted<CallRow>[] = [];
  for (const session of sessions) {
    batch = batch.concat(callRows(session.view, policies, billedCalls(session.view)));
    session.release();
    while (batch.length >= BATCH_ROWS) yield await quoter.calls(batch.splice(0, BATCH_ROWS));
  }
  yield await quoter.calls(batch);
}
