import type { Fields } from '../base/fields.ts';
import { errorText, UsageError } from '../base/usage-error.ts';
import {
  allow,
  type Decision,
  type EventAnswer,
  type HookHealth,
  NOT_MATCHED,
  type Policy,
  type PolicyRun,
} from '../policy-contract/policy.ts';
import { shapeOutput } from '../policy-contract/shape-output.ts';
import { replayHost } from '../record/calls/replay-host.ts';
import { asMeant, type Case, type CaseDecision, DEFAULT_EVENT } from './case.ts';
import { occasionAt, type StagedCall, sessionStart, stageCase } from './case-session.ts';

/** Why a case has no answer. Whatever Claude Code would then do, it is no decision of the hook's. */
export interface CaseError {
  problem: 'crash' | 'timeout' | 'not-started' | 'rejected' | 'confined';
  output: string;
  /** How to mend it. */
  advice?: string;
}

/** What the policy did with the tested call or event. */
export interface Answer {
  /** An event that was blocked counts as denied. */
  decision: Decision;
  /** The text that it added to the model's context, without the client's framing. */
  context: string;
  /** The call's input, as the hooks left it. */
  input?: Fields;
  /** What the model sees of the case's `output`. Absent when it has none, or the call was denied. */
  shown?: string;
}

export interface CaseRun extends Answer {
  error: CaseError | undefined;
  health: HookHealth | undefined;
}

const FRAMING =
  /^<system-reminder>\n\S+ hook (?:additional context|success): |\n<\/system-reminder>$|^<system-reminder>\n/gm;

/** Runs a case in a session of its own. Only the files it lists exist. */
export async function runCase(policy: Policy, given: Case): Promise<CaseRun> {
  const item = asMeant(given);
  const { earlier, tested } = stageCase(item);
  const [first] = [...earlier, ...tested];
  const run = policy.start(replayHost());
  const result: CaseRun = { decision: NOT_MATCHED, context: '', error: undefined, health: undefined };
  try {
    // A hook with a memory may set it up here. Version 1 never ran this event, and its cases must pass as they did.
    if (first && item.version > 1 && item.event !== 'SessionStart')
      await run.event?.(sessionStart(first.call), first.files);
    for (const staged of earlier) await answerCall(run, policy, staged);
    for (const staged of tested) Object.assign(result, await answerCase(run, policy, staged, item));
  } catch (error) {
    if (error instanceof UsageError) throw error;
    result.error = { problem: 'crash', output: errorText(error) };
  } finally {
    result.health = run.end?.();
  }
  result.error ??= errorIn(result.health);
  return { ...result, context: result.context.replace(FRAMING, '') };
}

async function answerCase(run: PolicyRun, policy: Policy, staged: StagedCall, item: Case): Promise<Answer> {
  const { call, files, output } = staged;
  if ((item.event ?? DEFAULT_EVENT) === DEFAULT_EVENT) return answerCall(run, policy, staged);
  if (!output) return asAnswer(await run.event?.(occasionAt(call, item), files));
  // The call is taken to have run. The hooks before it are asked only so that they can prepare for those after it.
  await run.before?.(call, files);
  return afterCall(run, policy, staged);
}

async function answerCall(run: PolicyRun, policy: Policy, staged: StagedCall): Promise<Answer> {
  const { call, files, output } = staged;
  const decision = (await run.before?.(call, files)) ?? NOT_MATCHED;
  const after = output && decision.decision !== 'deny' ? await afterCall(run, policy, staged) : undefined;
  const { updatedInput, rewrite, context } = decision;
  return {
    decision,
    context: [context, after?.context].filter(Boolean).join('\n'),
    input: updatedInput ?? { ...call.input, ...(typeof rewrite === 'object' && rewrite) },
    shown: after?.shown,
  };
}

async function afterCall(run: PolicyRun, policy: Policy, { call, files, output }: StagedCall): Promise<Answer> {
  const after = output && (await shapeOutput(run, policy, call, output, files));
  const { replacement } = after ?? {};
  return { ...asAnswer(after), shown: replacement?.kind === 'vanished' ? '' : (replacement?.text ?? output?.text) };
}

function asAnswer(answer: EventAnswer | undefined): Answer {
  const { context = '', blocked, approved } = answer ?? {};
  if (blocked !== undefined)
    return { decision: { decision: 'deny', reason: 'hook-blocked', message: blocked }, context };
  return { decision: answer ? { ...allow('hook-allowed'), approved } : NOT_MATCHED, context };
}

/** A decision in the words of a case. Before version 3 there was nobody to ask, so asking was denying. */
export function decisionFor(item: Case, { decision, reason }: Decision, stops = 0): CaseDecision | 'undetermined' {
  if (item.version < 3) return decision;
  if (reason === 'hook-asked') return 'ask';
  return reason === 'hook-blocked' || (stops > 0 && decision !== 'deny') ? 'block' : decision;
}

export function errorIn(health: HookHealth | undefined): CaseError | undefined {
  if (!health) return undefined;
  const error = (problem: CaseError['problem'], kind: string = problem): CaseError => {
    const { output = '', advice } = health.examples.find((each) => each.problem === kind && !each.meantAllow) ?? {};
    return { problem, output, advice };
  };
  if (health.notStarted) return error('not-started', 'crash');
  if (health.programs?.some(({ confined }) => confined > 0))
    return { problem: 'confined', output: health.refusals?.[0]?.output ?? '', advice: '--no-sandbox lifts it.' };
  if (health.crashes > 0) return error('crash');
  // A hook that kept timing out is no longer asked.
  if (health.timeouts > 0 || health.skipped) return error('timeout');
  return health.rejected > (health.meantAllow ?? 0) ? error('rejected') : undefined;
}
