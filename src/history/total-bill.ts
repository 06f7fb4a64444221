import { addNumbers } from '../base/number-trees.ts';
import { mergeHoles } from '../pricing/holes.ts';
import { nothingObserved, type ObservedHooks } from '../record/calls/tally-observed.ts';
import { BILL_QUESTION, type BillSums, noBillSums, type SessionBill } from '../record/tally-bill.ts';
import type { History } from './history.ts';

export interface TotalBill extends Pick<SessionBill, 'holes' | 'unpricedModels' | 'firstMs' | 'lastMs'> {
  sums: BillSums;
  observed: ObservedHooks;
  /** In the order of `History.sessions`. */
  sessions: SessionBill[];
}

/** Adds up the selected bill. */
export function totalBill(history: History): TotalBill {
  const sessions = history.ask(BILL_QUESTION);
  const total: TotalBill = {
    sums: noBillSums(),
    observed: nothingObserved(),
    holes: mergeHoles([...history.holesOfSearch, ...sessions.flatMap(({ holes }) => holes)]),
    unpricedModels: [...new Set(sessions.flatMap(({ unpricedModels }) => unpricedModels))].sort(),
    firstMs: null,
    lastMs: null,
    sessions,
  };
  for (const { sums, observed, firstMs, lastMs } of sessions) {
    addNumbers(total.sums, sums);
    if (observed) addNumbers(total.observed, observed);
    if (firstMs !== null) total.firstMs = Math.min(total.firstMs ?? firstMs, firstMs);
    if (lastMs !== null) total.lastMs = Math.max(total.lastMs ?? lastMs, lastMs);
  }
  return total;
}
