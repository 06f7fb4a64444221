import { dearestFirst, pushTo, sum } from '../base/lists.ts';
import { Quoter } from '../history/quote.ts';
import { formatSource } from '../session/session.ts';
import { type Bounds, blockAt, cutBlocks } from './block-bounds.ts';
import { type Group, mergeGroups, UNDATED } from './groups.ts';
import { type LimitStory, tellLimits } from './limit-story.ts';
import { PROMPTS_QUESTION, type PromptCost, readPrompts, type Unread } from './prompts.ts';
import type { GroupScope } from './regroup.ts';
import { type NamedSession, nameSessions } from './sessions.ts';
import { type Spent, TIMELINE_QUESTION } from './timeline.ts';

type Sums = Omit<Group, 'key'>;

export interface UsageBlock extends Group {
  /** Its start is its `key`. Both are UTC times, and null for requests with no time. */
  start: string | null;
  end: string | null;
  /** Its end is a reset that a refusal recorded. */
  recorded: boolean;
  /** Dearest first, with what each spent within it. */
  sessions: (Sums & Pick<NamedSession, 'sessionId' | 'title' | 'project' | 'startMs'>)[];
  /** The same for its dearest prompts. */
  prompts: PromptCost[];
  misses: Sums;
  limitMessages: LimitMessage[];
  /** Where its own limit was reached. */
  limit: LimitStory | null;
}

export interface LimitMessage {
  message: string;
  time: string | null;
  sessionId: string;
  source: string;
}

type Entry = Spent & { asked: Unread<PromptCost> | undefined };

const PROMPTS_LISTED = 5;
const LONGER_LIMIT = /week|month|extra usage|resets [a-z]{3} \d/i;

/** The selected usage by block. Work that is not selected decides where a block starts too, and fills its limit. */
export async function groupByBlock(scope: GroupScope): Promise<UsageBlock[]> {
  const { history } = scope.assessment;
  const everything = await scope.everything();
  const all = everything.history.ask(TIMELINE_QUESTION);
  const cut = cutBlocks(
    all.flatMap(({ spent }) => spent.flatMap(({ timeMs }) => timeMs ?? [])),
    all.flatMap(({ limits }) => limits),
  );
  const bounds = new Map<string, Bounds>();
  // A refused request opens no block, so a limit message may stand alone under its own hour.
  const keyAt = (timeMs: number | null): string => {
    if (timeMs === null) return UNDATED;
    const block = blockAt(cut, timeMs);
    bounds.set(isoTime(block.startMs), block);
    return isoTime(block.startMs);
  };

  const [timelines, prompts] = [history.ask(TIMELINE_QUESTION), history.ask(PROMPTS_QUESTION)];
  const entries = new Map<string, Entry[]>();
  timelines.forEach(({ spent }, at) => {
    for (const each of spent)
      pushTo(entries, keyAt(each.timeMs), { ...each, asked: prompts[at]?.prompts[each.prompt] });
  });
  const quoter = new Quoter(history.sessions);
  const limits = timelines.flatMap((each) => each.limits).sort((a, b) => (a.timeMs ?? 0) - (b.timeMs ?? 0));
  const texts = await quoter.texts(limits.map(({ source }) => source));
  const refusals = new Map<string, ((typeof limits)[number] & { message: string })[]>();
  for (const [at, limit] of limits.entries())
    pushTo(refusals, keyAt(limit.timeMs), { ...limit, message: texts[at] ?? '' });

  const named = new Map((await nameSessions(history)).map((session) => [session.sessionId, session]));
  const hits = [...refusals].flatMap(([key, refused]) => {
    const hitMs = refused.find(({ blockEndMs, message }) => blockEndMs !== null || !LONGER_LIMIT.test(message))?.timeMs;
    const block = bounds.get(key);
    return block && hitMs ? { ...block, hitMs } : [];
  });
  const stories = await tellLimits(scope, everything, hits);
  const blocks: UsageBlock[] = [];
  for (const key of new Set([...entries.keys(), ...refusals.keys()])) {
    const [own = [], refused = [], block] = [entries.get(key), refusals.get(key), bounds.get(key)];
    blocks.push({
      key,
      ...sumsOf(own),
      start: block ? key : null,
      end: block ? isoTime(block.endMs) : null,
      recorded: block?.recorded === true,
      sessions: mergeGroups(own.map(({ sessionId, costUsd, count }) => ({ key: sessionId, costUsd, count })))
        .sort(dearestFirst)
        .map(({ key: sessionId, ...sums }) => {
          const { title = null, project = '', startMs = null } = named.get(sessionId) ?? {};
          return { sessionId, title, project, startMs, ...sums };
        }),
      prompts: await readPrompts(quoter, promptsIn(own)),
      misses: { costUsd: sum(own, ({ missUsd }) => missUsd), count: sum(own, ({ misses }) => misses) },
      limitMessages: refused.map(({ message, timeMs, sessionId, source }) => ({
        message,
        time: timeMs === null ? null : isoTime(timeMs),
        sessionId,
        source: formatSource(source),
      })),
      limit: (block && stories.get(block.startMs)) ?? null,
    });
  }
  return blocks;
}

function sumsOf(entries: Sums[]): Sums {
  return { costUsd: sum(entries, ({ costUsd }) => costUsd), count: sum(entries, ({ count }) => count) };
}

function promptsIn(entries: Entry[]): Unread<PromptCost>[] {
  const byPrompt = new Map<Unread<PromptCost>, Entry[]>();
  for (const entry of entries) if (entry.asked) pushTo(byPrompt, entry.asked, entry);
  return [...byPrompt]
    .map(([asked, own]) => ({ ...asked, ...sumsOf(own) }))
    .sort(dearestFirst)
    .slice(0, PROMPTS_LISTED);
}

function isoTime(timeMs: number): string {
  return new Date(timeMs).toISOString();
}
