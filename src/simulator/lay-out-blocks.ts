import { sum } from '../base/lists.ts';
import type { PromptPart, Request } from '../session/session.ts';
import { freshTokens, promptTokens } from '../session/usage.ts';
import { missedTokens } from './cache-misses.ts';
import { answeredCalls, carriedFrom, type TokenSizes } from './token-sizes.ts';
import type { Block, BlockCause } from './trace.ts';

/** Where a request's blocks lie in its prompt, and where its cache read ended. */
export interface Layout {
  request: Request;
  /** The layout that this one continues. */
  up: Layout | undefined;
  /** A far ancestor, for finding a position in logarithmic time. */
  jump: Layout | undefined;
  depth: number;
  start: number;
  end: number;
  blocks: Block[];
  cachedTo: number;
  cachedIn: number;
}

/** Splits each recorded prompt into blocks. The result goes by request index. */
export function layOutBlocks(
  requests: Request[],
  sizes: TokenSizes,
  partIndex: (part: PromptPart) => number,
): Layout[] {
  const layouts: Layout[] = [];
  for (const request of requests) {
    const previous = carriedFrom(request);
    const cleared = sizes.growths[request.index]?.cleared || request.clearedCalls?.length;
    const up = previous && !cleared ? layouts[previous.index] : undefined;
    layouts.push(newLayout(request, up, addedBlocks(request, sizes, partIndex)));
  }
  for (const { up, end, blocks } of layouts.toReversed()) if (up) up.end = Math.min(up.end, end - totalTokens(blocks));

  const standing: (number | undefined)[] = [];
  for (const layout of layouts) {
    const { index, previous, clearedCalls } = layout.request;
    const before = carriedFrom(layout.request);
    standing[index] = previous && standing[previous.index];
    if (before && clearedCalls?.length) {
      const gone = new Set(clearedCalls.map((call) => call.index));
      const held = [...blocksHeld(layouts[before.index]), ...layout.blocks];
      layout.blocks = held.filter(({ cause, item }) => cause !== 'result' || !gone.has(item));
    }
    fillRoom(layout, standing[index]);
    standing[index] ??= layout.blocks[0]?.tokens;
    findCachedPart(layout);
  }
  return layouts;
}

function newLayout(request: Request, up: Layout | undefined, blocks: Block[]): Layout {
  const far = up?.jump?.jump;
  const evenLeaps = up?.jump && far && up.depth - up.jump.depth === up.jump.depth - far.depth;
  const [jump, depth] = [evenLeaps ? far : up, up ? up.depth + 1 : 0];
  return { request, up, jump, depth, start: 0, end: promptTokens(request.prompt), blocks, cachedTo: 0, cachedIn: 0 };
}

function addedBlocks(request: Request, sizes: TokenSizes, partIndex: (part: PromptPart) => number): Block[] {
  const density = sizes.growths[request.index]?.density ?? 0;
  const blocks: Block[] = [];
  for (const { result, index } of answeredCalls(request)) {
    if (result) blocks.push(block('result', sizes.results[index]?.tokens ?? 0, index));
  }
  const { summaryBytes, contextBytes, promptBytes, parts = [] } = request.added;
  if (summaryBytes > 0) blocks.push(block('compaction', summaryBytes * density));
  for (const part of parts) blocks.push(block('context', part.bytes * density, partIndex(part)));
  const unnamedBytes = contextBytes - sum(parts, ({ bytes }) => bytes);
  if (unnamedBytes > 0) blocks.push(block('context', unnamedBytes * density));
  if (promptBytes > 0) blocks.push(block('prompt', promptBytes * density));
  return blocks;
}

/** A copy of all that a prompt holds beyond the standing text, with like blocks joined. */
function blocksHeld(last: Layout | undefined): Block[] {
  const chain: Layout[] = [];
  for (let layout = last; layout; layout = layout.up) chain.push(layout);
  const held = new Map<string, Block>();
  for (const { cause, tokens, item } of chain.reverse().flatMap(({ blocks }) => blocks)) {
    if (cause === 'standing' || cause === 'history') continue;
    held.set(`${cause} ${item}`, block(cause, tokens + (held.get(`${cause} ${item}`)?.tokens ?? 0), item));
  }
  return [...held.values()];
}

function block(cause: BlockCause, tokens: number, item = -1): Block {
  return { cause, tokens, item };
}

function totalTokens(blocks: Block[]): number {
  return sum(blocks, ({ tokens }) => tokens);
}

/** Fits the known blocks into the growth of the prompt, and names what else that must hold. */
function fillRoom(layout: Layout, standingTokens: number | undefined): void {
  const { request, up, blocks } = layout;
  layout.start = up?.end ?? 0;
  layout.end = Math.max(layout.start, layout.end);
  const room = layout.end - layout.start;
  const known = totalTokens(blocks);
  if (known > room) for (const each of blocks) each.tokens *= room / known;

  const rest = Math.max(0, room - known);
  if (up) {
    const history = up.request.placeholderOutput ? rest : Math.min(rest, up.request.usage.output);
    blocks.unshift(block('history', history));
    if (rest > history) blocks.push(block('remainder', rest - history));
  } else {
    const standing = Math.min(rest, standingTokens ?? rest);
    blocks.unshift(block('standing', standing), block(request.compacted ? 'compaction' : 'history', rest - standing));
  }
}

function findCachedPart(layout: Layout): void {
  const { up, request } = layout;
  const { prompt } = request;
  let position = prompt.cacheRead;
  if (up && missedTokens(request) > 0) position = Math.min(position, up.end);
  else if (up) position += up.end - promptTokens(up.request.prompt);
  layout.cachedTo = Math.min(Math.max(position, layout.end - freshTokens(prompt), 0), prompt.cacheRead, layout.end);

  let holder = layout;
  while (holder.up && holder.start > layout.cachedTo) {
    holder = holder.jump && holder.jump.start > layout.cachedTo ? holder.jump : holder.up;
  }
  layout.cachedIn = holder.request.index;
}

/** Whether one prompt still holds all that another did. */
export function descendsFrom(layout: Layout, ancestor: Layout): boolean {
  let at = layout;
  while (at.up && at.depth > ancestor.depth) at = at.jump && at.jump.depth >= ancestor.depth ? at.jump : at.up;
  return at === ancestor;
}
