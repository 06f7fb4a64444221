import { freshCost, type RateCard, type Rates, ratesAt } from '../pricing/prices.ts';
import { freshTokens, promptTokens } from '../session/usage.ts';
import type { PricedTrace } from './simulate.ts';
import { type Block, shareBefore, type Turn } from './trace.ts';

/** What a stretch of the prompt cost over the billed requests that carried it. */
export interface Carried {
  readUsd: number;
  writeUsd: number;
  turns: number;
}

export interface CarryingCosts {
  /** By turn, then by the block's place in that turn. */
  blocks: Carried[][];
  /** By call index. */
  calls: Map<number, Carried>;
  /** Prompt tokens that were later dropped, such as thinking. */
  droppedUsd: number;
}

/** The recorded rates of a turn, and the price of a token that it did not read from the cache. */
export function ratesOfTurn({ trace, cards }: PricedTrace, index: number): { rates: Rates; freshRate: number } {
  const { usage, ttl } = trace.turns[index] as Turn;
  const rates = ratesAt(cards[index] as RateCard, promptTokens(usage));
  const fresh = freshTokens(usage);
  return { rates, freshRate: fresh > 0 ? freshCost(rates, usage) / fresh : rates[`write${ttl}`] };
}

/** What a miss cost: writing its tokens again, over reading them. */
export function missUsd(priced: PricedTrace, index: number): number {
  const { rates, freshRate } = ratesOfTurn(priced, index);
  return (priced.trace.turns[index] as Turn).missedTokens * Math.max(0, freshRate - rates.cacheRead);
}

/** Shares the actual bill among the blocks. Rates are summed up the tree once, not block by block through each request. */
export function carryingCosts(priced: PricedTrace, billed: boolean[]): CarryingCosts {
  const { turns } = priced.trace;
  const sums = turns.map(() => ({ readRate: 0, freshRate: 0, turns: 0 }));
  const sumAt = (index: number): (typeof sums)[number] => sums[index] as (typeof sums)[number];
  const blocks = turns.map(({ added }) => added.map((): Carried => ({ readUsd: 0, writeUsd: 0, turns: 0 })));
  const carriedAt = (turn: number, block: number): Carried => blocks[turn]?.[block] as Carried;

  let droppedUsd = 0;
  turns.forEach(({ usage, cachedIn, cachedTo, start, added }, index) => {
    if (!billed[index]) return;
    const { rates, freshRate } = ratesOfTurn(priced, index);
    const holder = turns[cachedIn] as Turn;
    sumAt(index).turns++;
    sumAt(index).freshRate += freshRate;
    sumAt(cachedIn).freshRate -= freshRate;
    if (holder.continues) sumAt(holder.parent).readRate += rates.cacheRead;
    let position = holder.start;
    holder.added.forEach((block, at) => {
      const read = shareBefore(block, position, cachedTo);
      carriedAt(cachedIn, at).readUsd += block.tokens * read * rates.cacheRead;
      carriedAt(cachedIn, at).writeUsd += block.tokens * (1 - read) * freshRate;
      position += block.tokens;
    });
    const end = added.reduce((total, { tokens }) => total + tokens, start);
    droppedUsd += (usage.cacheRead - cachedTo) * rates.cacheRead;
    droppedUsd += Math.max(0, freshTokens(usage) - (end - cachedTo)) * freshRate;
  });

  const calls = new Map<number, Carried>();
  for (let index = turns.length - 1; index >= 0; index--) {
    const { continues, parent, added } = turns[index] as Turn;
    const own = sumAt(index);
    if (continues) {
      sumAt(parent).readRate += own.readRate;
      sumAt(parent).freshRate += own.freshRate;
      sumAt(parent).turns += own.turns;
    }
    added.forEach(({ cause, tokens, item }: Block, at) => {
      const carried = carriedAt(index, at);
      carried.readUsd += tokens * own.readRate;
      // The sum is a difference of equal amounts wherever nothing missed, so it can round below zero.
      carried.writeUsd += tokens * Math.max(0, own.freshRate);
      carried.turns = own.turns;
      if (cause === 'result') calls.set(item, joined(carried, calls.get(item)));
    });
  }
  return { blocks, calls, droppedUsd };
}

function joined(a: Carried, b: Carried | undefined): Carried {
  return b ? { readUsd: a.readUsd + b.readUsd, writeUsd: a.writeUsd + b.writeUsd, turns: a.turns + b.turns } : a;
}

export function carriedUsd(carried: Carried | undefined): number {
  return carried ? carried.readUsd + carried.writeUsd : 0;
}

export interface ThinkingCosts {
  tokens: number;
  /** A part of the cost of output. */
  writtenUsd: number;
  /** A part of the `history` blocks' cost, and of `droppedUsd`. */
  carriedUsd: number;
  estimated: boolean;
}

/** What thinking cost in the billed turns, when written and when carried. */
export function thinkingCosts(priced: PricedTrace, billed: boolean[], costs: CarryingCosts): ThinkingCosts {
  const { turns } = priced.trace;
  const total = { tokens: 0, writtenUsd: 0, carriedUsd: 0, estimated: false };
  turns.forEach(({ thinkingTokens = 0, carriedThinkingTokens, thinkingRecorded, added }, index) => {
    if (carriedThinkingTokens)
      total.carriedUsd += (carriedUsd(costs.blocks[index]?.[0]) * carriedThinkingTokens) / (added[0]?.tokens ?? 1);
    if (!billed[index] || thinkingTokens === 0) return;
    total.tokens += thinkingTokens;
    total.writtenUsd += thinkingTokens * ratesOfTurn(priced, index).rates.output;
    total.estimated ||= !thinkingRecorded;
  });
  if (turns.some(({ thinkingTokens }) => thinkingTokens)) total.carriedUsd += costs.droppedUsd;
  return total;
}
