import { asFields, asText } from '../../base/fields.ts';
import { sum } from '../../base/lists.ts';
import type { NewText, Policy } from '../../policy-contract/policy.ts';
import { canonicalModel } from '../../session/model.ts';
import type { Request, Session, Thread, ToolResult } from '../../session/session.ts';
import { resolvePath } from '../../shell/paths.ts';
import { resolveCall } from '../../shell/resolve-call.ts';
import type { Change, Withheld } from '../../simulator/change.ts';
import { prefixTokens, RESULT_FRAMING_BYTES, resultWeight, type TokenSizes } from '../../simulator/token-sizes.ts';
import { bytesLeftAlone } from '../../workspace/printed-files.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Plan } from '../plan.ts';
import { isReplaced, type Judged, type Outcome } from './judge-calls.ts';
import type { Step } from './step.ts';

// A shorter result is mostly framing, so its tokens per byte say nothing about other text.
const MIN_DENSITY_BYTES = 400;

export interface Sizing {
  policy: Policy;
  plan: Plan;
  session: Session;
  sizes: TokenSizes;
  workspace: Workspace;
}

/** A result's tokens, and what a byte weighs in it and in prose. */
interface Scale {
  tokens: number;
  perByte: number;
  perProseByte: number;
}

type Effect = Pick<Change, 'affectedTokens' | 'deltaTokens'> & { withheld?: Withheld; summary?: Change['summary'] };

const NO_EFFECT: Effect = { affectedTokens: 0, deltaTokens: 0 };

/** Turns a policy's outcomes into changes in tokens. With `bounding`, all output that a rewrite may change vanishes. */
export function sizeChanges(
  steps: Step[],
  { outcomes, touched, answers }: Judged,
  sizing: Sizing,
  bounding = false,
): Change[] {
  const changes: Change[] = [];
  // Files that the client saved for a preview that is now never shown.
  const neverSaved = new Set<string>();
  const mayDropReads = touched.some(({ recorded }) => recorded.result?.shortened?.savedPath);
  for (const step of mayDropReads ? steps : touched) {
    const { result, request, index } = step.recorded;
    const outcome = outcomes[index] as Outcome;
    const { decision, replacement } = outcome;
    const contextBytes = Buffer.byteLength(decision.context ?? '') + Buffer.byteLength(outcome.context ?? '');
    const bounded = bounding && decision.rewrite === 'unpriced';
    const dropped = bounded || (neverSaved.size > 0 && readsAny(step, neverSaved));
    const acts = decision.decision === 'deny' || isReplaced(outcome) || dropped || contextBytes > 0;
    // A hook that was installed at the time has had its effect on the recorded bill already.
    if (!result || result.hook !== undefined || !acts) continue;

    const scale = scaleOf(step, result, sizing.sizes);
    const effect = bounded
      ? vanishRewritten(step, result, decision.rewritten, scale)
      : dropped
        ? vanish(scale)
        : effectOf(step, result, outcome, scale, sizing);
    // The calls that are not steered meet the other parts of the policy.
    const steered = dropped || replacement?.kind === 'vanished' ? 0 : outcome.steered;
    const rest = 1 - steered;
    const change: Change = {
      turn: request.index,
      call: index,
      resultTokens: scale.tokens,
      affectedTokens: effect.affectedTokens,
      deltaTokens: rest * (effect.deltaTokens + contextBytes * scale.perProseByte),
      withheld: effect.withheld && rest > 0 ? [{ ...effect.withheld, weight: rest }] : [],
      summary: effect.summary ?? null,
    };
    if (steered > 0) {
      const { seenTokens, withheld } = withholdFile(step, result, scale, sizing, undefined);
      change.affectedTokens = Math.max(change.affectedTokens, seenTokens);
      change.deltaTokens -= seenTokens * steered;
      change.withheld.push({ ...withheld, how: 'steered', weight: steered });
    }
    changes.push(change);

    const savedPath = result.shortened?.savedPath;
    const inlined = replacement?.kind === 'text' && !replacement.previewed && !replacement.lossy;
    if (savedPath && (decision.decision === 'deny' || inlined || dropped || replacement?.kind === 'vanished')) {
      neverSaved.add(resolvePath('/', savedPath));
    }
  }
  return [...changes, ...answers.flatMap((answer) => changesAtEvent(answer, sizing))];
}

function changesAtEvent({ event, context }: Judged['answers'][number], { sizes, session }: Sizing): Change[] {
  const { name, next, thread, position } = event;
  const ended = /Stop$/.test(name) ? lastOfThread(session.requests, position, thread) : undefined;
  return [next, ended].flatMap((request) => {
    if (!context || !request) return [];
    const deltaTokens = Buffer.byteLength(context) / sizes.bytesPerToken(request.model);
    const change = {
      turn: request.index,
      call: null,
      resultTokens: 0,
      ...NO_EFFECT,
      deltaTokens,
      withheld: [],
      summary: null,
    };
    return request === ended ? { ...change, continuesTurn: true } : change;
  });
}

function lastOfThread(requests: Request[], position: number, { agentId }: Thread): Request | undefined {
  let at = position - 1;
  while (at >= 0 && requests[at]?.thread.agentId !== agentId) at--;
  return requests[at];
}

function readsAny({ call }: Step, paths: Set<string>): boolean {
  const mentions = (asText(call.input.command) ?? '').includes('tool-results');
  const named = (mentions && call.command?.named.map((resolve) => resolve())) || [];
  const searched = typeof call.input.path === 'string' ? resolvePath(call.cwd, call.input.path) : undefined;
  return (
    paths.has(call.path ?? searched ?? '') ||
    named.some((operand) => operand.kind === 'file' && paths.has(operand.path))
  );
}

function scaleOf({ recorded }: Step, result: ToolResult, sizes: TokenSizes): Scale {
  const tokens = sizes.results[recorded.index]?.tokens ?? 0;
  const perProseByte = 1 / sizes.bytesPerToken(recorded.request.model);
  const own = result.bytes >= MIN_DENSITY_BYTES && result.attachments === 0;
  return { tokens, perProseByte, perByte: own ? tokens / resultWeight(result) : perProseByte };
}

function vanish({ tokens }: Scale): Effect {
  return { affectedTokens: tokens, deltaTokens: -tokens };
}

/** A file that the rewritten command prints just as before stays. */
function vanishRewritten({ call, files }: Step, result: ToolResult, input: unknown, scale: Scale): Effect {
  const { command } = resolveCall(call.tool, asFields(input) ?? {}, call.cwd, call.home);
  const kept = call.command && command && !result.shortened ? bytesLeftAlone(call.command, command, files) : 0;
  return vanish(kept > 0 ? { ...scale, tokens: Math.max(0, result.bytes - kept) * scale.perByte } : scale);
}

function effectOf(
  step: Step,
  result: ToolResult,
  { decision, replacement }: Outcome,
  scale: Scale,
  sizing: Sizing,
): Effect {
  if (decision.decision === 'deny') {
    const prefix = decision.bare ? '' : `PreToolUse:${step.call.tool} hook error: `;
    const messageTokens =
      (Buffer.byteLength(prefix + (decision.message ?? '')) + RESULT_FRAMING_BYTES) * scale.perProseByte;
    const { seenTokens, withheld } = withholdFile(step, result, scale, sizing, decision.path);
    // With no file to search or page through, the model either does without or goes back.
    if (!deniesForSize(step, decision.path, sizing)) withheld.how = 'lossy';
    // After an error, the recording already holds what the model did next.
    return {
      affectedTokens: seenTokens,
      deltaTokens: messageTokens - seenTokens,
      withheld: result.isError ? undefined : withheld,
    };
  }
  if (typeof decision.rewrite === 'object') return narrow(result, decision.rewrite, scale);
  if (replacement?.kind === 'vanished') return vanish(scale);
  return replacement ? replace(step, result, replacement, scale, sizing.plan) : NO_EFFECT;
}

/** A read blocker denies any file for its size. A guard may have, if the file was large. */
function deniesForSize({ call, printed }: Step, path: string | undefined, { policy, plan }: Sizing): boolean {
  if (!policy.thresholds) return (printed?.minLines ?? 0) > plan.assumptions.leakLines;
  return path !== undefined || call.tool === 'Read' || Boolean(call.command?.reads.length);
}

/** The files' share of a result: what leaves the prompt, and what the model may fetch again. */
function withholdFile(
  step: Step,
  result: ToolResult,
  scale: Scale,
  sizing: Sizing,
  path: string | undefined,
): { seenTokens: number; withheld: Withheld } {
  const { printed, output, recorded } = step;
  const raw = output?.raw;
  const known = printed && printed.minLines > 0 ? printed : undefined;
  const lines = known?.minLines ?? raw?.lines ?? result.lines;
  const rawBytes = raw?.bytes ?? result.shortened?.rawBytes ?? result.bytes;
  const bytes = raw && known ? known.minBytes : rawBytes;
  const share = rawBytes > 0 ? Math.min(1, bytes / rawBytes) : 1;
  const tokens = result.shortened ? bytes * scale.perByte : scale.tokens * share;
  const { policy, plan, workspace } = sizing;
  const paths = workspace.pathsDenied(recorded, path);
  return {
    seenTokens: scale.tokens * share,
    withheld: {
      how: 'denied',
      weight: 1,
      lines: Math.max(1, lines),
      tokens,
      fetchedTokens: tokens + (raw ? prefixTokens(lines) : 0),
      pageLines: policy.thresholds?.minLines ?? policy.pageLines ?? plan.assumptions.leakLines,
      editedLines: sum(new Set(paths), (file) => workspace.linesEditedAfter(recorded, file)),
    },
  };
}

function lossOf(lines: number, tokens: number, fetchedTokens: number): Withheld {
  return {
    how: 'lossy',
    weight: 1,
    lines: Math.max(1, lines),
    tokens,
    fetchedTokens,
    pageLines: lines,
    editedLines: 0,
  };
}

function narrow({ view }: ToolResult, window: { offset: number; limit: number }, { tokens }: Scale): Effect {
  if (view?.kind !== 'text' || view.lines === 0) return NO_EFFECT;
  const end = Math.min(view.startLine + view.lines, window.offset + window.limit);
  const kept = Math.max(0, end - Math.max(view.startLine, window.offset));
  return {
    affectedTokens: tokens,
    deltaTokens: tokens * (kept / view.lines - 1),
    withheld: lossOf(view.lines, tokens, tokens),
  };
}

function replace(step: Step, result: ToolResult, text: NewText, { tokens, perByte }: Scale, plan: Plan): Effect {
  const { summary } = text;
  const outputTokens = summary ? (plan.summaryTokens[canonicalModel(summary.model)] ?? summary.assumedTokens) : 0;
  const prefixes = step.call.tool === 'Bash' ? prefixTokens(result.lines) : 0;
  return {
    affectedTokens: tokens,
    deltaTokens: (text.bytes + RESULT_FRAMING_BYTES) * perByte + outputTokens - tokens,
    // The model cannot miss more than it was shown.
    withheld: text.lossy ? lossOf(result.lines, tokens, tokens + prefixes) : undefined,
    summary: summary && {
      model: canonicalModel(summary.model),
      inputTokens: summary.inputBytes * perByte,
      outputTokens,
      startsClient: summary.startsClient,
    },
  };
}
