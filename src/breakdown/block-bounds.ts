// A subscription's limit counts usage in five-hour windows. A refusal may record where one ends. The rest are cut as
// ccusage cuts them.
import { HOUR_MS } from '../base/days.ts';
import { countBefore } from '../base/lists.ts';

export interface Bounds {
  startMs: number;
  endMs: number;
  /** Its end is the reset that a refusal gave. */
  recorded: boolean;
}

export interface Reset {
  /** When the refusal came. */
  timeMs: number | null;
  blockEndMs: number | null;
}

const BLOCK_MS = 5 * HOUR_MS;

/** In order, and with no overlap. One that is not recorded starts on the hour of the first request that no other holds. */
export function cutBlocks(requestTimes: number[], resets: Reset[]): Bounds[] {
  const recorded = recordedBlocks(resets);
  const guessed: Bounds[] = [];
  for (const timeMs of Float64Array.from(requestTimes).sort()) {
    if (!holds(guessed.at(-1), timeMs) && !holds(recorded[placeOf(recorded, timeMs)], timeMs))
      guessed.push(blockAt(recorded, timeMs));
  }
  return [...recorded, ...guessed].sort((a, b) => a.startMs - b.startMs);
}

/** The block that holds a time, or else the one that a request would open then, as far as those around it leave room. */
export function blockAt(blocks: Bounds[], timeMs: number): Bounds {
  const place = placeOf(blocks, timeMs);
  const [before, next] = [blocks[place - 1], blocks[place]];
  if (next && holds(next, timeMs)) return next;
  const startMs = Math.max(Math.floor(timeMs / HOUR_MS) * HOUR_MS, before?.endMs ?? -Infinity);
  return { startMs, endMs: Math.min(startMs + BLOCK_MS, next?.startMs ?? Infinity), recorded: false };
}

function recordedBlocks(resets: Reset[]): Bounds[] {
  const blocks: Bounds[] = [];
  for (const { timeMs, blockEndMs: endMs } of resets.toSorted((a, b) => (a.timeMs ?? 0) - (b.timeMs ?? 0))) {
    const freeMs = blocks.at(-1)?.endMs ?? -Infinity;
    // Several refusals may name one reset, and some round it. A reset more than five hours off is some other limit's.
    if (timeMs === null || endMs === null || timeMs < freeMs || endMs <= timeMs || endMs > timeMs + BLOCK_MS) continue;
    blocks.push({ startMs: Math.max(endMs - BLOCK_MS, freeMs), endMs, recorded: true });
  }
  return blocks;
}

/** A guessed block holds its own last moment, as in ccusage. At a recorded reset the next has begun. */
function isOver({ endMs, recorded }: Bounds, timeMs: number): boolean {
  return recorded ? timeMs >= endMs : timeMs > endMs;
}

function holds(block: Bounds | undefined, timeMs: number): boolean {
  return block !== undefined && timeMs >= block.startMs && !isOver(block, timeMs);
}

function placeOf(blocks: Bounds[], timeMs: number): number {
  return countBefore(blocks, (block) => isOver(block, timeMs));
}
