import { breathe } from '../../base/breathe.ts';
import {
  type Afterwards,
  type Decision,
  type EventAnswer,
  exceeds,
  type HookHealth,
  isWorker,
  NOT_MATCHED,
  type Policy,
  type Thresholds,
} from '../../policy-contract/policy.ts';
import { shapeOutput } from '../../policy-contract/shape-output.ts';
import type { PrintedFiles } from '../../workspace/printed-files.ts';
import { replayHost } from './replay-host.ts';
import type { EventStep, Step } from './step.ts';

export type LeakShape = PrintedFiles['shape'] | 'deny-cap';

/** What one policy made of one call. */
export interface Outcome extends Afterwards {
  decision: Decision;
  /** For this share of such calls the model would have asked for less in the first place. */
  steered: number;
  leak: LeakShape | undefined;
  /** Other commands share the output, and the files' part of it is unknown. */
  possibleLeak: LeakShape | undefined;
  needless: boolean;
}

export interface Judged {
  /** By call index. */
  outcomes: Outcome[];
  /** The few steps that the policy acted on, let leak or could not decide. */
  touched: Step[];
  /** The session events at which it added text or blocked. */
  answers: (EventStep & EventAnswer)[];
  health: HookHealth | undefined;
  /** How many it got through before it was late. */
  done: { steps: number; events: number };
}

const IGNORED = outcomeOf(NOT_MATCHED, undefined, 0);
const STEPS_BETWEEN_PAUSES = 256;

/** Takes a session's calls and events through a policy, in order. They may be a sample. */
export async function judgeCalls(
  policy: Policy,
  steps: Step[],
  events: EventStep[],
  onCall?: () => void,
  isLate?: () => boolean,
): Promise<Judged> {
  const run = policy.start(replayHost());
  const unwrapped = policy.wrapsRewrites ? { ...run, wrap: undefined } : run;
  const judged: Judged = { outcomes: [], touched: [], answers: [], health: undefined, done: { steps: 0, events: 0 } };
  const due = run.event ? events.toReversed() : [];
  const fireUpTo = async (position: number): Promise<void> => {
    for (let next = due.at(-1); next && next.event.position <= position && !isLate?.(); next = due.at(-1)) {
      due.pop();
      judged.done.events++;
      const answer = await run.event?.(next.occasion);
      if (answer?.context || answer?.blocked !== undefined) judged.answers.push({ ...next, ...answer });
    }
  };
  try {
    for (const step of steps) {
      const { call, recorded, output } = step;
      if (due.length > 0) await fireUpTo(recorded.request.index);
      if (isLate?.()) break;
      if (++judged.done.steps % STEPS_BETWEEN_PAUSES === 0) await breathe();
      // Built-ins answer at once, and awaiting every answer would cost more than they do.
      let decision = run.before?.(call, step.files) ?? NOT_MATCHED;
      if (decision instanceof Promise) decision = await decision;
      const wrapped = policy.wrapsRewrites === true && decision.rewrite === 'unpriced' && output?.raw !== undefined;
      if (wrapped || narrowsNothing(decision, step)) decision = { ...decision, rewrite: undefined };

      const asRecorded = output && recorded.result?.hook === undefined ? output : undefined;
      const runs = asRecorded && decision.decision !== 'deny' && decision.rewrite === undefined;
      let after = runs ? shapeOutput(wrapped ? run : unwrapped, policy, call, asRecorded, step.filesAfter) : undefined;
      if (after instanceof Promise) after = await after;
      const steered = asRecorded ? (run.steer?.(call, asRecorded) ?? 0) : 0;
      onCall?.();

      const ignored = decision === NOT_MATCHED && !after && !steered && !policy.thresholds;
      const outcome = ignored ? IGNORED : outcomeOf(decision, after, steered);
      if (policy.thresholds) judgeSize(outcome, step, policy.thresholds);
      judged.outcomes[recorded.index] = outcome;
      if (!ignored && !isUntouched(outcome)) judged.touched.push(step);
    }
    await fireUpTo(Infinity);
  } finally {
    judged.health = run.end?.();
  }
  return judged;
}

function outcomeOf(decision: Decision, after: Afterwards | undefined, steered: number): Outcome {
  const { replacement, context, blocked } = after ?? {};
  return {
    decision,
    replacement,
    context,
    blocked,
    steered,
    leak: undefined,
    possibleLeak: undefined,
    needless: false,
  };
}

/** A narrower window changes nothing when all that the Read printed still fits in it. */
function narrowsNothing({ rewrite }: Decision, { recorded }: Step): boolean {
  if (typeof rewrite !== 'object') return false;
  const view = recorded.result?.view;
  return (
    view?.kind === 'text' &&
    rewrite.offset <= view.startLine &&
    rewrite.offset + rewrite.limit >= view.startLine + view.lines
  );
}

function judgeSize(outcome: Outcome, { call, printed, output, recorded }: Step, thresholds: Thresholds): void {
  if (!printed || !output) return;
  const { decision, reason, rewrite } = outcome.decision;
  const mayBeOver = exceeds(thresholds, printed.maxLines, printed.maxBytes, printed.whole);
  // A rewritten call, or one that the client refused as too large, did not print what it asked for.
  const printedAsAsked = recorded.result?.hook === undefined && recorded.result?.view?.kind !== 'too-large';
  if (decision === 'deny') outcome.needless = !mayBeOver && printedAsAsked;
  if (decision !== 'allow' || !mayBeOver || isWorker(call.agentType) || rewrite === 'unpriced') return;
  if (rewrite && rewrite.limit <= thresholds.minLines) return;
  const shape = reason === 'deny-cap' ? 'deny-cap' : printed.shape;
  if (exceeds(thresholds, printed.minLines, printed.minBytes, printed.whole)) outcome.leak = shape;
  else outcome.possibleLeak = shape;
}

export function isReplaced({ replacement, decision, steered }: Outcome): boolean {
  return (
    replacement !== undefined || typeof decision.rewrite === 'object' || (steered > 0 && decision.decision !== 'deny')
  );
}

/** The usual case: the policy let the call be, and was right to. */
function isUntouched(outcome: Outcome): boolean {
  const { decision, context, blocked, leak, possibleLeak } = outcome;
  return (
    decision.decision === 'allow' &&
    !(decision.rewrite || decision.context || isReplaced(outcome) || context || blocked || leak || possibleLeak)
  );
}
