import { sum } from '../base/lists.ts';
import type { Warning } from '../base/warnings.ts';
import type { Compaction, Request, Session, Tariff } from '../session/session.ts';
import { noUsage, promptTokens, type Usage } from '../session/usage.ts';
import { costOf, type Prices, ratesAt } from './prices.ts';

/**
 * Every reason why a bill can be too low, with its wording for one and for many.
 * `unmeasured` marks requests that are in the transcript, but whose tokens or price are unknown.
 */
export const HOLE_CAUSES = {
  'unpriced-model': { one: 'request has no price', many: 'requests have no price', unmeasured: true },
  'zeroed-usage': { one: 'request logged no tokens', many: 'requests logged no tokens', unmeasured: true },
  'unreadable-usage': {
    one: 'request has unreadable counts',
    many: 'requests have unreadable counts',
    unmeasured: true,
  },
  'missing-subagent': { one: 'subagent left no log', many: 'subagents left no log', unmeasured: false },
  'skipped-file': { one: 'file was not fully read', many: 'files were not fully read', unmeasured: false },
  'skipped-line': { one: 'line could not be read', many: 'lines could not be read', unmeasured: false },
  'unbilled-compaction': { one: 'compaction was not logged', many: 'compactions were not logged', unmeasured: false },
  'unfinished-response': {
    one: 'response lacks its output count',
    many: 'responses lack their output count',
    unmeasured: false,
  },
  'declined-attempt': {
    one: 'declined attempt may be billed',
    many: 'declined attempts may be billed',
    unmeasured: false,
  },
  'side-request': {
    one: 'title or recap was not logged',
    many: 'titles and recaps were not logged',
    unmeasured: false,
  },
} as const;

export type HoleCause = keyof typeof HOLE_CAUSES;

/** Something that the bill leaves out. The hints are estimates, of only the part that the transcript gives a size for. */
export interface HoleTotal {
  cause: HoleCause;
  count: number;
  hintUsd?: number;
  hintTokens?: number;
}

export interface Hole extends HoleTotal {
  /** Undefined for a file of which nothing was read. */
  sessionId: string | undefined;
  /** Undefined for what could not be read. Such a hole counts in any date range. */
  timeMs: number | undefined;
  /** The index of the request that it falls to. */
  request: number | undefined;
}

type Hint = Pick<Hole, 'hintUsd' | 'hintTokens'>;

// Typical of real text; it only sizes a hint.
const BYTES_PER_TOKEN = 3;
// As Claude Code 2.1.358 sends them.
const SIDE_INPUT_TOKENS = { title: 900, recap: 135 };

/** Whether a request's tokens or price are unknown. A run's total can mend the bill, but no saving can be worked out. */
export function isUnmeasured(request: Request, prices: Prices): boolean {
  return request.damagedUsage || promptTokens(request.prompt) === 0 || !prices.card(request).priced;
}

/** The holes in a session's whole bill. What a run's own total covers is no hole. */
export function findHoles(session: Session, prices: Prices): Hole[] {
  const holes: Hole[] = (session.skipped ?? []).map((skipped) => ({
    ...skipped,
    timeMs: undefined,
    request: undefined,
  }));
  const covered = new Set(session.runs.flatMap((run) => run.requests));
  const counted = new Set<unknown>();
  const isFirst = (thing: unknown): boolean => !counted.has(thing) && Boolean(counted.add(thing));

  for (const request of session.requests) {
    const add = (cause: HoleCause, hint?: Hint): void => {
      const { thread, timeMs, index } = request;
      holes.push({ cause, count: 1, sessionId: thread.sessionId, timeMs, request: index, ...hint });
    };
    const { compaction, finalCompaction, extras } = request;
    if (!prices.card(request).priced) add('unpriced-model', { hintTokens: tokensOf(request.usage) });
    for (const { model, usage } of extras) {
      if (!prices.standardCard(model).priced) add('unpriced-model', { hintTokens: tokensOf(usage) });
    }
    if (compaction?.billed === false && isFirst(compaction)) {
      add(
        'unbilled-compaction',
        compactionHint(compaction, request.previous ?? request, request.added.summaryBytes, prices),
      );
    }
    if (finalCompaction?.billed === false)
      add('unbilled-compaction', compactionHint(finalCompaction, request, 0, prices));
    if (covered.has(request)) continue;

    if (request.damagedUsage) add('unreadable-usage');
    else if (promptTokens(request.prompt) === 0) add('zeroed-usage');
    else if (request.placeholderOutput) add('unfinished-response', outputHint(request, prices));
    for (const { model, usage } of request.declined ?? []) {
      add('declined-attempt', {
        hintTokens: tokensOf(usage),
        hintUsd: costOf(prices.card(tariffOf(model, request)), usage),
      });
    }
    for (const kind of request.sideRequests ?? []) add('side-request', sideRequestHint(kind, request, prices));
    for (const { result } of request.calls) {
      const launch = result?.launch;
      if (launch?.logged !== false || !isFirst(launch.agentId ?? launch)) continue;
      const { model, lastPromptTokens: tokens } = launch;
      // Its last prompt was written to the cache once. All its other turns come on top.
      const rate = model === undefined ? 0 : prices.card(tariffOf(model, request)).base.write5m;
      add('missing-subagent', { hintTokens: tokens, hintUsd: (tokens ?? 0) * rate });
    }
  }

  for (const { sessionId, timeMs, unlogged, requests } of session.runs) {
    for (const { model, usage } of unlogged) {
      if (prices.standardCard(model).priced) continue;
      const count = requests.some((request) => request.model === model) ? 0 : 1;
      holes.push({
        cause: 'unpriced-model',
        count,
        sessionId,
        timeMs,
        request: undefined,
        hintTokens: tokensOf(usage),
      });
    }
  }
  return holes;
}

function tariffOf(model: string, { usRegion, timeMs }: Tariff): Tariff {
  return { model, fast: false, usRegion, timeMs };
}

function tokensOf(usage: Usage): number {
  return promptTokens(usage) + usage.output;
}

/** The call read the conversation, at best from the cache, and wrote the summary. */
function compactionHint({ preTokens }: Compaction, last: Request, summaryBytes: number, prices: Prices): Hint {
  const read = preTokens ?? promptTokens(last.prompt);
  const written = Math.round(summaryBytes / BYTES_PER_TOKEN);
  const rates = ratesAt(prices.card(last), read);
  return { hintTokens: read + written, hintUsd: read * rates.cacheRead + written * rates.output };
}

/** A title is asked for with little else. A recap reads the whole conversation from the cache. */
function sideRequestHint(kind: 'title' | 'recap', last: Request, prices: Prices): Hint {
  const usage = {
    ...noUsage(),
    input: SIDE_INPUT_TOKENS[kind],
    cacheRead: kind === 'recap' ? promptTokens(last.prompt) : 0,
  };
  return { hintTokens: tokensOf(usage), hintUsd: costOf(prices.card(last), usage) };
}

function outputHint(request: Request, prices: Prices): Hint {
  const tokens = Math.max(0, Math.round(request.outputBytes / BYTES_PER_TOKEN) - request.usage.output);
  return { hintTokens: tokens, hintUsd: tokens * ratesAt(prices.card(request), promptTokens(request.prompt)).output };
}

/** The holes that the search for files left: folders and links that could not be followed. */
export function holesOfSearch(warnings: Warning[]): HoleTotal[] {
  return warnings
    .filter(({ code }) => code === 'unreadable-file' || code === 'not-a-file')
    .map(({ count }) => ({ cause: 'skipped-file', count }));
}

/** One total for each cause that occurs, in the order of `HOLE_CAUSES`. A hint of nothing is left out. */
export function mergeHoles(holes: HoleTotal[]): HoleTotal[] {
  return (Object.keys(HOLE_CAUSES) as HoleCause[]).flatMap((cause) => {
    const own = holes.filter((hole) => hole.cause === cause);
    const [count = 0, hintUsd = 0, hintTokens = 0] = (['count', 'hintUsd', 'hintTokens'] as const).map((key) =>
      sum(own, (hole) => hole[key] ?? 0),
    );
    return count > 0 ? { cause, count, ...(hintUsd > 0 && { hintUsd }), ...(hintTokens > 0 && { hintTokens }) } : [];
  });
}

/** "61 subagents left no log" */
export function wordHole({ cause, count }: HoleTotal): string {
  const { one, many } = HOLE_CAUSES[cause];
  return `${String(count).replace(/\B(?=(\d{3})+$)/g, ',')} ${count === 1 ? one : many}`;
}
