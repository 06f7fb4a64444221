import type { Request } from '../session/session.ts';
import { promptTokens, writtenTokens } from '../session/usage.ts';
import { type MissCause, TTL_MS, type Ttl } from './trace.ts';

const MIN_MISS_TOKENS = 1000;
const MIN_MISS_SHARE = 0.05;
const RECORDED_CAUSES = {
  model: 'model-switch',
  system: 'system-changed',
  tools: 'tools-changed',
  messages: 'messages-changed',
} as const;

/** Tokens that were in the cache and were written again; 0 unless that is enough to call a miss. */
export function missedTokens({ prompt, previous }: Request): number {
  if (!previous) return 0;
  const wasCached = Math.min(previous.prompt.cacheRead + writtenTokens(previous.prompt), promptTokens(prompt));
  const lost = wasCached - prompt.cacheRead;
  return lost > MIN_MISS_TOKENS && lost > wasCached * MIN_MISS_SHARE ? lost : 0;
}

/** The longest that the cache went unused before a request. Its clock runs from the start of one request to the next. */
export function unusedMs({ startMs, recapMs, previous }: Request): number | undefined {
  if (startMs === undefined || previous?.startMs === undefined) return undefined;
  return recapMs === undefined ? startMs - previous.startMs : Math.max(startMs - recapMs, recapMs - previous.startMs);
}

/** Another effort is another cache, and a new client has new system text. */
export function changeBefore(request: Request): MissCause | undefined {
  const differs = (key: 'effort' | 'clientVersion'): boolean =>
    Boolean(request[key] && request.previous?.[key] && request[key] !== request.previous[key]);
  return differs('clientVersion') ? 'client-updated' : differs('effort') ? 'effort-changed' : undefined;
}

export function missCause(request: Request, previous: Request, ttl: Ttl): MissCause {
  if (request.compacted) return 'compaction';
  if (request.missReason) return RECORDED_CAUSES[request.missReason];
  if (previous.model !== request.model || previous.fast !== request.fast) return 'model-switch';
  if ((unusedMs(request) ?? 0) > TTL_MS[ttl]) return 'idle';
  const change = changeBefore(request);
  if (change) return change;
  if (request.toolsChanged || previous.calls.some((call) => call.tool === 'ToolSearch')) return 'tools-changed';
  return request.clearedCalls?.length ? 'messages-changed' : 'unexplained';
}

/** The cache lifetime of each request. One that wrote nothing has that of its neighbours. */
export function recordedTtls(requests: Request[]): Ttl[] {
  const ttls: (Ttl | undefined)[] = [];
  for (const { prompt, previous } of requests) {
    const own = prompt.write1h > prompt.write5m ? '1h' : '5m';
    ttls.push(writtenTokens(prompt) > 0 ? own : previous && ttls[previous.index]);
  }
  for (const { index, previous } of requests.toReversed()) if (previous) ttls[previous.index] ??= ttls[index];
  return ttls.map((ttl) => ttl ?? '5m');
}
