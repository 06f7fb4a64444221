import { hash } from '../base/hash.ts';
import type { Warning } from '../base/warnings.ts';
import { extraChargesOf } from '../pricing/bill.ts';
import { findHoles, isUnmeasured } from '../pricing/holes.ts';
import type { Prices } from '../pricing/prices.ts';
import type { Place, Session } from '../session/session.ts';
import { programOf } from '../shell/main-program.ts';
import { promptsOf } from '../simulator/build-trace.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { findRereads } from './calls/find-rereads.ts';
import { observeHooks } from './calls/observe-hooks.ts';
import type { Step } from './calls/step.ts';
import { findFacts } from './find-facts.ts';
import type { Replay, Traced } from './replay-session.ts';
import type { CallRecord, Details, Head, QuoteRecord, SessionHead, SessionRecord } from './session-record.ts';

/** Takes from a replay all that any command will ask of it, and leaves the text. */
export function recordSession(replay: Traced | Replay, prices: Prices, warnings: Warning[]): SessionRecord {
  const { session, trace, plan } = replay;
  const details: Details = {
    requests: session.requests.map((request) => ({
      source: request.source,
      branch: request.branch,
      placeholderOutput: request.placeholderOutput || undefined,
      damagedUsage: request.damagedUsage || undefined,
      unmeasured: isUnmeasured(request, prices) || undefined,
      thought: request.thought || undefined,
      skill: request.skill,
      effort: request.effort,
    })),
    runs: session.runs.map(({ sessionId, source, timeMs, requests, reportedUsd, dollarsOnly, compacted, failed }) => ({
      sessionId,
      source,
      timeMs: timeMs ?? null,
      turns: requests.map(({ index }) => index),
      reportedUsd: reportedUsd ?? null,
      dollarsOnly,
      compacted,
      failed,
    })),
    extraCharges: extraChargesOf(session, prices),
    calls: recordCalls(replay),
    holes: findHoles(session, prices),
    observed: 'steps' in replay ? observeHooks(replay, plan.assumptions.leakLines) : [],
    titles: [...(session.titles?.values() ?? [])].map(placeOf),
    prompts: promptsOf(session.requests).values.map(placeOf),
    limitMessages: (session.limitMessages ?? []).map((each) => ({
      ...placeOf(each),
      blockEndMs: each.blockEndMs ?? null,
    })),
    pullRequests: (session.pullRequests ?? []).map((each) => ({ ...each, ...placeOf(each) })),
  };
  return { head: headOf(replay, details, warnings), trace, details };
}

function headOf({ session, trace }: Traced, details: Details, warnings: Warning[]): Head {
  const { requests, runs } = session;
  let [firstMs, lastMs, undated] = [Infinity, -Infinity, false];
  for (const { timeMs } of [...requests, ...runs]) {
    undated ||= timeMs === undefined;
    firstMs = Math.min(firstMs, timeMs ?? Infinity);
    lastMs = Math.max(lastMs, timeMs ?? -Infinity);
  }
  const finite = (timeMs: number): number | null => (Number.isFinite(timeMs) ? timeMs : null);
  return {
    sessions: sessionHeads(session),
    withShunt: [...session.withShunt],
    firstMs: finite(firstMs),
    lastMs: finite(lastMs),
    undated,
    inheritsSinceMs: finite(runs.reduce((least, run) => Math.min(least, run.inheritsSinceMs ?? Infinity), Infinity)),
    models: [...new Set([...trace.tariffs, ...details.extraCharges].map(({ model }) => model))],
    facts: findFacts(trace, details.calls),
    warnings,
  };
}

function sessionHeads({ requests, runs, projects, endedInError, cutOff, clearedMs }: Session): SessionHead[] {
  const heads = new Map<string, SessionHead>();
  const headFor = (sessionId: string): SessionHead => {
    const head = heads.get(sessionId) ?? {
      sessionId,
      project: projects.get(sessionId) ?? '',
      endedInError: endedInError.has(sessionId),
      cutOff: cutOff.has(sessionId) || undefined,
      clearedMs: clearedMs.get(sessionId),
    };
    heads.set(sessionId, head);
    return head;
  };
  for (const { thread, timeMs, clientVersion, firstSessionId } of requests) {
    const head = headFor(thread.sessionId);
    if (head.firstMs === undefined && firstSessionId !== thread.sessionId) head.firstSessionId = firstSessionId;
    head.firstMs ??= timeMs;
    head.lastMs = timeMs ?? head.lastMs;
    head.clientVersion = clientVersion ?? head.clientVersion;
  }
  for (const { sessionId } of runs) headFor(sessionId);
  endedInError.forEach(headFor);
  return [...heads.values()];
}

/** Whether its bill or its facts depend on what its commands read: after a hook's denial, or around a compaction. */
export function needsCommands({ withShunt, calls, requests }: Session): boolean {
  return (
    withShunt.size > 0 || calls.some(({ result }) => result?.hook) || requests.some(({ compaction }) => compaction)
  );
}

function recordCalls(replay: Traced | Replay): CallRecord[] {
  const { session, sizes } = replay;
  const calls = session.calls.map(
    ({ id, tool, source, request, result, index }): CallRecord => ({
      id,
      turn: request.index,
      tool,
      source,
      quotable: false,
      bytes: result?.bytes ?? 0,
      tokens: sizes.results[index]?.tokens ?? 0,
      sizeMethod: result ? (sizes.results[index]?.method ?? 'default') : null,
      program: null,
      files: [],
      reread: false,
      problem: null,
    }),
  );
  if (!('steps' in replay)) return calls;
  const { steps, workspace, layouts } = replay;
  const rereads = findRereads(steps, workspace, layouts);
  steps.forEach((step, index) => {
    const [call, { command, path }, program] = [calls[index] as CallRecord, step.call, programOf(step.call)];
    call.quotable = command !== undefined || path !== undefined;
    call.program = program === undefined ? null : hash(program);
    call.files = filesOf(step, workspace).map(hash);
    call.reread = rereads.has(index);
    call.problem = command?.problem ?? null;
  });
  return calls;
}

/** A command counts only when files are all that it prints. */
export function filesOf({ call, recorded }: Step, workspace: Workspace): string[] {
  if (call.path !== undefined) return [call.path];
  return !call.command?.reads.length || call.command.otherOutput ? [] : [...new Set(workspace.pathsRead(recorded))];
}

function placeOf({ sessionId, source, timeMs }: Place): QuoteRecord {
  return { sessionId, source, timeMs: timeMs ?? null };
}
