import type { Assumptions, Conduct } from './assumptions.ts';
import type { Withheld } from './change.ts';

// After 26 real denials, a model that did not page made two searches of 3,000 characters in all, and read two windows of
// 100 lines ("Tokens Are Cheap, Turns Are Not", github.com/hmassa14/TurnsNotTokens).
// A search is priced by the text that comes back, which is the same from `grep` in Bash as from a Grep tool.
const TARGETED = { searchTokens: 3000 / 2.33, lines: 200 };
// In public transcripts it goes back after 40% of shortened outputs, and takes one in six of them whole.
const WHOLE_SHARE_OF_RETURNS = 1 / 6 / 0.4;
const SEARCH_TOKENS = 300;
const ANSWER_FRAMING_TOKENS = 280;
// No model holds more, so nobody pages or delegates past it.
const MAX_CONTEXT_TOKENS = 1_000_000;

/** One extra request. `tokens` come back from its tool call; `weight` is how likely it is to happen. */
export interface Fetch {
  weight: number;
  tokens: number;
}

export interface Response {
  turns: Fetch[];
  /** Tokens that a worker reads, if one is called. */
  workerTokens: number | undefined;
}

/** What the model does about withheld text under one reaction. */
export function react(withheld: Withheld, conduct: Conduct, inSubagent: boolean, assume: Assumptions): Response {
  const { how, weight, lines, editedLines } = withheld;
  const tokensOf = (count: number): number =>
    lines > 0 ? (withheld.fetchedTokens * Math.min(count, lines)) / lines : 0;
  const fetch = (count: number): Fetch => ({ weight, tokens: tokensOf(count) });
  const alone = (...turns: Fetch[]): Response => ({ turns, workerTokens: undefined });

  if (how === 'lossy') {
    if (conduct === 'delegate' || assume.refetch === 0) return alone();
    if (conduct === 'page' || conduct === 'window')
      return alone(fetch(conduct === 'page' ? lines : assume.windowLines));
    const window = tokensOf(assume.windowLines);
    const tokens = window + (tokensOf(lines) - window) * WHOLE_SHARE_OF_RETURNS;
    return alone(...spread(2, weight * assume.refetch, tokens));
  }
  if (conduct === 'window') return alone(fetch(assume.windowLines));
  if (conduct === 'page' || conduct === 'page-denied') {
    const size = Math.max(1, withheld.pageLines);
    const turns = [fetch(size)];
    const reachable = Math.min(lines, (lines * MAX_CONTEXT_TOKENS) / Math.max(lines, withheld.fetchedTokens));
    for (let read = size; read < reachable; read += size) turns.push(fetch(Math.min(size, lines - read)));
    return { turns, workerTokens: undefined };
  }
  if (conduct === 'targeted' && how === 'denied') {
    const searches = spread(assume.denialTurns / 2, weight, TARGETED.searchTokens);
    return alone(
      ...searches,
      ...spread(assume.denialTurns / 2, weight, tokensOf(Math.max(TARGETED.lines, editedLines))),
    );
  }
  // A steered model knows what it is after, and a subagent cannot delegate.
  if (how === 'steered' || inSubagent)
    return alone({ weight, tokens: SEARCH_TOKENS }, fetch(Math.max(assume.windowLines, editedLines)));
  const answer: Fetch = { weight, tokens: assume.answerTokens + ANSWER_FRAMING_TOKENS };
  return {
    turns: editedLines > 0 ? [answer, fetch(editedLines)] : [answer],
    workerTokens: Math.min(withheld.tokens, MAX_CONTEXT_TOKENS),
  };
}

/** `tokens` fetched in a number of turns that need not be whole. Under one turn, they are fetched that often. */
function spread(turns: number, weight: number, tokens: number): Fetch[] {
  return Array.from({ length: Math.ceil(turns) }, (_, at) => ({
    weight: weight * Math.min(1, turns - at),
    tokens: tokens / Math.max(1, turns),
  }));
}
