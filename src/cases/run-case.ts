import { errorText, UsageError } from '../base/usage-error.ts';
import { type Decision, type HookHealth, NOT_MATCHED, type Policy } from '../policy-contract/policy.ts';
import { shapeOutput } from '../policy-contract/shape-output.ts';
import { replayHost } from '../record/calls/replay-host.ts';
import { asMeant, type Case } from './case.ts';
import { sessionStart, stageCase } from './case-session.ts';

/** Why a case has no answer. Claude Code would let the call through, but that is no decision of the hook's. */
export interface CaseError {
  problem: 'crash' | 'timeout' | 'not-started';
  output: string;
}

export interface CaseRun {
  decision: Decision;
  /** What the model sees of the case's `output`. Absent when it has none, or the call was denied. */
  shown: string | undefined;
  error: CaseError | undefined;
  health: HookHealth | undefined;
}

/** Runs a case in a session of its own. Only the files it lists exist. */
export async function runCase(policy: Policy, item: Case): Promise<CaseRun> {
  const calls = stageCase(asMeant(item));
  const run = policy.start(replayHost());
  const result: CaseRun = { decision: NOT_MATCHED, shown: undefined, error: undefined, health: undefined };
  try {
    // A hook with a memory may set it up here. Version 1 never ran this event, and its cases must pass as they did.
    if (item.version > 1 && calls[0]) await run.event?.(sessionStart(calls[0].call));
    for (const { call, files, output } of calls) {
      result.decision = (await run.before?.(call, files)) ?? NOT_MATCHED;
      result.shown = undefined;
      if (!output || result.decision.decision === 'deny') continue;
      const replacement = (await shapeOutput(run, policy, call, output, files))?.replacement;
      result.shown = replacement?.kind === 'vanished' ? '' : (replacement?.text ?? output.text);
    }
  } catch (error) {
    if (error instanceof UsageError) throw error;
    result.error = { problem: 'crash', output: errorText(error) };
  } finally {
    result.health = run.end?.();
  }
  result.error ??= errorIn(result.health);
  return result;
}

export function errorIn(health: HookHealth | undefined): CaseError | undefined {
  if (!health) return undefined;
  const output = health.examples.find(({ problem }) => problem !== 'rejected')?.output ?? '';
  if (health.notStarted) return { problem: 'not-started', output };
  if (health.crashes > 0) return { problem: 'crash', output };
  // A hook that kept timing out is no longer asked.
  return health.timeouts > 0 || health.skipped ? { problem: 'timeout', output } : undefined;
}
