// A plain prefix-and-lifetime model is 11% off on the median real session: most first requests start warm, and many
// misses follow no rule. So the cache is anchored to the recording, and departs from it only where an edit explains why.
import { sum } from '../base/lists.ts';
import { promptTokens } from '../session/usage.ts';
import type { SetTtl } from './edit.ts';
import type { SimulatedRequest } from './simulated-request.ts';
import { shareBefore, type Trace, TTL_MS, type Turn, threadOf } from './trace.ts';

/** The part of a client's first prompt that is tools and system text, which conversations share. */
export const SHARED_PREFIX_SHARE = 0.8;
// A larger first prompt resumes a conversation whose start was not recorded, unless its recorded parts are that large.
const MAX_FIRST_TOKENS = 80_000;
const USUAL_FIRST_TOKENS = 35_000;

/** What a conversation's prompt holds before any work is done. */
export function firstPromptTokens({ turns, standings }: Trace, turn: Turn): number {
  const { usage, standing, added } = turns[turn.root] as Turn;
  const tokens = promptTokens(usage);
  if (tokens <= MAX_FIRST_TOKENS) return tokens;
  const named = added.filter(({ cause, item }) => cause === 'context' && item >= 0);
  const recorded = sum([...(standings[standing] ?? []), ...named], (part) => part.tokens);
  return Math.min(tokens, Math.max(USUAL_FIRST_TOKENS, recorded));
}

/** Its tools and system text. A warm start shows their size. */
export function prefixTokens(trace: Trace, turn: Turn): number {
  const first = firstPromptTokens(trace, turn);
  return Math.min(first, (trace.turns[turn.root] as Turn).usage.cacheRead || first * SHARED_PREFIX_SHARE);
}

export class PromptCache {
  readonly #sideCallMs = new Map<string, number | null>();

  /** `requests` are those simulated so far, the one in hand included. */
  constructor(
    private readonly trace: Trace,
    private readonly requests: SimulatedRequest[],
  ) {}

  /** The tokens of a request's prompt that come from the cache. */
  read(turn: Turn, request: SimulatedRequest, setTtl: SetTtl | undefined): number {
    const parent = this.requests[turn.parent];
    const recordedTtl = (this.trace.turns[turn.parent] ?? turn).ttl;
    const ttl = (parent ?? request).ttl;
    const recorded = this.#asRecorded(turn, request);
    const alive = (gapMs: number | null | undefined): boolean => (gapMs ?? Infinity) <= TTL_MS[ttl];
    const gapMs = turn.gapMs;

    if (parent && turn.continues && parent.model === request.model && !turn.missesAnyway) {
      const outlived = turn.miss === 'idle' && ttl !== recordedTtl;
      const sameModelNow = turn.miss === 'model-switch' && (parent.moved || request.moved);
      if ((outlived || sameModelNow) && alive(gapMs)) return Math.max(recorded, parent.tokens);
    }
    if (ttl === recordedTtl) return recorded;
    const prefix = prefixTokens(this.trace, turn) + request.frontTokens;
    if (ttl === '1h') {
      const followsSibling = !parent && threadOf(this.trace, turn).agentId !== undefined && alive(turn.prefixGapMs);
      return followsSibling && recorded === 0 && (turn.prefixGapMs ?? 0) > TTL_MS['5m'] ? prefix : recorded;
    }
    if (alive(gapMs)) return recorded;
    return alive(turn.prefixGapMs) || setTtl?.keepsWarmStart ? Math.min(recorded, prefix) : 0;
  }

  /** The same for a worker's fixed prompt, which one worker leaves warm for the next. */
  readSideCall(model: string, floorTokens: number, timeMs: number | null): number {
    const lastMs = this.#sideCallMs.get(model) ?? null;
    this.#sideCallMs.set(model, timeMs);
    const warm = timeMs !== null && lastMs !== null && Math.abs(timeMs - lastMs) <= TTL_MS['5m'];
    return warm ? floorTokens * SHARED_PREFIX_SHARE : 0;
  }

  /** The recorded read, moved by the edits that lie before its end. */
  #asRecorded(turn: Turn, request: SimulatedRequest): number {
    const { cacheRead } = turn.usage;
    if (cacheRead === 0) return 0;
    const parent = this.requests[turn.parent];
    const hit = parent && turn.continues && turn.miss === null;
    if (turn.cachedIn <= request.partedAt) {
      if (hit) return cacheRead + parent.offsetTokens + request.frontTokens + request.endTokens;
      // The read ended in text that a simulated compaction has replaced.
      return Math.min(cacheRead, firstPromptTokens(this.trace, turn)) + request.frontTokens;
    }

    const holder = this.trace.turns[turn.cachedIn] as Turn;
    const before = holder.continues ? this.requests[holder.parent] : undefined;
    let tokens = cacheRead + request.frontTokens + (before?.offsetTokens ?? 0);
    if (before || hit) tokens += request.endTokens;
    for (const { block, tokens: more } of (this.requests[turn.cachedIn] as SimulatedRequest).resizes) {
      const at = block < 0 ? holder.added.length - 1 : block;
      let start = holder.start;
      for (let earlier = 0; earlier < at; earlier++) start += holder.added[earlier]?.tokens ?? 0;
      const resized = holder.added[at];
      if (resized) tokens += more * shareBefore(resized, start, turn.cachedTo);
    }
    return tokens;
  }
}
