// How much of what the sessions since did is a change's doing, judged by what the sessions before it did.
import type { Assessment } from '../../advice/assess.ts';
import { governedBy, usualBefore } from '../../applied/before.ts';
import { shareInForce, signsIn, tallyBefore } from '../../applied/evidence.ts';
import type { WatchedChange } from '../../applied/watch-change.ts';
import { sum } from '../../base/lists.ts';
import type { Tally, Watch } from '../../policy-contract/lifecycle.ts';
import { appliedMs, type StandingChange } from './standing-changes.ts';

export interface Credit {
  before: Tally;
  /** Of what follows the change now, the share that would have had each earlier value. The rest would have followed anyway. */
  moved: [value: string, share: number][];
}

/** From the record, or from the sessions that are still there. Undefined where neither shows anything. */
export async function evidenceBefore(
  assessment: Assessment,
  change: StandingChange,
  watched: WatchedChange,
): Promise<Tally | undefined> {
  const { before, file } = change.application;
  const telling = (tally: Tally = {}): Tally | undefined =>
    shareInForce(tally, watched.watch) === undefined ? undefined : tally;
  const selection = { untilMs: appliedMs(change), ...governedBy(file.project) };
  return (
    telling(before?.seen?.[change.setting]) ??
    telling(await tallyBefore(await assessment.history.selecting(selection), watched)) ??
    telling(before ? usualBefore(before, watched) : {})
  );
}

export function creditFor(watch: Watch, before: Tally, since: Tally): Credit {
  const [then, now] = [shareInForce(before, watch) ?? 0, shareInForce(since, watch) ?? 0];
  // A mix drifts by itself, so the share must have doubled, or have come half the way to all.
  if (now <= then || now < Math.min(2 * then, (1 + then) / 2)) return { before, moved: [] };
  const shareOf = (tally: Tally, value: string): number =>
    (tally[value] ?? 0) / sum(Object.values(signsIn(tally, watch)), Number);
  const falls = Object.keys(before)
    .filter((value) => watch.follows(value) === false)
    .map((value) => ({ value, fall: shareOf(before, value) - shareOf(since, value) }))
    .filter(({ fall }) => fall > 0);
  const scale = (1 - then / now) / sum(falls, ({ fall }) => fall);
  return { before, moved: falls.map(({ value, fall }) => [value, fall * scale]) };
}
