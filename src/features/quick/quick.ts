import { availableParallelism } from 'node:os';
import { sum } from '../../base/lists.ts';
import { UsageError } from '../../base/usage-error.ts';
import type { Warnings } from '../../base/warnings.ts';
import { needsText } from '../../policies/parse-policy.ts';
import { PolicyLoader } from '../../record/load-policy.ts';
import type { Plan } from '../../record/plan.ts';
import { selectsAll } from '../../record/selection.ts';
import type { TranscriptFile } from '../../transcript/find-files.ts';
import { pickCalls } from './pick-calls.ts';
import { READ_LIMITS, type Reach, type ReadLimits, readSome } from './read-some.ts';
import { replaySample } from './replay-sample.ts';
import { type Disagreement, disagreements, type QuickPolicy, tally } from './tally-sample.ts';

export interface QuickOptions {
  seed: number;
  /** How many calls and events to replay, however long that takes. */
  sample?: number;
  jobs?: number;
  /** Also list where the first two policies disagree. */
  compares?: boolean;
  limits?: ReadLimits & { ms: number };
}

export interface QuickReport {
  quick: Reach & {
    seed: number;
    /** In the sessions that were read, those that the policies look at. */
    calls: number;
    callsReplayed: number;
    events: number;
    eventsReplayed: number;
    /** The time ran out before the sample did. */
    outOfTime: boolean;
  };
  policies: QuickPolicy[];
  differs?: boolean;
  changed?: Disagreement[];
}

// A usual hook gets through this many in time, also in one session, so the same seed gives the same result.
const SAMPLE_SIZE = 100;
const TIME_LIMIT_MS = 4800;

/** Replays a sample of a history. A sample that favours some calls says nothing of a bill, so nothing is priced. */
export async function quickReport(
  files: TranscriptFile[],
  plan: Plan,
  options: QuickOptions,
  warnings: Warnings,
): Promise<QuickReport> {
  const { seed, jobs = availableParallelism(), limits = { ...READ_LIMITS, ms: TIME_LIMIT_MS } } = options;
  const endMs = options.sample === undefined ? performance.now() + limits.ms : Infinity;
  const loader = new PolicyLoader(plan, warnings);
  const loaded = await Promise.all(plan.policies.map((choice) => loader.load(choice)));
  const setting = loaded.find(({ outcomesKey }) => outcomesKey === undefined);
  if (setting)
    throw new UsageError(
      `--quick counts what a hook does to calls, and ${setting.choice.name} is a setting. Price it without --quick.`,
    );

  const { replays, reach } = await readSome(
    files,
    plan,
    { seed, keepText: plan.policies.some(needsText), limits },
    warnings,
  );
  const policies = loaded.map(({ policy }) => policy);
  const runsCommands = policies.some(({ interests }) => interests?.length);
  const size = options.sample ?? (runsCommands ? SAMPLE_SIZE : undefined);
  const { picked, calls, events } = pickCalls(replays, policies, plan.selection, { size, seed });
  if (
    !replays.some(({ session }) => session.requests.length > 0) ||
    (calls + events === 0 && !selectsAll(plan.selection))
  )
    throw new UsageError(
      `Nothing to replay in the ${reach.sessionsRead} of ${reach.sessions} sessions that --quick read. Name a folder, or leave it off.`,
    );

  const replayed = await replaySample(picked, loaded, jobs, () => performance.now() > endMs);
  const [callsReplayed, eventsReplayed] = [
    sum(replayed, ({ steps }) => steps.length),
    sum(replayed, (each) => each.events),
  ];
  const outOfTime = callsReplayed + eventsReplayed < sum(picked, (each) => each.steps.length + each.events.length);
  const changed = options.compares ? replayed.flatMap(disagreements) : undefined;
  return {
    quick: { seed, ...reach, calls, callsReplayed, events, eventsReplayed, outOfTime },
    policies: loaded.map((policy, at) => tally(policy, replayed, at)),
    ...(changed && { differs: changed.length > 0, changed }),
  };
}
