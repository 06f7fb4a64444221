import type { Ttl, Turn } from './trace.ts';

/** One of the turn's own blocks grows by `tokens`, or shrinks. Block -1 is new text after them all. */
export interface Resize {
  kind: 'resize';
  block: number;
  tokens: number;
  /** The part of what this turn's inserted turns bring that is on this block's account. */
  fetchedTokens?: number;
}

/** The standing text of this one request differs by `tokens`: at its front, where the tools are, or at its end. */
export interface ResizeStanding {
  kind: 'resize-standing';
  tokens: number;
  front: boolean;
}

/** An extra request before this one. `weight` is how likely it is, and `tokens` come back from it, already weighted. */
export interface InsertTurn {
  kind: 'insert-turn';
  weight: number;
  tokens: number;
}

/** The model answers once more after this request, having been told `tokens`. */
export interface AnswerAgain {
  kind: 'answer-again';
  tokens: number;
}

/** A request to another model, outside the conversation. */
export interface SideCall {
  kind: 'side-call';
  model: string;
  /** The fixed prompt of a whole client, which is cached. Null for a bare call to the API. */
  floorTokens: number | null;
  inputTokens: number;
  outputTokens: number;
}

export interface CompactionCosts {
  summaryTokens: number;
  /** What the model reads again afterwards, and in how many turns. */
  rereadTokens: number;
  extraTurns: number;
}

/** The context is compacted before this request, if it has reached `atTokens`. */
export interface Compact extends CompactionCosts {
  kind: 'compact';
  atTokens: number;
  /** It stands in for the client's own threshold, so a recorded automatic compaction below it goes. */
  replaces: boolean;
  /** It is done right after the previous response, while the cache is still warm. */
  early: boolean;
}

export interface SetTtl {
  kind: 'set-ttl';
  ttl: Ttl;
  /** Tools and system text that other sessions had cached are still there under a shorter lifetime. */
  keepsWarmStart: boolean;
}

export interface SetModel {
  kind: 'set-model';
  model: string;
}

export interface SetSpeed {
  kind: 'set-speed';
  fast: boolean;
}

/** The user types `/clear` just before this request, so it starts from a first prompt. */
export interface Clear {
  kind: 'clear';
}

export type Edit =
  Resize | ResizeStanding | InsertTurn | AnswerAgain | SideCall | Compact | SetTtl | SetModel | SetSpeed | Clear;

/** The simulated conversation, as the previous request left it. */
export interface ContextView {
  tokens: number;
  ttl: Ttl;
  /** The client has stopped it, because it kept filling up right after a compaction. */
  thrashed: boolean;
}

export interface Rule {
  before(turn: Turn, index: number, context: ContextView | undefined): readonly Edit[] | undefined;
}
