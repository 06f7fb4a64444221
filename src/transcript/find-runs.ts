import { compareText, sum } from '../base/lists.ts';
import { namesNoModel } from '../session/model.ts';
import { AGENT_TOOLS, type ModelUsage, type Request, type Run } from '../session/session.ts';
import { noUsage, promptTokens, type Usage, writtenTokens } from '../session/usage.ts';
import { isBefore } from '../session/version.ts';
import type { ClientTotal, FileLog, UsageByModel } from './file-log.ts';
import { alignNames, correctEstimates, covers, difference, loggedUsage, splitWrites } from './match-totals.ts';

/** From this version on, a resumed or forked run starts from the total of the run before it. */
const ACCUMULATES_FROM = '2.1.281';

interface Claim {
  total: ClientTotal;
  log: FileLog;
  requests: Request[];
}

/** Turns the client's running totals into runs, each with the usage that its rows do not show. */
export function findRuns(logs: FileLog[], requests: Request[]): Run[] {
  if (logs.every((log) => log.totals.length === 0)) return [];
  const byId = new Map(requests.map((request) => [request.id, request]));
  const claims = claimRequests(logs, requests, byId);
  const dearestFirst = claims.toSorted((a, b) => b.total.costUsd - a.total.costUsd);
  return claims.map((claim) => toRun(claim, dearestFirst, byId));
}

/** Gives each request to the first total that covers it. A stream log's copy of a run on disk is dropped. */
function claimRequests(logs: FileLog[], requests: Request[], byId: Map<string, Request>): Claim[] {
  const all = logs.flatMap((log) => log.totals.map((total): Claim => ({ total, log, requests: [] })));
  all.sort(
    ({ total: a }, { total: b }) =>
      compareText(b.kind, a.kind) || (a.startTimeMs ?? 0) - (b.startTimeMs ?? 0) || a.costUsd - b.costUsd,
  );
  const claims = new Map<string, Claim>();
  const claimed = new Map<Request, Claim>();
  for (const claim of all) {
    const { total } = claim;
    const shown = shownBy(total, byId);
    const key = `${total.startTimeMs === undefined ? total.sessionId : total.startTimeMs} ${total.costUsd}`;
    const main = shown.filter((request) => request.thread.agentId === undefined);
    const onDisk =
      total.kind === 'result' && all[0]?.total.kind === 'state' ? findStateOf(total, main, claims, claimed) : undefined;
    const own = shown.filter((request) => !claimed.has(request));
    const twin = onDisk ?? (own.length === 0 ? claims.get(key) : undefined);
    if (twin) twin.total.failed ||= total.failed;
    else {
      claims.set(claims.has(key) ? `${key} ${claims.size}` : key, claim);
      for (const request of own) claimed.set(request, claim);
    }
  }

  // A subagent in its own file belongs to the run that its main thread was in at the time.
  const current = new Map<string, Claim | undefined>();
  for (const request of requests) {
    const { sessionId, agentId } = request.thread;
    if (agentId === undefined) current.set(sessionId, claimed.get(request));
    (claimed.get(request) ?? current.get(sessionId))?.requests.push(request);
  }
  return [...claims.values()];
}

function shownBy(total: ClientTotal, byId: Map<string, Request>): Request[] {
  const all = total.requestIds.flatMap((id) => byId.get(id) ?? []);
  // History from before the total began is in the file, but not in the total.
  const since = all.filter((request) => (request.timeMs ?? Infinity) >= (total.startTimeMs ?? 0));
  // A total that holds all of its rows' tokens and none of their times met a clock that was set back.
  return since.length === 0 && total.models && covers(total.models, loggedUsage(all)) ? all : since;
}

function findStateOf(
  result: ClientTotal,
  main: Request[],
  claims: Map<string, Claim>,
  claimed: Map<Request, Claim>,
): Claim | undefined {
  const byRequest = main.map((request) => claimed.get(request)).findLast((claim) => claim?.total.kind === 'state');
  if (byRequest || main.length > 0) return byRequest;
  return [...claims.values()].find(
    ({ total }) =>
      total.kind === 'state' && total.sessionId === result.sessionId && total.costUsd >= result.costUsd - 1e-9,
  );
}

function toRun(claim: Claim, dearestFirst: Claim[], byId: Map<string, Request>): Run {
  const { total, requests } = claim;
  const base = findBase(claim, dearestFirst, loggedUsage(requests));
  let shown = requests;
  let used = total.models && difference(total.models, base?.models);
  let reportedUsd: number | undefined = Math.max(0, total.costUsd - (base?.costUsd ?? 0));

  if (!base && total.kind === 'state') {
    // A fork whose parent was not read: its total also covers copied requests that a sibling has claimed.
    const covered = new Set([...requests, ...shownBy(total, byId)]);
    if (covered.size > requests.length) reportedUsd = undefined;
    shown = [...covered];
  } else if (!base && total.models) {
    const own = ownShareOfResult(claim);
    if (own && promptOf(own) < promptOf(total.models)) [used, reportedUsd] = [own, undefined];
  }
  const mainModel = requests.find((request) => request.thread.agentId === undefined)?.model;
  if (!used && total.mainUsage && mainModel) used = new Map([[mainModel, total.mainUsage]]);
  used &&= fitToRows(total, used, shown);
  const logged = loggedUsage(shown);
  if (total.models && used && !covers(used, logged)) reportedUsd = undefined;

  return {
    sessionId: total.sessionId,
    source: total.source,
    timeMs: total.timeMs ?? requests.at(-1)?.timeMs,
    requests,
    unlogged: used ? excess(used, logged).map((entry) => withTariff(entry, total, used)) : [],
    reportedUsd,
    dollarsOnly: requests.length === 0 && !used?.size,
    compacted: total.compacted,
    failed: total.failed,
    inheritsSinceMs: base ? undefined : total.startTimeMs,
  };
}

/** Puts a run's usage in the terms of its rows, and gives the rows what only the total knows. */
function fitToRows(total: ClientTotal, own: UsageByModel, requests: Request[]): UsageByModel {
  const { totalNames } = alignNames(own, loggedUsage(requests));
  for (const request of requests) {
    const asked = totalNames.get(request.model) ?? request.model;
    request.usRegion ||= total.regionalModels.includes(asked);
    if (namesNoModel(request.model)) request.model = asked;
  }
  const { used } = alignNames(own, loggedUsage(requests));
  splitWrites(used, total.mainUsage);
  correctEstimates(requests, used);
  return used;
}

/** With no row to go by, a result's own usage says how its main model was served. That model used the most. */
function withTariff(entry: ModelUsage, total: ClientTotal, used: UsageByModel): Run['unlogged'][number] {
  const size = promptTokens(entry.usage);
  const isMain = total.requestIds.length === 0 && [...used.values()].every((usage) => promptTokens(usage) <= size);
  const usRegion = total.regionalModels.includes(entry.model) || (isMain && total.usRegion);
  return { ...entry, fast: isMain && total.fast, usRegion };
}

/** The total that this run started from, if it was read. */
function findBase({ total, log }: Claim, dearestFirst: Claim[], logged: UsageByModel): ClientTotal | undefined {
  const { models } = total;
  if (!models) return undefined;
  return dearestFirst.find(({ total: other, log: otherLog }) => {
    if (other === total || other.costUsd > total.costUsd || other.costUsd === 0 || !other.models) return false;
    const sameFile = otherLog === log;
    if ((sameFile && other.source.line > total.source.line) || !covers(models, other.models)) return false;
    const related = sameFile || other.sessionId === total.sessionId;
    const leavesEnough = covers(alignNames(difference(models, other.models), logged).used, logged);
    if (total.kind === 'result') return related && leavesEnough && (sameFile || other.costUsd < total.costUsd);
    const forkedFrom = other.tipId !== undefined && log.drafts.has(other.tipId) && leavesEnough;
    return other.startTimeMs === total.startTimeMs && (related || forkedFrom);
  })?.total;
}

/** A resumed run's result includes earlier runs. This is its own part, where the event shows it. */
function ownShareOfResult({ total, requests }: Claim): UsageByModel | undefined {
  if (total.sinceLastResult) return total.sinceLastResult;
  const accumulates = !isBefore(total.clientVersion, ACCUMULATES_FROM);
  const model = requests[0]?.model;
  const delegated = requests.some((request) => request.calls.some((call) => AGENT_TOOLS.includes(call.tool)));
  if (!accumulates || !total.mainUsage || !model || total.compacted || delegated) return undefined;
  const { used } = alignNames(total.models ?? new Map(), loggedUsage(requests));
  return used.set(model, total.mainUsage);
}

function promptOf(byModel: UsageByModel): number {
  return sum(byModel.values(), promptTokens);
}

function excess(used: UsageByModel, logged: UsageByModel): ModelUsage[] {
  const unlogged: ModelUsage[] = [];
  for (const [model, total] of used) {
    const shown = logged.get(model) ?? noUsage();
    const over = (field: keyof Usage): number => Math.max(0, total[field] - shown[field]);
    const writes = Math.max(0, writtenTokens(total) - writtenTokens(shown));
    const write1h = Math.min(writes, over('write1h'));
    const usage: Usage = {
      input: over('input'),
      output: over('output'),
      cacheRead: over('cacheRead'),
      write5m: writes - write1h,
      write1h,
      webSearches: over('webSearches'),
    };
    if (Object.values(usage).some((count) => count > 0)) unlogged.push({ model, usage });
  }
  return unlogged;
}
