import { hash } from '../../base/hash.ts';
import { Interner } from '../../base/interner.ts';
import { lostLines } from '../../policy-contract/loses-lines.ts';
import { countLostErrorLines, errorLines } from '../../policy-contract/output-lines.ts';
import type { Decision, HookHealth } from '../../policy-contract/policy.ts';
import { formatSource } from '../../session/session.ts';
import type { Change } from '../../simulator/change.ts';
import type { PolicyReplay, Replay } from '../replay-session.ts';
import { isReplaced, type LeakShape, type Outcome } from './judge-calls.ts';
import { sizeChanges } from './size-changes.ts';
import type { Step } from './step.ts';

/** What a policy did to a call that it did not simply allow. Whatever does not apply is left out. */
export interface CallOutcome {
  call: number;
  turn: number;
  decision: Decision['decision'];
  leak?: LeakShape;
  possibleLeak?: LeakShape;
  needless?: true;
  /** A hash of what the model would have got in place of the result. */
  replacement?: number;
  estimated?: true;
  summarised?: true;
  unpricedRewrite?: true;
  /** A hash of the rewritten input, and of the text that it added beside the result. */
  said?: number;
  addedContext?: true;
  blockedAfter?: true;
  otherTool?: true;
  alreadyHooked?: true;
  sizeMeasured?: true;
  hiddenErrorLines?: number;
  summarisedErrorLines?: number;
  /** Hashes of the files that it denied, and whether the session went on to edit each. */
  deniedFiles?: [file: number, edited: boolean][];
}

/** Something that a user's own hook stopped or dropped, in its own words. These are never cached. */
export interface HookRemark {
  kind: 'denied' | 'blocked' | 'lost';
  /** The tool, or the session event. */
  on: string;
  turn: number;
  call: number | null;
  source: string;
  /** Its reason, or the first lines that it lost. */
  texts: string[];
  count: number;
}

/** What one policy made of one session, as plain data. */
export interface Outcomes {
  /** Each call's reason, as a place in `reasons`. */
  reasons: string[];
  reasonByCall: number[];
  touched: CallOutcome[];
  changes: Change[];
  /** The changes if every output whose command it rewrote had vanished. Null when it rewrote none. */
  bounds: Change[] | null;
  events: { turn: number; addedContext: boolean; blocked: boolean }[];
  remarks: HookRemark[];
  health: HookHealth | null;
  /** Where its first failure was. */
  failedAt: string | null;
}

const LOST_LINES_KEPT = 3;
const MAX_REMARK_CHARS = 2000;

export function recordOutcomes(replay: Replay, run: PolicyReplay): Outcomes {
  const { steps, plan, sizes, workspace, session } = replay;
  const sizing = { policy: run.policy, plan, session, sizes, workspace };
  const reasons = new Interner<string>();
  const reasonByCall = run.outcomes.map(({ decision, replacement, steered }) => {
    const reason =
      decision.decision === 'allow'
        ? (replacement?.reason ?? (steered > 0 ? 'steered' : decision.reason))
        : decision.reason;
    return reasons.place(reason, () => reason);
  });
  const outcomeAt = ({ recorded }: Step): Outcome => run.outcomes[recorded.index] as Outcome;
  const touched = run.touched.map((step) => recordOutcome(step, outcomeAt(step), replay));
  const turnOf = ({ event }: PolicyReplay['answers'][number]): number =>
    event.next?.index ?? Math.min(event.position, session.requests.length - 1);
  const eventRemarks = run.answers.flatMap((answer): HookRemark | [] => {
    const { blocked, event } = answer;
    if (blocked === undefined) return [];
    return {
      kind: 'blocked',
      on: event.name,
      turn: turnOf(answer),
      call: null,
      source: formatSource(event.source),
      texts: [blocked],
      count: 1,
    };
  });
  const failure = run.health?.examples.find(({ problem }) => problem !== 'rejected');
  const failedAt =
    failure && (steps.find(({ call }) => call.id === failure.toolUseId)?.recorded ?? session.requests[0]);
  return {
    reasons: reasons.values,
    reasonByCall,
    touched,
    changes: sizeChanges(steps, run, sizing),
    bounds: touched.some(({ unpricedRewrite }) => unpricedRewrite) ? sizeChanges(steps, run, sizing, true) : null,
    events: run.answers.map((answer) => ({
      turn: turnOf(answer),
      addedContext: Boolean(answer.context),
      blocked: answer.blocked !== undefined,
    })),
    remarks: run.usersOwn ? [...run.touched.flatMap((step) => remarksOn(step, outcomeAt(step))), ...eventRemarks] : [],
    health: run.health ?? null,
    failedAt: failedAt ? formatSource(failedAt.source) : null,
  };
}

/** Two policies both let a call run, and the model gets something else from each: another output, command or added text. */
export function outputDiffers(a: CallOutcome | undefined, b: CallOutcome | undefined): boolean {
  const ran = a?.decision !== 'deny' && b?.decision !== 'deny';
  return ran && (a?.replacement !== b?.replacement || a?.said !== b?.said);
}

function recordOutcome({ recorded, output }: Step, outcome: Outcome, { workspace, sizes }: Replay): CallOutcome {
  const { decision, replacement, leak, possibleLeak } = outcome;
  const record: CallOutcome = {
    call: recorded.index,
    turn: recorded.request.index,
    decision: decision.decision,
    leak,
    possibleLeak,
  };
  if (outcome.needless) record.needless = true;
  if (decision.context || outcome.context) record.addedContext = true;
  if (outcome.blocked !== undefined) record.blockedAfter = true;
  if (record.addedContext || decision.rewrite === 'unpriced')
    record.said = hash(JSON.stringify([decision.rewritten, decision.context, outcome.context]));
  if (sizes.results[recorded.index]?.method === 'measured') record.sizeMeasured = true;
  if (decision.decision === 'deny') {
    if (recorded.tool !== 'Read' && recorded.tool !== 'Bash') record.otherTool = true;
    if (recorded.result?.hook) record.alreadyHooked = true;
    record.deniedFiles = workspace
      .pathsDenied(recorded, decision.path)
      .map((file) => [hash(file), workspace.isEditedAfter(recorded, file)]);
  } else if (decision.rewrite === 'unpriced') record.unpricedRewrite = true;
  else if (isReplaced(outcome)) {
    const shown =
      replacement?.kind === 'text' ? [replacement.text, replacement.summary?.assumedTokens] : replacement?.kind;
    record.replacement = hash(JSON.stringify([shown, decision.rewrite, outcome.steered]));
  }

  if (replacement?.kind !== 'text' || !output) return record;
  if (replacement.estimated) record.estimated = true;
  if (replacement.summary) record.summarised = true;
  if (replacement.summary?.startsClient) record.summarisedErrorLines = errorLines(output.text).size;
  else if (replacement.lossy) record.hiddenErrorLines = countLostErrorLines(output.text, replacement.text);
  return record;
}

function remarksOn({ recorded, output }: Step, { decision, blocked, replacement }: Outcome): HookRemark[] {
  const remark = (kind: HookRemark['kind'], texts: string[], count = 1): HookRemark[] => [
    {
      kind,
      on: recorded.tool,
      turn: recorded.request.index,
      call: recorded.index,
      source: formatSource(recorded.source),
      texts: texts.map((text) => text.slice(0, MAX_REMARK_CHARS)),
      count,
    },
  ];
  if (decision.decision === 'deny') return remark('denied', [decision.why ?? decision.message ?? decision.reason]);
  if (blocked !== undefined) return remark('blocked', [blocked]);
  const lossy = replacement?.kind === 'text' && replacement.lossy && !replacement.summary;
  const lost =
    lossy && output
      ? lostLines(
          recorded.result?.view?.kind === 'text' ? (recorded.result.view.content ?? '') : output.text,
          replacement.text,
        )
      : [];
  return lost.length > 0 ? remark('lost', lost.slice(0, LOST_LINES_KEPT), lost.length) : [];
}
