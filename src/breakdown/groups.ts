// Rows of a regrouped bill, and the ways in which a session's charges fall into them.
import { dayOf } from '../base/days.ts';
import { compareText } from '../base/lists.ts';
import type { History } from '../history/history.ts';
import type { CallRecord } from '../record/session-record.ts';
import type { BilledCharge, Question, SessionView } from '../record/session-view.ts';
import { carriedUsd } from '../simulator/carrying-costs.ts';

export interface Group {
  key: string;
  costUsd: number;
  /** Requests, or calls when grouped by tool or file. */
  count: number;
}

/** One session's rows. A key may come many times. */
export type RowsOf = (view: SessionView) => Group[];

export const UNDATED = 'undated';

export function byCharge(keyOf: (charge: BilledCharge, view: SessionView) => string): RowsOf {
  return (view) => view.charges.map((charge) => rowOf(charge, keyOf(charge, view)));
}

export function rowOf({ costUsd, kind }: BilledCharge, key: string): Group {
  return { key, costUsd, count: Number(kind === 'request') };
}

export function byTime(keyOf: (timeMs: number) => string): RowsOf {
  return byCharge(({ timeMs }) => (timeMs === null ? UNDATED : keyOf(timeMs)));
}

/** `keysIn` gives a function from a request's index to its key. */
export function byRequest(noun: string, keysIn: (view: SessionView) => (index: number) => string): RowsOf {
  return (view) => {
    const keyOf = keysIn(view);
    return view.charges.map((charge) => rowOf(charge, commonTo(charge, view, keyOf) ?? `not logged by ${noun}`));
  };
}

/** A run's total does not say which of its requests the unlogged usage was, so it has a value only if they all agree. */
export function commonTo<Value>(
  { run, turn }: BilledCharge,
  { details }: SessionView,
  valueAt: (index: number) => Value,
): Value | undefined {
  const values = new Set((details.runs[run]?.turns ?? [turn]).map((index) => valueAt(index)));
  return values.size === 1 ? [...values][0] : undefined;
}

/** The cost of carrying each call's result, split evenly among its keys. */
export function byResult(keysOf: (call: CallRecord) => string[]): RowsOf {
  return ({ details, costs, billed }) =>
    details.calls.flatMap((call, index) => {
      const costUsd = carriedUsd(costs.calls.get(index));
      const count = Number(billed[call.turn]);
      if (costUsd === 0 && count === 0) return [];
      return keysOf(call).map((key, _, { length }) => ({ key, costUsd: costUsd / length, count }));
    });
}

export function groupsQuestion(name: string, rowsOf: RowsOf): Question<Group[]> {
  return {
    key: `by ${name} ${Intl.DateTimeFormat().resolvedOptions().timeZone}`,
    answer: (view) => mergeGroups(rowsOf(view)),
  };
}

export function mergeGroups(groups: Group[]): Group[] {
  const merged = new Map<string, Group>();
  for (const { key, costUsd, count } of groups) {
    const kept = merged.get(key) ?? { key, costUsd: 0, count: 0 };
    kept.costUsd += costUsd;
    kept.count += count;
    merged.set(key, kept);
  }
  return [...merged.values()];
}

export function inKeyOrder(a: Group, b: Group): number {
  return compareText(a.key, b.key);
}

export function costByDay(history: History): Group[] {
  return mergeGroups(history.ask(groupsQuestion('day', byTime(dayOf))).flat()).sort(inKeyOrder);
}
