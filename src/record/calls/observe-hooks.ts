import { asText } from '../../base/fields.ts';
import { haikuShunt } from '../../policies/haiku-shunt.ts';
import { exceeds, isWorker } from '../../policy-contract/policy.ts';
import { bytesBeforeCleaning, isOurs, sizeInDenial } from '../../session/marker.ts';
import { AGENT_TOOLS, type Request, type Session, type ToolCall } from '../../session/session.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Step } from './step.ts';

/** What the model really did after a denied read. `other` is moving on; `none` is a session that ended there. */
export type ObservedReaction = 'targeted' | 'window' | 'delegate' | 'page' | 'other' | 'none';

/** A call that a hook installed at the time denied or changed, or that got past the plugin we export. */
export interface ObservedCall {
  call: number;
  turn: number;
  what: 'denied' | 'changed' | 'leak';
  ours: boolean;
  reaction?: ObservedReaction;
  /** Later requests that dealt with the denied file. */
  turnsSpent?: number;
  bytesBefore?: number;
  bytesAfter?: number;
}

interface Observable {
  session: Session;
  workspace: Workspace;
  steps: Step[];
}

// The model has moved on after this many requests that leave the file alone.
const PATIENCE_REQUESTS = 3;
const MAX_FOLLOWED_REQUESTS = 100;
const PAGED_SHARE = 0.8;
const DEFAULT_LIMITS = {
  minLines: haikuShunt.options.minLines.default,
  minBytes: haikuShunt.options.minBytes.default,
  maxBytes: haikuShunt.options.maxBytes.default,
};

export function observeHooks(replay: Observable, leakLines: number): ObservedCall[] {
  const { session, steps, workspace } = replay;
  const observed: ObservedCall[] = [];
  let next: Map<Request, Request> | undefined;
  let minLines: number | undefined;
  for (const step of steps) {
    const { result, index, request } = step.recorded;
    if (!result?.hook) continue;
    const call = { call: index, turn: request.index, what: result.hook, ours: isOurs(result) };
    if (result.hook === 'changed') {
      observed.push({
        ...call,
        bytesBefore: bytesBeforeCleaning(result.text) ?? result.bytes,
        bytesAfter: result.bytes,
      });
      continue;
    }
    const [path] = workspace
      .pathsRead(step.recorded)
      .sort((a, b) => Number(result.text.includes(b)) - Number(result.text.includes(a)));
    next ??= successors(session.requests);
    observed.push({ ...call, ...(path !== undefined && classify(step, path, next, replay)) });
    if (call.ours) minLines = sizeInDenial(result.text)?.minLines ?? minLines;
  }

  // Only a denial tells the threshold that the plugin ran with. Without one, --leak-lines stands in.
  const limits = { ...DEFAULT_LIMITS, minLines: minLines ?? leakLines };
  for (const { call, printed, recorded } of session.withShunt.size > 0 ? steps : []) {
    if (!printed || !session.withShunt.has(call.sessionId) || isWorker(call.agentType) || recorded.result?.hook)
      continue;
    if (exceeds(limits, printed.minLines, printed.minBytes, printed.whole))
      observed.push({ call: recorded.index, turn: recorded.request.index, what: 'leak', ours: true });
  }
  return observed;
}

function successors(requests: Request[]): Map<Request, Request> {
  const next = new Map<Request, Request>();
  for (const request of requests)
    if (request.previous && !next.has(request.previous)) next.set(request.previous, request);
  return next;
}

function classify(
  denied: Step,
  path: string,
  next: Map<Request, Request>,
  replay: Observable,
): Pick<ObservedCall, 'reaction' | 'turnsSpent'> {
  const name = path.slice(path.lastIndexOf('/') + 1);
  const mentions = ({ input }: ToolCall): boolean =>
    Object.values(input).some((value) => asText(value)?.includes(name));
  const file = denied.files.stat(path);
  const fileLines = file === 'missing' || file.maxLines === Infinity ? undefined : file.minLines;
  let request = next.get(denied.recorded.request);
  if (!request) return { reaction: 'none' };

  let [searched, windows, linesRead] = [false, 0, 0];
  const spent = new Set<Request>();
  for (let idle = 0, count = 0; request && idle < PATIENCE_REQUESTS && count < MAX_FOLLOWED_REQUESTS; count++) {
    if (request.added.promptBytes > 0) break;
    idle++;
    for (const call of request.calls) {
      const reads = replay.workspace.pathsRead(call).includes(path);
      if (!reads && !mentions(call)) continue;
      idle = 0;
      spent.add(request);
      if ((AGENT_TOOLS.includes(call.tool) || call.tool === 'Skill') && windows === 0)
        return { reaction: 'delegate', turnsSpent: spent.size };
      const lines = reads ? (replay.steps[call.index]?.printed?.minLines ?? 0) : 0;
      if (lines > 0) windows++;
      linesRead += lines;
      searched ||=
        windows === 0 && !reads && (call.tool === 'Grep' || /\b(grep|rg|ag)\b/.test(asText(call.input.command) ?? ''));
    }
    request = next.get(request);
  }
  const paged =
    fileLines === undefined ? windows > 1 && linesRead > DEFAULT_LIMITS.minLines : linesRead >= fileLines * PAGED_SHARE;
  const reaction = windows > 0 && paged ? 'page' : searched ? 'targeted' : windows > 0 ? 'window' : 'other';
  return { reaction, turnsSpent: spent.size };
}
