// Which run comes next, and whether there is money for it.
import { setTimeout as sleep } from 'node:timers/promises';
import { errorText } from '../base/usage-error.ts';
import { isJudged, type Ledger, type Run, type Status } from './ledger.ts';
import { type Experiment, OVERSHOOT } from './load-experiment.ts';
import { type Attempt, type Campaign, makeRun, recoverRun, type Slot } from './one-run.ts';

export interface Progress {
  running: Slot[];
  waiting: number;
  /** No run starts before this time. */
  pausedUntilMs: number;
  /** The run that has just been put away. */
  finished?: Run;
}

export interface Closing {
  status: Status;
  /** Why it stopped, unless the user stopped it. */
  failure?: string;
}

// The client has already retried for minutes. One more loss of the same run than there are pauses stops the campaign.
const PAUSES_MS = [2000, 20_000];
// A five-hour limit is waited out, and a weekly one is not.
const MAX_PAUSE_MS = 6 * 3600_000;

/** The runs still to make. Each round runs every task in every arm, and the arm that goes first moves on by one. */
export function slotsLeft({ runs, tasks, arms }: Experiment, made: Run[]): Slot[] {
  const done = new Set(made.filter(isJudged).map(({ task, arm, round }) => JSON.stringify([task, arm, round])));
  return Array.from({ length: runs }, (_, round) =>
    tasks.flatMap((task, at) => {
      const first = (round + at) % arms.length;
      return [...arms.slice(first), ...arms.slice(0, first)].map((arm) => ({ task, arm, round: round + 1 }));
    }),
  )
    .flat()
    .filter(({ task, arm, round }) => !done.has(JSON.stringify([task.name, arm.name, round])));
}

/** The most that a run is taken to cost: its cap, a last response beyond that, and its hooks' own calls. */
export function allowanceUsd({ runBudgetUsd }: Experiment, made: Run[]): number {
  const ends = made.flatMap(({ ended }) => ended ?? []);
  const ownUsd = Math.max(runBudgetUsd * (1 + OVERSHOOT), ...ends.map(({ costUsd, hooksUsd }) => costUsd - hooksUsd));
  return ownUsd + Math.max(0, ...ends.map(({ hooksUsd }) => hooksUsd));
}

function hasRoomFor(count: number, experiment: Experiment, ledger: Ledger): boolean {
  return ledger.spentUsd + count * allowanceUsd(experiment, ledger.runs) <= experiment.budgetUsd + 1e-9;
}

/** Whatever goes wrong, the runs in flight are seen to their end: they are being paid for. */
export async function runCampaign(
  campaign: Campaign,
  jobs: number,
  report: (progress: Progress) => void,
): Promise<Closing> {
  const { site, kit, ledger } = campaign;
  const running = new Map<Slot, Promise<void>>();
  const losses = new Map<Slot, number>();
  let [waiting, pausedUntilMs, failure]: [Slot[], number, string?] = [[], 0];
  const tell = (finished?: Run): void =>
    report({ running: [...running.keys()], waiting: waiting.length, pausedUntilMs, finished });
  const fail = (error: unknown): void => {
    if (!site.stop.aborted) failure ??= errorText(error);
  };

  const afterLoss = (slot: Slot, { run, said, limitEndsMs = 0 }: Attempt): void => {
    waiting.unshift(slot);
    if (site.stop.aborted) return;
    const earlier = losses.get(slot) ?? 0;
    losses.set(slot, earlier + 1);
    const pauseMs = Math.max(PAUSES_MS[earlier] ?? Infinity, limitEndsMs - Date.now());
    if (pauseMs <= MAX_PAUSE_MS) pausedUntilMs = Math.max(pausedUntilMs, Date.now() + pauseMs);
    else if (run.ended?.ending === 'plan-limit') fail(`Your plan's limit is reached. ${said}`);
    else fail(`The same run was lost ${earlier + 1} times (${run.ended?.ending}). ${said}`);
  };
  const start = async (slot: Slot): Promise<void> => {
    const attempt = await makeRun(campaign, slot).catch(fail);
    running.delete(slot);
    if (!attempt) waiting.unshift(slot);
    else if (!isJudged(attempt.run)) afterLoss(slot, attempt);
    tell(attempt?.run);
  };

  for (const run of ledger.runs.filter(({ checked }) => checked === undefined))
    await recoverRun(campaign, run).then(() => tell(run), fail);
  waiting = slotsLeft(kit.experiment, ledger.runs);
  for (;;) {
    const [next] = waiting;
    const mayStart =
      next &&
      !failure &&
      !site.stop.aborted &&
      running.size < jobs &&
      hasRoomFor(running.size + 1, kit.experiment, ledger);
    const pauseMs = pausedUntilMs - Date.now();
    if (mayStart && pauseMs <= 0) {
      waiting.shift();
      running.set(next, start(next));
      tell();
    } else if (mayStart) {
      // In short steps, since a timer stands still while a laptop sleeps.
      await sleep(Math.min(pauseMs, 1000), undefined, { signal: site.stop }).catch(() => {});
    } else if (running.size > 0) await Promise.race(running.values());
    else break;
  }

  const status = waiting.length === 0 ? 'complete' : failure || site.stop.aborted ? 'stopped' : 'budget';
  try {
    ledger.releaseRoom();
    ledger.append({ type: 'closed', status });
  } catch (error) {
    fail(error);
  }
  return { status, failure };
}
