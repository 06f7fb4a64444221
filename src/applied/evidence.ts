// What sessions show of a change. Those before it and those since are read in the same way, so a copy shows no change.

import { sum } from '../base/lists.ts';
import { addNumbers } from '../base/number-trees.ts';
import type { History } from '../history/history.ts';
import type { StoredSession } from '../history/stored-session.ts';
import { builtInPart, choiceOf } from '../policies/parse-policy.ts';
import type { Tally, Watch } from '../policy-contract/lifecycle.ts';
import type { Options } from '../policy-contract/options.ts';
import { policyQuestion } from '../record/calls/tally-policy.ts';
import type { WatchedChange } from './watch-change.ts';

/** How often a tally shows that a setting is in force, and that it is not. */
export interface Signs {
  inForce: number;
  against: number;
}

// Older sessions may tell of older clients, plans and habits.
const RECENT_SESSIONS = 10;

/** In the order of `History.sessions`. */
export async function talliesOf(history: History, { watch, definition, identity }: WatchedChange): Promise<Tally[]> {
  if (watch.replays) {
    const changedBy = async (value: string): Promise<number[]> => {
      const options = watch.reverse?.(value, { before: {}, others: {} }) as Options;
      const policy = await history.load(choiceOf([builtInPart(definition, options)]));
      return history.ask(policyQuestion(policy)).map((sums) => sums?.replaced ?? 0);
    };
    const [now, earlier] = watch.replays;
    const [onNow, onEarlier] = [await changedBy(earlier), await changedBy(now)];
    return onNow.map((count, at) => ({ [earlier]: onEarlier[at] ?? 0, [now]: count }));
  }
  return history.ask({
    key: `shows ${identity}`,
    answer(view) {
      const [tally, shown] = [new Map<string, number>(), watch.shows?.(view)];
      view.trace.turns.forEach((turn, index) => {
        const value = view.billed[index] ? shown?.(turn, index) : undefined;
        if (value !== undefined) tally.set(value, (tally.get(value) ?? 0) + 1);
      });
      return Object.fromEntries(tally);
    },
  });
}

export function totalOf(tallies: Tally[]): Tally {
  return tallies.reduce((total, tally) => addNumbers(total, tally), {});
}

export function signsIn(tally: Tally, { follows }: Watch): Signs {
  const count = (wanted: boolean): number =>
    sum(Object.entries(tally), ([value, times]) => (follows(value) === wanted ? times : 0));
  return { inForce: count(true), against: count(false) };
}

/** Undefined where it shows nothing. */
export function shareInForce(tally: Tally, watch: Watch): number | undefined {
  const { inForce, against } = signsIn(tally, watch);
  return inForce + against > 0 ? inForce / (inForce + against) : undefined;
}

/** What the latest sessions did, or all of them if that was nearer to the change: whichever leaves it less credit. */
export async function tallyBefore(history: History, change: WatchedChange): Promise<Tally> {
  const tallies = await talliesOf(history, change);
  const lastMs = (at: number): number => (history.sessions[at] as StoredSession).head.lastMs ?? 0;
  const telling = [...tallies.keys()]
    .filter((at) => shareInForce(tallies[at] as Tally, change.watch) !== undefined)
    .sort((a, b) => lastMs(b) - lastMs(a))
    .map((at) => tallies[at] as Tally);
  const [recent, all] = [totalOf(telling.slice(0, RECENT_SESSIONS)), totalOf(telling)];
  return (shareInForce(all, change.watch) ?? 0) > (shareInForce(recent, change.watch) ?? 0) ? all : recent;
}
