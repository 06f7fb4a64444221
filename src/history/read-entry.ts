import { hash } from '../base/hash.ts';
import { errorText } from '../base/usage-error.ts';
import { Warnings } from '../base/warnings.ts';
import { needsText } from '../policies/parse-policy.ts';
import type { Prices } from '../pricing/prices.ts';
import { type Outcomes, recordOutcomes } from '../record/calls/record-outcomes.ts';
import type { LoadedPolicy } from '../record/load-policy.ts';
import type { Plan } from '../record/plan.ts';
import { needsCommands, recordSession } from '../record/record-session.ts';
import { type Collector, judgeSession, prepareReplay, traceSession } from '../record/replay-session.ts';
import { coverage } from '../record/selection.ts';
import { BILL_QUESTION, UNANALYSED_QUESTION } from '../record/tally-bill.ts';
import { linkKeysOf } from '../session/link-keys.ts';
import { readSession } from '../transcript/read-session.ts';
import { type Calls, type Entry, pack } from './entry.ts';
import { priceFirstRound } from './first-round.ts';
import { type Known, type SessionFiles, StoredSession } from './stored-session.ts';

/** What to do with each session while its text is at hand. */
export interface Reading {
  plan: Plan;
  prices: Prices;
  policies: LoadedPolicy[];
  collector?: Collector<unknown, unknown>;
  args?: unknown;
  /** Parse commands and follow files. No policy can judge calls without that, and no setting needs it. */
  withCommands?: boolean;
}

/** A session just read. Its entry is JSON, which crosses threads quicker than objects and is smaller when parsed. */
export type Read = Omit<Known, 'entry'> & { entry: string };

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

async function read(files: SessionFiles, reading: Reading, onProgress?: (share: number) => void): Promise<Read> {
  const { plan, prices, policies, collector, args, withCommands } = reading;
  const warnings = new Warnings();
  const keepText = collector?.needsText === true || policies.some(({ choice }) => needsText(choice));
  const session = await readSession(files, warnings, keepText);
  const replay = withCommands || needsCommands(session) ? await prepareReplay(session, plan) : undefined;
  const { head, trace, details } = recordSession(replay ?? traceSession(session, plan), prices, warnings.list());
  const selected = coverage(head, plan.selection) !== 'none';

  const [outcomes, usersOutcomes]: [Calls['outcomes'], Calls['outcomes']] = [{}, {}];
  if (replay) {
    // A user's hook is slow, so it never meets a session that is not selected.
    const judging = policies.filter(({ usersOwn }) => selected || !usersOwn);
    replay.policies = await judgeSession(replay, judging, onProgress);
    for (const run of replay.policies)
      if (run.outcomesKey) (run.usersOwn ? usersOutcomes : outcomes)[run.outcomesKey] ??= recordOutcomes(replay, run);
  }
  const entry: Entry = {
    ids: Array.from(linkKeysOf(session), hash),
    head,
    trace: pack(trace),
    calls: pack({ details, outcomes }),
    hasCommands: replay !== undefined,
    judged: Object.keys(outcomes),
    answers: {},
  };
  const stored = new StoredSession(files, { entry }, plan.selection, prices, {
    head,
    trace: () => trace,
    details: () => details,
    outcomes: (key) => outcomes[key] as Outcomes,
  });
  // Here these need no decoding, and all threads share the work.
  if (stored.coverage === 'all') {
    stored.ask(BILL_QUESTION);
    if (replay) stored.ask(UNANALYSED_QUESTION);
    await priceFirstRound(stored, reading);
  }
  const result: Read = { entry: JSON.stringify(entry) };
  if (Object.keys(usersOutcomes).length > 0) result.usersOutcomes = usersOutcomes;
  if (replay && collector && selected) {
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
