import { Assessment } from '../../advice/assess.ts';
import { Comparison } from '../../advice/compare.ts';
import { UsageError } from '../../base/usage-error.ts';
import type { History, Needs } from '../../history/history.ts';
import type { StoredSession } from '../../history/stored-session.ts';
import { choiceOf, settingOf } from '../../policies/parse-policy.ts';
import type { Call, HookHealth, Occasion } from '../../policy-contract/policy.ts';
import { describeCall } from '../../record/calls/describe-call.ts';
import { type Judged, judgeCalls, type Outcome } from '../../record/calls/judge-calls.ts';
import { recordOutcomes } from '../../record/calls/record-outcomes.ts';
import type { EventStep, Step } from '../../record/calls/step.ts';
import type { LoadedPolicy } from '../../record/load-policy.ts';
import type { Replay } from '../../record/replay-session.ts';
import { formatSource } from '../../session/session.ts';
import { byReaction } from '../../simulator/assumptions.ts';
import type { Answered, CallBill } from './explanation.ts';
import type { RecordedPlace } from './find-place.ts';
import type { Observer } from './observer.ts';

/** One session is read on this thread, so all of it can be handed over. */
export const WHOLE_REPLAY: Needs = { collector: { name: 'explain', needsText: true, collect: (replay) => replay } };

interface Target {
  stored: StoredSession;
  replay: Replay;
  step?: Step;
  event?: EventStep;
}

export interface RecordedAnswer extends Answered {
  source: string;
  bill: CallBill;
  health: HookHealth | undefined;
}

/** Replays a session up to one call or event, or that one `alone`, and prices what the policy did there. */
export async function explainRecorded(
  history: History,
  { at }: RecordedPlace,
  loaded: LoadedPolicy,
  observer: Observer,
  alone: boolean,
): Promise<RecordedAnswer> {
  const target = findTarget(history, at, loaded);
  const { replay, step, event } = target;
  const position = step?.recorded.request.index ?? event?.event.position ?? 0;
  const earlier = replay.steps.filter(({ recorded }) =>
    step ? recorded.index < step.recorded.index : recorded.request.index < position,
  );
  const events = event
    ? replay.events.slice(0, replay.events.indexOf(event))
    : replay.events.filter((each) => each.event.position <= position);
  const wants = (subject: Call | Occasion): boolean => subject === (step?.call ?? event?.occasion);
  const judged = await judgeCalls(
    observer.follow(loaded.policy, wants),
    [...(alone ? [] : earlier), ...(step ? [step] : [])],
    [...(alone ? [] : events), ...(event ? [event] : [])],
  );
  const own: Judged = {
    ...judged,
    touched: judged.touched.filter((each) => each === step),
    answers: judged.answers.filter((each) => each.event === event?.event),
  };
  const outcome = step && judged.outcomes[step.recorded.index];
  const unpriced =
    outcome?.decision.rewrite === 'unpriced' ||
    outcome?.decision.decision === 'undetermined' ||
    outcome?.decision.reason === 'invalid-rewrite';
  return {
    source: formatSource((step?.recorded ?? (event as EventStep).event).source),
    ...(outcome ? callAnswer(step.call, outcome) : eventAnswer(event as EventStep, own)),
    bill: await billOf(history, target, loaded, own, unpriced),
    health: judged.health,
  };
}

function findTarget(history: History, at: RecordedPlace['at'], { policy }: LoadedPolicy): Target {
  const sessions = history.sessions.map((stored) => ({ stored, replay: stored.collected as Replay }));
  const fits = ({ id, origin }: Partial<Call>): boolean =>
    'id' in at ? id === at.id : origin?.path === at.file.path && [origin.line, origin.resultLine].includes(at.line);
  for (const session of sessions) {
    const step = session.replay.steps.find(({ call }) => fits(call));
    const events = session.replay.events.filter(({ occasion }) => fits(occasion));
    // Several events may have one row, as a session's start and its first prompt do.
    const event =
      events.findLast(({ occasion }) => policy.interests?.some((each) => each.event(occasion.name))) ?? events.at(-1);
    if (step || event) return { ...session, step, event: step ? undefined : event };
  }
  if ('id' in at) throw new UsageError(`${at.id} is not the id of a tool call.`);
  const lines = sessions.flatMap(({ replay }) =>
    replay.steps.flatMap(({ call: { origin } }) => (origin?.path === at.file.path ? origin.line : [])),
  );
  const [nearest] = lines.sort((a, b) => Math.abs(a - at.line) - Math.abs(b - at.line));
  throw new UsageError(
    `${at.file.name}:${at.line} is no tool call, result or prompt.${nearest ? ` The nearest call is at line ${nearest}.` : ''}`,
  );
}

function callAnswer(
  { tool }: Call,
  { decision, replacement, context, blocked, steered, leak, needless }: Outcome,
): Answered {
  const passed =
    decision.decision === 'allow' ? (replacement?.reason ?? (steered > 0 ? 'steered' : undefined)) : undefined;
  return {
    on: tool,
    decision: decision.decision,
    reason: passed ?? (blocked === undefined ? decision.reason : 'hook-blocked'),
    why: decision.why,
    told: decision.message,
    context: [decision.context, context].filter(Boolean).join('\n') || undefined,
    shown: replacement && (replacement.kind === 'text' ? replacement.text : ''),
    updatedInput: decision.updatedInput,
    leak,
    needless,
  };
}

function eventAnswer({ occasion }: EventStep, { answers: [answer] }: Judged): Answered {
  const { blocked, context } = answer ?? {};
  const [decision, reason] = blocked === undefined ? ['allow', 'hook-allowed'] : ['block', 'hook-blocked'];
  return { on: occasion.name, decision, reason, told: blocked, context };
}

/** The usual comparison, for a policy that acts on nothing else in the session. */
async function billOf(
  history: History,
  { stored, replay, step }: Target,
  loaded: LoadedPolicy,
  own: Judged,
  unpriced: boolean,
): Promise<CallBill> {
  const summary = step && describeCall(stored.view, step.recorded.index);
  const result = summary && { tokens: summary.tokens, turns: summary.turns, costUsd: summary.costUsd };
  if (unpriced) return { result, savingUsd: null, savingByReactionUsd: null };
  const assessment = new Assessment(history.narrowed((session) => session === stored));
  const before = await history.load(choiceOf(assessment.baselineParts.filter(settingOf)));
  // Standing text is the policy's, and not this call's.
  const after = {
    ...before,
    policy: { ...loaded.policy, overheadTokens: 0 },
    outcomesKey: 'explained',
    usersOwn: true,
  };
  stored.known.usersOutcomes = { explained: recordOutcomes(replay, { ...after, ...own }) };
  const comparison = new Comparison(assessment, before, after);
  return {
    result,
    savingUsd: comparison.savingUsd,
    savingByReactionUsd: byReaction((reaction) => comparison.savingUnder(reaction)),
  };
}
