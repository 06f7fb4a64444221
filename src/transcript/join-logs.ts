import { compareText, pushTo } from '../base/lists.ts';
import { isOurs } from '../session/marker.ts';
import type { LimitMessage, Quote, Request, Session, ToolCall } from '../session/session.ts';
import type { Draft, FileLog, Title } from './file-log.ts';
import { findRuns } from './find-runs.ts';
import { nameResponses } from './name-responses.ts';
import { joinEvents } from './read-events.ts';
import { hasPlaceholderOutput } from './read-response.ts';
import { readResult } from './read-result.ts';
import { linkSubagents } from './read-subagents.ts';
import { mergeUsage } from './read-usage.ts';

/** Joins files into one tree in which each response and each call appears once. */
export function joinLogs(logs: FileLog[], keepText: boolean): Session {
  nameResponses(logs);
  const drafts = keepBestCopies(logs);
  const requests = linkInOrder(drafts);
  const calls = joinCalls(requests, logs, keepText);

  linkSubagents(requests, calls, logs);
  for (const { request, finished } of drafts.values()) {
    request.placeholderOutput = hasPlaceholderOutput(request, finished);
    request.clearedCalls &&= request.clearedCalls.flatMap(
      (copy) => drafts.get(copy.request.id)?.request.calls.find(({ id }) => id === copy.id) ?? [],
    );
  }

  // A session's main file knows its project best; a subagent may have started in another folder.
  const hasMain = (log: FileLog): number =>
    Number([...log.drafts.values()].some((draft) => !draft.request.thread.agentId));
  const mainLast = logs.length > 1 ? logs.toSorted((a, b) => hasMain(a) - hasMain(b)) : logs;
  const withShunt = joinSets(logs.map((log) => log.withShunt));
  for (const { result, request } of calls) {
    if (result?.hook === 'denied' && isOurs(result)) withShunt.add(request.thread.sessionId);
  }
  return {
    requests,
    calls,
    runs: findRuns(logs, requests),
    projects: joinMaps(mainLast.map((log) => log.projects)),
    endedInError: joinSets(logs.map((log) => log.endedInError)),
    cutOff: cutOffIn(logs),
    clearedMs: joinMaps(logs.map((log) => log.clearedMs)),
    withShunt,
    titles: joinTitles(logs),
    limitMessages: joinLimitMessages(logs),
    pullRequests: logs.flatMap((log) => log.pullRequests).sort((a, b) => (a.timeMs ?? 0) - (b.timeMs ?? 0)),
    events: keepText ? joinEvents(logs, drafts) : undefined,
  };
}

/** A run's stream and its transcript may both be read. Either can show that it finished. */
function cutOffIn(logs: FileLog[]): Set<string> {
  const ends = logs.flatMap((log) => [...log.owesAnswer]);
  const cutOff = new Set(ends.map(([sessionId]) => sessionId));
  for (const [sessionId, owes] of ends) if (!owes) cutOff.delete(sessionId);
  return cutOff;
}

function joinTitles(logs: FileLog[]): Map<string, Quote> {
  const titles = new Map<string, Title>();
  for (const [sessionId, title] of logs.flatMap((log) => [...log.titles])) {
    if (title.rank > (titles.get(sessionId)?.rank ?? -1)) titles.set(sessionId, title);
  }
  return titles;
}

/** A fork copies the messages too. */
function joinLimitMessages(logs: FileLog[]): LimitMessage[] {
  const all = logs.flatMap((log) => log.limitMessages).toReversed();
  const distinct = new Map(all.map((quote) => [`${quote.timeMs ?? quote.sessionId} ${quote.text}`, quote]));
  return [...distinct.values()].sort((a, b) => (a.timeMs ?? 0) - (b.timeMs ?? 0));
}

function joinMaps<Value>(maps: Map<string, Value>[]): Map<string, Value> {
  return maps.length === 1 && maps[0] ? maps[0] : new Map(maps.flatMap((map) => [...map]));
}

function joinSets<Item>(sets: Set<Item>[]): Set<Item> {
  return sets.length === 1 && sets[0] ? sets[0] : new Set(sets.flatMap((set) => [...set]));
}

function keepBestCopies(logs: FileLog[]): Map<string, Draft> {
  if (logs.length === 1 && logs[0]) return logs[0].drafts;
  const copies = new Map<string, Draft[]>();
  for (const log of logs) for (const [id, draft] of log.drafts) pushTo(copies, id, draft);

  let byOwner: ((a: string, b: string) => number) | undefined;
  const compareOwners = (a: string, b: string): number => {
    if (a === b) return 0;
    byOwner ??= ownerOrder(copies);
    return byOwner(a, b);
  };

  const best = new Map<string, Draft>();
  for (const [id, list] of copies) {
    if (list.length > 1) {
      const [kept, ...others] = list.sort(
        (a, b) => a.rank - b.rank || compareOwners(a.request.thread.sessionId, b.request.thread.sessionId),
      ) as [Draft, ...Draft[]];
      for (const other of others) absorb(kept, other);
      best.set(id, kept);
    } else best.set(id, list[0] as Draft);
  }
  return best;
}

/** Shared requests go to the session whose own first request is earliest. One with none of its own is the original. */
function ownerOrder(copies: Map<string, Draft[]>): (a: string, b: string) => number {
  const firstOwnMs = new Map<string, number>();
  const held = new Map<string, number>();
  for (const list of copies.values()) {
    const sessionIds = new Set(list.map((draft) => draft.request.thread.sessionId));
    for (const sessionId of sessionIds) {
      held.set(sessionId, (held.get(sessionId) ?? 0) + 1);
      const clockMs = Math.max(...list.map((draft) => draft.clockMs));
      if (sessionIds.size === 1) firstOwnMs.set(sessionId, Math.min(firstOwnMs.get(sessionId) ?? Infinity, clockMs));
    }
  }
  return (a, b) =>
    (firstOwnMs.get(a) ?? -1) - (firstOwnMs.get(b) ?? -1) ||
    (held.get(a) ?? 0) - (held.get(b) ?? 0) ||
    compareText(a, b);
}

function absorb(kept: Draft, other: Draft): void {
  const { request } = kept;
  mergeUsage(kept, other.request.usage, other.trust);
  kept.finished ||= other.finished;
  request.timeMs ??= other.request.timeMs;
  request.startMs ??= other.request.startMs;
  request.missReason ??= other.request.missReason;
  request.standing ??= other.request.standing;
  if (request.compaction && other.request.compaction?.billed) request.compaction.billed = true;
  request.fast ||= other.request.fast;
  request.usRegion ||= other.request.usRegion;
  request.damagedUsage &&= other.request.damagedUsage;
  request.thought ||= other.request.thought;
  request.outputBytes = Math.max(request.outputBytes, other.request.outputBytes);
  if (other.request.extras.length > request.extras.length) request.extras = other.request.extras;
  const unmatched = new Map<string, ToolCall[]>();
  for (const call of request.calls) pushTo(unmatched, call.id, call);
  for (const call of other.request.calls) {
    const same = unmatched.get(call.id)?.shift();
    if (same) same.result ??= call.result;
    else request.calls.push({ ...call, request });
  }
}

/** Orders requests by time, each after the one it continues from. */
function linkInOrder(drafts: Map<string, Draft>): Request[] {
  const requests: Request[] = [];
  const place = ({ request }: Draft, previous: Request | undefined): void => {
    if (previous && previous.index >= 0) request.previous = previous;
    request.index = requests.push(request) - 1;
  };
  const previousOf = ({ previousId }: Draft): Draft | undefined => drafts.get(previousId ?? '');
  for (const last of [...drafts.values()].sort((a, b) => a.clockMs - b.clockMs)) {
    if (last.request.index >= 0) continue;
    const previous = previousOf(last)?.request;
    if (!previous || previous.index >= 0) {
      place(last, previous);
      continue;
    }
    // It is dated before what it continues from. Copies from several files can even form a cycle.
    const waiting = new Set<Draft>();
    let draft: Draft | undefined = last;
    for (; draft && draft.request.index < 0 && !waiting.has(draft); draft = previousOf(draft)) waiting.add(draft);
    for (const each of [...waiting].reverse()) place(each, previousOf(each)?.request);
  }
  return requests;
}

function joinCalls(requests: Request[], logs: FileLog[], keepText: boolean): ToolCall[] {
  const strays = joinMaps(logs.map((log) => log.strayResults));
  const hooked = joinSets(logs.map((log) => log.hookedCalls));
  const calls: ToolCall[] = [];
  for (const request of requests) {
    for (const call of request.calls) {
      call.index = calls.push(call) - 1;
      const stray = call.result ? undefined : strays.get(call.id);
      if (stray && strays.delete(call.id)) call.result = readResult(call, stray, keepText);
    }
  }
  for (const { result } of hooked) if (result) result.hook ??= 'changed';
  return calls;
}
