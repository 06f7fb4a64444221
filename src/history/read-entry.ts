import { hash } from '../base/hash.ts';
import { errorText } from '../base/usage-error.ts';
import { Warnings } from '../base/warnings.ts';
import { needsText } from '../policies/parse-policy.ts';
import type { Prices } from '../pricing/prices.ts';
import { type Outcomes, recordOutcomes } from '../record/calls/record-outcomes.ts';
import { policyQuestion } from '../record/calls/tally-policy.ts';
import type { LoadedPolicy } from '../record/load-policy.ts';
import type { Plan } from '../record/plan.ts';
import { recordSession } from '../record/record-session.ts';
import { type Collector, judgeSession, prepareReplay } from '../record/replay-session.ts';
import { BILL_QUESTION } from '../record/tally-bill.ts';
import { linkKeysOf } from '../session/link-keys.ts';
import { readSession } from '../transcript/read-session.ts';
import { type Entry, pack } from './entry.ts';
import { type SessionFiles, StoredSession } from './stored-session.ts';

/** What to do with each session while its text is at hand. */
export interface Reading {
  plan: Plan;
  prices: Prices;
  policies: LoadedPolicy[];
  collector?: Collector<unknown, unknown>;
  args?: unknown;
  /** Work out each call's program and files, even if no policy looks at calls. */
  withCommands?: boolean;
}

export interface Read {
  entry: Entry;
  /** What a user's own policies made of it, and what a collector took from its text. Neither is cached. */
  usersOutcomes?: Record<string, string>;
  collected?: unknown;
}

export async function readEntry(
  files: SessionFiles,
  reading: Reading,
  onProgress?: (share: number) => void,
): Promise<Read> {
  try {
    return await read(files, reading, onProgress);
  } catch (error) {
    throw error instanceof Error && error.name === 'UsageError' ? error : failureIn(files, error);
  }
}

async function read(
  files: SessionFiles,
  { plan, prices, policies, collector, args }: Reading,
  onProgress?: (share: number) => void,
): Promise<Read> {
  const warnings = new Warnings();
  const keepText = collector?.needsText === true || policies.some(({ choice }) => needsText(choice));
  const session = await readSession(files, warnings, keepText);
  const replay = await prepareReplay(session, plan);
  const { head, trace, details } = recordSession(replay, prices, warnings.list());
  const ids = Float64Array.from(linkKeysOf(session), hash);
  const entry: Entry = {
    ids,
    head: JSON.stringify(head),
    trace: pack(trace),
    details: pack(details),
    hasCommands: true,
    outcomes: {},
    answers: {},
  };
  const result: Read = { entry };

  const outcomes = new Map<string, Outcomes>();
  const source = {
    head,
    trace: () => trace,
    details: () => details,
    outcomes: (key: string) => outcomes.get(key) as Outcomes,
  };
  const stored = new StoredSession(files, result, plan.selection, prices, source);
  // A user's hook is slow, so it never meets a session that is not selected.
  const judging = policies.filter(({ usersOwn }) => !usersOwn || stored.coverage !== 'none');
  replay.policies = await judgeSession(replay, judging, onProgress);
  for (const run of replay.policies) {
    if (run.outcomesKey === undefined) continue;
    outcomes.set(run.outcomesKey, recordOutcomes(replay, run));
    const text = JSON.stringify(outcomes.get(run.outcomesKey));
    if (run.usersOwn) result.usersOutcomes = { ...result.usersOutcomes, [run.outcomesKey]: text };
    else entry.outcomes[run.outcomesKey] = text;
  }

  // Every command asks these. Here they need no decoding, and all threads share the work.
  if (stored.coverage === 'all') {
    stored.ask(BILL_QUESTION);
    for (const policy of judging) if (!policy.usersOwn) stored.ask(policyQuestion(policy));
    stored.settle();
  }
  if (collector && stored.coverage !== 'none') {
    const billedSteps = replay.steps.filter(({ recorded }) => stored.view.billed[recorded.request.index]);
    result.collected = collector.collect({ ...replay, billedSteps }, args);
  }
  return result;
}

/** A failure stops the whole run: leaving a session out would shrink the bill unnoticed. */
export function failureIn(files: SessionFiles, cause: unknown): Error {
  const others = files.length > 1 ? ` (with ${files.length - 1} more of its session)` : '';
  return Object.assign(new Error(`Could not replay ${files[0]?.name}${others}: ${errorText(cause)}`, { cause }), {
    name: 'ReplayFailure',
  });
}
