import type { Case, CaseCall } from '../../cases/case.ts';
import type { EventAnswer, HookHealth, Thresholds } from '../../policy-contract/policy.ts';
import type { Outcome } from '../../record/calls/judge-calls.ts';
import type { EventStep, Step } from '../../record/calls/step.ts';
import type { Collector } from '../../record/replay-session.ts';
import { selectsAll, selectsTime } from '../../record/selection.ts';
import { namedFiles } from '../../user-hooks/named-files.ts';
import { isFromWindows } from '../../user-hooks/windows-paths.ts';
import { PastCalls } from './past-calls.ts';
import { callOf } from './recorded-call.ts';

/** A recorded call or event that may become a case. It still holds names, contents and secrets. */
export interface Candidate {
  case: Case;
  /** Calls before it that a hook with a memory may need. */
  earlier: CaseCall[];
  /** The branch that it was made on, which a guard may need. */
  branch: string | undefined;
  /** Its folder as Windows wrote it, which a guard may need too. */
  windowsCwd?: string;
  /** Its program, its tool or its event. A sample covers as many as it can. */
  subject: string;
}

export interface Candidates {
  candidates: Candidate[];
  /** Calls that a hook saw and left alone. They are near misses if it acted on others of their subject. */
  leftAlone: Candidate[];
  userNames: string[];
  /** Calls that are no candidates, because the hook gave no answer. */
  crashed: number;
  undetermined: number;
  /** Calls whose output was changed, which no captured case tests. */
  cleaned: number;
  health: HookHealth | undefined;
}

/** What a hook may do on nearly every call, so that only some examples are kept. */
export const SAMPLED = ['rewrite', 'approval', 'context'];

const NEAR_SHARE = 0.7;
const MOST_ALIKE = 3;
const NO_ANSWER = /^(hook-crashed|hook-timed-out|invalid-rewrite)$/;

/** What the plan's first policy did, let leak or nearly caught. */
export const casesCollector: Collector<Candidates> = {
  name: 'cases',
  collect({ plan: { selection }, policies: [run], steps, events, billedSteps }) {
    const found: Candidates = {
      candidates: [],
      leftAlone: [],
      userNames: [],
      crashed: 0,
      undetermined: 0,
      cleaned: 0,
      health: run?.health,
    };
    const alike = new Map<string, number>();
    const hasRoom = (key: string): boolean => Number(alike.set(key, (alike.get(key) ?? 0) + 1).get(key)) <= MOST_ALIKE;
    const thresholds = run?.policy.thresholds;
    const rejected = run?.health?.examples.find(({ problem, meantAllow }) => problem === 'rejected' && !meantAllow);
    const billed = new Set(billedSteps);
    const past = new PastCalls();
    for (const step of steps) {
      const { call } = step;
      const outcome = run?.outcomes[step.recorded.index] as Outcome;
      const { decision, reason } = outcome.decision;
      const earlier = decision === 'deny' ? past.before(step) : [];
      past.add(step);
      if (!billed.has(step)) continue;
      if (outcome.replacement) found.cleaned++;
      const isRejected = call.id === rejected?.toolUseId;
      if (NO_ANSWER.test(reason) && !isRejected) found.crashed++;
      else if (decision === 'undetermined') found.undetermined++;
      else if (!call.command?.problem) {
        // Left out, an answer that the client rejects would leave a green test behind a broken hook.
        const kind = isRejected ? 'rejected' : (bySize(step, outcome, thresholds) ?? byAction(outcome));
        const subject = `${call.tool} ${call.command?.program ?? call.command?.commands[0]?.[0] ?? ''}`;
        const candidate = (as: string): Candidate => ({
          case: caseOf(step, outcome, as),
          earlier: earlier.map((before) => callOf(before, false)),
          branch: call.branch,
          windowsCwd: isFromWindows(call) ? call.recordedCwd : undefined,
          subject,
        });
        if (kind && (!SAMPLED.includes(kind) || hasRoom(`${kind} ${subject}`))) found.candidates.push(candidate(kind));
        else if (!kind && !thresholds && reason === 'hook-allowed' && hasRoom(subject))
          found.leftAlone.push(candidate('near-miss'));
      }
    }

    const sessionIds = new Set(billedSteps.map(({ call }) => call.sessionId));
    for (const answer of run?.answers ?? []) {
      const { sessionId, timeMs, name, branch } = answer.occasion;
      if (!selectsAll(selection) && !(sessionIds.has(sessionId) && selectsTime(selection, timeMs))) continue;
      const item = eventCaseOf(answer);
      const subject = `${name} ${item.source ?? ''}`;
      if (item.kind === 'block' || hasRoom(subject))
        found.candidates.push({ case: item, earlier: [], branch, subject });
    }
    const homes = new Set([...steps.map(({ call }) => call.home), ...events.map(({ occasion }) => occasion.home)]);
    return { ...found, userNames: [...homes].map((home) => home.split('/').at(-1) ?? '') };
  },
};

function caseOf(step: Step, { decision, leak, context, blocked }: Outcome, kind: string): Case {
  const isAfter = kind === 'block' || (kind === 'context' && !decision.context && context !== undefined);
  const stopped = decision.reason === 'hook-asked' ? 'ask' : 'deny';
  return {
    version: 1,
    kind,
    shape: kind === 'rejected' ? undefined : leak,
    event: isAfter ? (step.output?.isError ? 'PostToolUseFailure' : 'PostToolUse') : undefined,
    ...callOf(step, leak !== undefined),
    expect:
      isAfter && blocked !== undefined
        ? 'block'
        : decision.decision === 'deny' && kind !== 'rejected'
          ? stopped
          : 'allow',
    ideal: kind === 'leak' ? 'deny' : kind === 'needless-denial' ? 'allow' : undefined,
  };
}

function eventCaseOf({ occasion, blocked }: EventStep & EventAnswer): Case {
  const { prompt, source, ...fields } = occasion.fields;
  return {
    version: 3,
    kind: blocked === undefined ? 'context' : 'block',
    event: occasion.name,
    ...({ prompt, source } as Pick<Case, 'prompt' | 'source'>),
    fields: Object.keys(fields).length > 0 ? fields : undefined,
    cwd: occasion.cwd,
    agent: occasion.agentId === undefined ? undefined : occasion.agentType,
    expect: blocked === undefined ? 'allow' : 'block',
  };
}

function byAction({ decision, context, blocked }: Outcome): string | undefined {
  if (blocked !== undefined) return 'block';
  if (decision.rewrite ?? decision.rewritten) return 'rewrite';
  if (decision.context || context) return 'context';
  return decision.approved ? 'approval' : undefined;
}

function bySize(
  { call, files, output, printed }: Step,
  outcome: Outcome,
  thresholds: Thresholds | undefined,
): string | undefined {
  const { decision } = outcome.decision;
  // A read that the client refused printed nothing, but a hook is still right to deny it.
  if (decision === 'deny')
    return outcome.needless && !output?.isError && printed?.maxLines !== 0 ? 'needless-denial' : 'denial';
  if (outcome.leak) return 'leak';
  if (
    decision !== 'allow' ||
    outcome.possibleLeak ||
    !thresholds ||
    !output ||
    (call.tool !== 'Read' && !call.command?.reads.length)
  )
    return undefined;
  const { known, unknown } = namedFiles(call, files, thresholds.minLines);
  return unknown.size === 0 && [...known.values()].some(({ minLines }) => minLines > thresholds.minLines * NEAR_SHARE)
    ? 'near-miss'
    : undefined;
}
