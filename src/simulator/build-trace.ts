import { Interner } from '../base/interner.ts';
import { sum } from '../base/lists.ts';
import { contextWindowOf } from '../session/model.ts';
import {
  type Prompt,
  type PromptPart,
  type Request,
  type Run,
  type Session,
  WRITING_TOOLS,
} from '../session/session.ts';
import { addUsage, noUsage, promptTokens, type Usage } from '../session/usage.ts';
import { isBefore } from '../session/version.ts';
import { changeBefore, missCause, missedTokens, recordedTtls, unusedMs } from './cache-misses.ts';
import { SUMMARY_FRAMING_TOKENS } from './compaction.ts';
import { type Layout, layOutBlocks } from './lay-out-blocks.ts';
import { standingDensity, type TokenSizes, thinkingIn } from './token-sizes.ts';
import type { RecordedCompaction, StandingPart, Trace, TracedThread, Ttl, Turn } from './trace.ts';

// The mean over real history, for sessions whose own counts are placeholders.
const DEFAULT_TURN_OUTPUT_TOKENS = 340;
// The first version known to compact at 367,000 tokens.
const TODAYS_CLIENT = '2.1.358';
const COMMITS = /\bgit\b[^\n|;&]{0,200}\b(commit|push)\b|\bgh pr (create|merge)\b/;

export function buildTrace({ requests, runs }: Session, sizes: TokenSizes): { trace: Trace; layouts: Layout[] } {
  const prompts = promptsOf(requests);
  const branches = new Interner<string>();
  const threads = new Interner<TracedThread>();
  const tariffs = new Interner<Trace['tariffs'][number]>();
  const parts = new Interner<Trace['parts'][number]>();
  const standings = new Interner<StandingPart[]>();
  const partIndex = ({ kind, name }: PromptPart): number => parts.place(`${kind} ${name}`, () => ({ kind, name }));
  const layouts = layOutBlocks(requests, sizes, partIndex);
  const ttls = recordedTtls(requests);
  const unlogged = shareUnlogged(runs);
  const largest = new Map<string, number>();
  for (const { model, prompt } of requests) largest.set(model, Math.max(largest.get(model) ?? 0, promptTokens(prompt)));

  const prefixUsedMs = new Map<string, number>();
  const turns: Turn[] = [];
  for (const { request, up, start, blocks, cachedTo, cachedIn } of layouts) {
    const { index, previous, thread, model, fast, usRegion, timeMs, startMs, standing, setOffBy, branch, calls } =
      request;
    const { prompt, usage } = request;
    const root = previous ? (turns[previous.index] as Turn).root : index;
    const missed = missedTokens(request);
    const prefix = `${thread.agentId === undefined || thread.fork ? '' : thread.agentType} ${model}`;
    const prefixGapMs = (startMs ?? Number.NaN) - (prefixUsedMs.get(prefix) ?? Number.NaN);
    if (startMs !== undefined) prefixUsedMs.set(prefix, startMs);
    const sizeStanding = (): StandingPart[] => {
      const density = standingDensity(requests[root] as Request);
      return (standing ?? []).map((part) => ({ part: partIndex(part), tokens: part.bytes * density }));
    };
    turns.push({
      thread: threads.place(thread, () => ({
        ...thread,
        contextWindow: contextWindowOf(model, largest.get(model)),
        olderClient: isOlderClient(request),
        clientVersion: request.clientVersion,
      })),
      tariff: tariffs.place(`${model} ${fast} ${usRegion}`, () => ({ model, fast, usRegion })),
      standing: standing ? standings.place(standing, sizeStanding) : -1,
      timeMs: timeMs ?? null,
      gapMs: unusedMs(request),
      prompt: setOffBy ? prompts.place(setOffBy.id, () => setOffBy) : -1,
      branch: branch === undefined || branch === 'HEAD' ? undefined : branches.place(branch, () => branch),
      edits: calls.some(({ tool }) => WRITING_TOOLS.has(tool)) || undefined,
      commits: calls.some(({ input }) => typeof input.command === 'string' && COMMITS.test(input.command)) || undefined,
      thinkingTokens: thinkingIn(request, request.usage.output) || undefined,
      carriedThinkingTokens: (up && carriedThinking(up.request, blocks[0]?.tokens ?? 0)) || undefined,
      thinkingRecorded: request.thinkingTokens ? true : undefined,
      parent: previous?.index ?? -1,
      root,
      continues: up !== undefined,
      compaction: recordedCompaction(request, requests[root] as Request, sizes),
      added: blocks,
      start,
      usage: prompt === usage ? usage : { ...prompt, output: usage.output, webSearches: usage.webSearches },
      laterPasses: laterPasses(request),
      unlogged: unlogged.get(request) ?? null,
      ttl: ttls[index] as Ttl,
      cachedTo,
      cachedIn,
      miss: previous && missed > 0 ? missCause(request, previous, ttls[previous.index] as Ttl) : null,
      missedTokens: missed,
      missesAnyway: (missed > 0 && changeBefore(request) !== undefined) || undefined,
      prefixGapMs: Number.isNaN(prefixGapMs) ? null : prefixGapMs,
    });
  }
  const trace: Trace = {
    threads: threads.values,
    tariffs: tariffs.values,
    parts: parts.values,
    standings: standings.values,
    turns,
    turnOutputTokens: meanTurnOutput(requests),
  };
  return { trace, layouts };
}

/** The prompts that set off any request, in the order that `Turn.prompt` counts them. */
export function promptsOf(requests: Request[]): Interner<Prompt> {
  const prompts = new Interner<Prompt>();
  for (const { setOffBy } of requests) if (setOffBy) prompts.place(setOffBy.id, () => setOffBy);
  return prompts;
}

/** Of an answer that stays in the prompt only in part, the thinking is what goes. */
function carriedThinking(answer: Request, keptTokens: number): number {
  const output = Math.max(keptTokens, answer.usage.output);
  return Math.max(0, thinkingIn(answer, output) - (output - keptTokens));
}

function isOlderClient({ clientVersion }: Request): boolean {
  return isBefore(clientVersion, TODAYS_CLIENT);
}

function recordedCompaction(request: Request, first: Request, sizes: TokenSizes): RecordedCompaction | null {
  const { previous, compaction, added } = request;
  if (!request.compacted || !previous) return null;
  const density = sizes.growths[request.index]?.density ?? 0;
  const resultTokens = sum(previous.calls, ({ index }) => sizes.results[index]?.tokens ?? 0);
  const newestTokens = previous.usage.output + resultTokens + added.promptBytes * density;
  // Today's client keeps the newest turn. Older ones drop it, and put files back.
  const kept = promptTokens(first.prompt) + SUMMARY_FRAMING_TOKENS + (isOlderClient(request) ? 0 : newestTokens);
  const room = promptTokens(request.prompt) - kept;
  const summaryTokens = Math.min(added.summaryBytes * density, room > 0 ? room : Infinity);
  return {
    auto: compaction?.trigger === 'auto' && !compaction.idle,
    idle: compaction?.idle === true,
    durationMs: compaction?.durationMs ?? null,
    billed: compaction?.billed === true,
    summaryTokens,
    putBackTokens: Math.max(0, room - summaryTokens),
    uncompactedTokens: promptTokens(previous.prompt) + newestTokens,
  };
}

function laterPasses({ usage, prompt }: Request): Usage | null {
  if (usage === prompt) return null;
  const rest = { ...usage };
  addUsage(rest, prompt, -1);
  return { ...rest, output: 0, webSearches: 0 };
}

/**
 * Most of what a total adds to unfinished rows is their true output, so it is shared by the size of each response.
 * Where the rows are whole it is summaries, titles, recaps and suggestions, which follow the main conversation's model.
 */
function shareUnlogged(runs: Run[]): Map<Request, Usage> {
  const shares = new Map<Request, Usage>();
  for (const run of runs) {
    for (const { model, usage } of run.unlogged) {
      const all = run.requests.filter((request) => request.model === model);
      const peers = all.some((peer) => peer.placeholderOutput) ? all : all.filter((peer) => !peer.thread.agentId);
      const bytes = sum(peers, ({ outputBytes }) => outputBytes + 1);
      for (const peer of peers) {
        const share = shares.get(peer) ?? noUsage();
        addUsage(share, usage, (peer.outputBytes + 1) / bytes);
        shares.set(peer, share);
      }
    }
  }
  return shares;
}

function meanTurnOutput(requests: Request[]): number {
  const alike = requests.filter(
    ({ calls, placeholderOutput }) =>
      !placeholderOutput && calls.length > 0 && calls.every(({ tool }) => tool === 'Read' || tool === 'Grep'),
  );
  return alike.length > 0 ? sum(alike, ({ usage }) => usage.output) / alike.length : DEFAULT_TURN_OUTPUT_TOKENS;
}
