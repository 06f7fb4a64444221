// A subscription's limit counts usage in five-hour windows. They are cut as ccusage cuts them.
import { countBefore, dearestFirst } from '../base/lists.ts';
import type { History } from '../history/history.ts';
import { Quoter } from '../history/quote.ts';
import { selectedIds, selectsTime } from '../record/selection.ts';
import type { QuoteRecord } from '../record/session-record.ts';
import type { Question, SessionView } from '../record/session-view.ts';
import { formatSource } from '../session/session.ts';
import { type Group, UNDATED } from './groups.ts';

export interface UsageBlock extends Group {
  /** Its start is its `key`. Both are UTC times, and null for requests with no time. */
  start: string | null;
  end: string | null;
  /** Dearest first. */
  sessions: { sessionId: string; title: string | null; costUsd: number; count: number }[];
  limitMessages: LimitMessage[];
}

export interface LimitMessage {
  message: string;
  time: string | null;
  sessionId: string;
  source: string;
}

interface Hours {
  usage: [slotMs: number | null, sessionId: string, costUsd: number, requests: number][];
  limits: QuoteRecord[];
}

const HOUR_MS = 3_600_000;
const BLOCK_MS = 5 * HOUR_MS;
const HOURS_QUESTION: Question<Hours> = { key: 'hours', topic: 'audit groups', answer: usageByHour };

/** One time for a whole hour. The hour's very first moment stands apart, since it still belongs to a block that ends then. */
function slotOf(timeMs: number): number {
  return timeMs % HOUR_MS === 0 ? timeMs : hourOf(timeMs) + 1;
}

function hourOf(timeMs: number): number {
  return Math.floor(timeMs / HOUR_MS) * HOUR_MS;
}

function usageByHour({ head, selection, trace, details, charges }: SessionView): Hours {
  const slots = new Map<string, Hours['usage'][number]>();
  for (const { kind, run, timeMs: chargedMs, sessionId, costUsd } of charges) {
    // A total may be written hours after the work, when the client is closed.
    const timeMs = trace.turns[details.runs[run]?.turns.at(-1) ?? -1]?.timeMs ?? chargedMs;
    const slotMs = timeMs === null ? null : slotOf(timeMs);
    const slot = slots.get(`${slotMs} ${sessionId}`) ?? [slotMs, sessionId, 0, 0];
    slot[2] += costUsd;
    slot[3] += Number(kind === 'request');
    slots.set(`${slotMs} ${sessionId}`, slot);
  }
  const ids = selectedIds(head, selection);
  return {
    usage: [...slots.values()],
    limits: details.limitMessages.filter(
      ({ sessionId, timeMs }) => ids.has(sessionId) && selectsTime(selection, timeMs),
    ),
  };
}

/** A block starts on the hour of the first request that no earlier block holds. */
function cutBlocks(hours: Hours[]): number[] {
  const times = hours.flatMap(({ usage }) => usage.flatMap(([slotMs]) => slotMs ?? []));
  const starts: number[] = [];
  for (const timeMs of Float64Array.from(times).sort())
    if (timeMs > (starts.at(-1) ?? -Infinity) + BLOCK_MS) starts.push(hourOf(timeMs));
  return starts;
}

/** The selected usage by block. `everything` is the unselected history: other work decides where a block starts too. */
export async function groupByBlock(
  history: History,
  everything: History,
  titles: Map<string, string | null>,
): Promise<UsageBlock[]> {
  const hours = history.ask(HOURS_QUESTION);
  const limits = hours.flatMap((each) => each.limits).sort((a, b) => (a.timeMs ?? 0) - (b.timeMs ?? 0));
  const starts = cutBlocks([...hours, ...everything.ask(HOURS_QUESTION)]);
  const blocks = new Map<number, UsageBlock>();
  const blockAt = (timeMs: number | null): UsageBlock => {
    const startMs = timeMs === null ? Infinity : startBefore(starts, timeMs);
    const [start = null, end = null] = timeMs === null ? [] : [startMs, startMs + BLOCK_MS].map(isoTime);
    const empty = { key: start ?? UNDATED, costUsd: 0, count: 0, start, end, sessions: [], limitMessages: [] };
    const block = blocks.get(startMs) ?? empty;
    blocks.set(startMs, block);
    return block;
  };

  const shares = new Map<string, UsageBlock['sessions'][number]>();
  for (const [slotMs, sessionId, costUsd, requests] of hours.flatMap(({ usage }) => usage)) {
    const block = blockAt(slotMs);
    let share = shares.get(`${block.key} ${sessionId}`);
    if (!share) {
      share = { sessionId, title: titles.get(sessionId) ?? null, costUsd: 0, count: 0 };
      shares.set(`${block.key} ${sessionId}`, share);
      block.sessions.push(share);
    }
    for (const total of [block, share]) {
      total.costUsd += costUsd;
      total.count += requests;
    }
  }
  const texts = await new Quoter(history.sessions).texts(limits.map(({ source }) => source));
  limits.forEach(({ sessionId, timeMs, source }, at) => {
    const time = timeMs === null ? null : isoTime(timeMs);
    blockAt(timeMs).limitMessages.push({ message: texts[at] ?? '', time, sessionId, source: formatSource(source) });
  });
  return [...blocks]
    .sort(([a], [b]) => a - b)
    .map(([, block]) => ({ ...block, sessions: block.sessions.sort(dearestFirst) }));
}

/** A refused request opens no block, so a limit message may lie outside all of them. It then stands under its own hour. */
function startBefore(starts: number[], timeMs: number): number {
  const startMs = starts[countBefore(starts, (each) => each + BLOCK_MS < timeMs)] ?? Infinity;
  return Math.min(startMs, hourOf(timeMs));
}

function isoTime(timeMs: number): string {
  return new Date(timeMs).toISOString();
}
