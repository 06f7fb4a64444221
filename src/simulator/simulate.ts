import { sum } from '../base/lists.ts';
import { costOf, type Prices, type RateCard } from '../pricing/prices.ts';
import { noUsage, promptTokens } from '../session/usage.ts';
import { compactedTokens, rereading, summaryCallUsd, thrashes } from './compaction.ts';
import type { Compact, InsertTurn, Rule, SideCall } from './edit.ts';
import { editGatherer, leavesAlone, type TurnEdits } from './gather-edits.ts';
import { Meter } from './meter.ts';
import { firstPromptTokens, PromptCache, prefixTokens } from './prompt-cache.ts';
import type { SimulatedRequest } from './simulated-request.ts';
import { modelOf, type RecordedCompaction, type Trace, TTL_MS, type Turn, tariffOf } from './trace.ts';

// What a bare call to the API is told beside the text.
const INSTRUCTION_TOKENS = 120;

/** A trace with the rates of each turn, which every simulation of it shares. */
export interface PricedTrace {
  trace: Trace;
  prices: Prices;
  cards: RateCard[];
  /** The requests that some simulation left as they were. Most turns are such, and are worked out only once. */
  unedited: (SimulatedRequest | undefined)[];
}

export function priceTrace(trace: Trace, prices: Prices): PricedTrace {
  const cards = trace.turns.map((turn) => prices.card(tariffOf(trace, turn)));
  return { trace, prices, cards, unedited: cards.map(() => undefined) };
}

/** Walks a trace request by request, applies the rules' edits, and prices each. With no rule it gives the recording. */
export function simulate(priced: PricedTrace, rules: Rule[]): SimulatedRequest[] {
  const walk = new Walk(priced);
  const editsOf = editGatherer(rules);
  priced.trace.turns.forEach((turn, index) => {
    walk.take(turn, index, editsOf(turn, index, walk.requestBefore(turn)));
  });
  return walk.requests;
}

class Walk {
  readonly requests: SimulatedRequest[] = [];
  readonly #trace: Trace;
  readonly #cache: PromptCache;

  constructor(private readonly priced: PricedTrace) {
    this.#trace = priced.trace;
    this.#cache = new PromptCache(priced.trace, this.requests);
  }

  requestBefore(turn: Turn): SimulatedRequest | undefined {
    return turn.parent < 0 ? undefined : this.requests[turn.parent];
  }

  take(turn: Turn, index: number, edits: TurnEdits): void {
    const { unedited } = this.priced;
    const parent = this.requestBefore(turn);
    const untouched = (!parent || parent === unedited[turn.parent]) && leavesAlone(edits, this.#trace, turn);
    const known = untouched ? unedited[index] : undefined;
    if (known) this.requests.push(known);
    else this.#price(turn, index, parent, edits);
    if (untouched) unedited[index] = this.requests[index];
  }

  #price(turn: Turn, index: number, parent: SimulatedRequest | undefined, edits: TurnEdits): void {
    const request = this.#start(turn, parent, edits);
    const card = this.priced.cards[index] as RateCard;
    const meter = new Meter(this.#trace, turn, card, this.priced.prices, edits, request.ttl);
    if (parent && request.unneededTokens > 0) this.#shedRereading(turn, request, meter);
    this.#size(turn, request);

    let read = this.#cache.read(turn, request, edits.setTtl);
    if (parent && edits.inserts.length > 0) read = this.#react(turn, request, parent, meter, edits.inserts, read);
    if (parent && turn.compaction) read = this.#moveCompaction(turn, index, turn.compaction, meter, edits, read);
    else if (parent && edits.clears && this.#clear(turn, index)) read = this.#prefixRead(turn, request, read);
    else if (parent) {
      const edit = edits.compacts.find(({ atTokens }) => request.tokens >= atTokens);
      if (edit) read = this.#compact(turn, index, meter, edit, read);
    }
    for (const call of edits.sideCalls) request.deltaUsd += this.#sideCallUsd(call, turn.timeMs);
    for (const { tokens } of edits.answersAgain) {
      const { output } = turn.usage;
      request.deltaUsd += meter.costUsd(meter.usage(request.tokens + output + tokens, request.tokens, output));
      request.extraTurns++;
    }

    request.usage = meter.usage(request.tokens, read, turn.usage.output);
    request.usage.webSearches = turn.usage.webSearches;
    request.deltaUsd += meter.costUsd(request.usage) - costOf(card, turn.usage) + meter.restDeltaUsd();
  }

  /** Adds the request, with what it inherits from its conversation and its own resizes. */
  #start(turn: Turn, parent: SimulatedRequest | undefined, edits: TurnEdits): SimulatedRequest {
    const recordedModel = modelOf(this.#trace, turn);
    const carried = parent && !turn.compaction && (turn.continues || parent.partedAt >= 0) ? parent : undefined;
    let offsetTokens = carried?.offsetTokens ?? 0;
    if (carried && !turn.continues && offsetTokens < 0) {
      // The client cleared old results, which a simulated compaction had already taken out.
      offsetTokens = Math.min(0, carried.tokens - edits.frontTokens - edits.endTokens - promptTokens(turn.usage));
    } else for (const { tokens } of edits.resizes) offsetTokens += tokens;
    const request: SimulatedRequest = {
      tokens: 0,
      ttl: edits.setTtl?.ttl ?? turn.ttl,
      model: edits.model ?? recordedModel,
      moved: edits.model !== undefined && edits.model !== recordedModel,
      usage: turn.usage,
      deltaUsd: 0,
      extraTurns: 0,
      compaction: undefined,
      offsetTokens,
      frontTokens: edits.frontTokens,
      endTokens: edits.endTokens,
      resizes: edits.resizes,
      partedAt: carried?.partedAt ?? -1,
      sinceCompaction: (carried?.sinceCompaction ?? Infinity) + 1,
      rapidRefills: carried?.rapidRefills ?? 0,
      thrashed: parent?.thrashed ?? false,
      unneededTokens: carried?.unneededTokens ?? 0,
      unneededTurnsPerToken: carried?.unneededTurnsPerToken ?? 0,
    };
    this.requests.push(request);
    return request;
  }

  #size(turn: Turn, request: SimulatedRequest): void {
    const recorded = promptTokens(turn.usage);
    // Dropped thinking shrinks the recording by more than a compacted context holds.
    if (request.partedAt >= 0)
      request.offsetTokens = Math.max(request.offsetTokens, firstPromptTokens(this.#trace, turn) - recorded);
    request.tokens =
      recorded > 0 ? Math.max(0, recorded + request.offsetTokens + request.frontTokens + request.endTokens) : 0;
  }

  #resizeTo(request: SimulatedRequest, tokens: number): void {
    request.offsetTokens += tokens - request.tokens;
    request.tokens = tokens;
  }

  /** Puts in the turns of a reaction. A recorded miss stays with the request that had it. */
  #react(
    turn: Turn,
    request: SimulatedRequest,
    parent: SimulatedRequest,
    meter: Meter,
    inserts: InsertTurn[],
    read: number,
  ): number {
    const usesCache = turn.usage.input < promptTokens(turn.usage);
    const cached = turn.continues ? Math.min(request.tokens, parent.tokens) : request.tokens;
    const before = request.tokens;
    const written = this.#insertTurns(request, meter, inserts, usesCache ? cached : 0) - cached;
    // Later reads may end inside this turn, so what the reaction added needs a place: that of the results it follows.
    const outputTokens = request.tokens - before - sum(inserts, ({ tokens }) => tokens);
    request.resizes = request.resizes.map(({ kind, block, tokens, fetchedTokens = 0 }, at, { length }) => ({
      kind,
      block,
      tokens: tokens + fetchedTokens + (at === length - 1 ? outputTokens : 0),
    }));
    const hit = turn.continues && read > 0 && (turn.miss === null ? read >= parent.tokens / 2 : read >= parent.tokens);
    return hit ? read + written : read;
  }

  /** Each inserted turn reads all before it and writes what is new. Returns how much is cached after them. */
  #insertTurns(request: SimulatedRequest, meter: Meter, inserts: InsertTurn[], read: number): number {
    const output = this.#trace.turnOutputTokens;
    let cached = read;
    for (const { weight, tokens } of inserts) {
      const usage = meter.usage(request.tokens, cached, output);
      request.deltaUsd += weight * meter.costUsd(usage);
      request.extraTurns += weight;
      if (usage.input < request.tokens) cached += weight * (request.tokens - cached);
      this.#resizeTo(request, request.tokens + weight * output + tokens);
    }
    return cached;
  }

  /** Compacts before this request, unless that would not make room. Returns what its prompt then reads. */
  #compact(turn: Turn, index: number, meter: Meter, edit: Compact, read: number): number {
    const request = this.requests[index] as SimulatedRequest;
    const parent = this.requests[turn.parent] as SimulatedRequest;
    const tokens = compactedTokens(this.#trace, turn, request, parent.tokens, edit);
    if (tokens >= request.tokens || (!edit.early && thrashes(request))) return read;
    const again = rereading(edit, request.tokens - tokens);
    request.sinceCompaction = again.turns.length;

    const cached = edit.early ? parent.tokens : Math.min(read, this.#beforeNewestTurn(turn));
    request.deltaUsd += summaryCallUsd(meter, parent.tokens, cached, edit.summaryTokens);
    request.compaction = 'added';
    request.partedAt = index;
    request.unneededTokens = 0;
    this.#resizeTo(request, tokens + (again.turns.length === 0 ? again.tokens : 0));
    const usesCache = turn.usage.input < promptTokens(turn.usage);
    // The summary's own call has just put the tools and system text in the cache.
    const warm = edit.early || !usesCache ? read : Infinity;
    return this.#insertTurns(request, meter, again.turns, this.#prefixRead(turn, request, warm));
  }

  /** Starts anew with this turn's own prompt. False if that would not make room. */
  #clear(turn: Turn, index: number): boolean {
    const request = this.requests[index] as SimulatedRequest;
    const asked = sum(turn.added, ({ cause, tokens }) => (cause === 'prompt' || cause === 'context' ? tokens : 0));
    const tokens = firstPromptTokens(this.#trace, turn) + request.frontTokens + request.endTokens + asked;
    if (tokens >= request.tokens) return false;
    request.partedAt = index;
    request.unneededTokens = 0;
    this.#resizeTo(request, tokens);
    return true;
  }

  /** What is left of a read when only the tools and system text are the same. */
  #prefixRead(turn: Turn, { frontTokens }: SimulatedRequest, read: number): number {
    return Math.min(read, prefixTokens(this.#trace, turn) + frontTokens);
  }

  /** What a summary's call can read: the prompt of two requests back. */
  #beforeNewestTurn(turn: Turn): number {
    const parent = this.#trace.turns[turn.parent] as Turn;
    const tokens = (this.requests[turn.parent] as SimulatedRequest).tokens;
    return parent.continues ? Math.min(tokens, (this.requests[parent.parent] as SimulatedRequest).tokens) : tokens;
  }

  /** A recorded compaction stays unless it was automatic and the simulated context is not full. */
  #moveCompaction(
    turn: Turn,
    index: number,
    recorded: RecordedCompaction,
    meter: Meter,
    { compacts }: TurnEdits,
    read: number,
  ): number {
    const [edit] = compacts.filter(({ early }) => !early).sort((a, b) => a.atTokens - b.atTokens);
    if (!edit) return read;
    const request = this.requests[index] as SimulatedRequest;
    const parent = this.requests[turn.parent] as SimulatedRequest;
    const recordedBefore = promptTokens((this.#trace.turns[turn.parent] as Turn).usage);
    const warm = recorded.idle || (turn.gapMs ?? 0) <= TTL_MS[parent.ttl];
    const newest = parent.tokens - this.#beforeNewestTurn(turn);
    const callUsd = (tokens: number): number =>
      recorded.billed ? summaryCallUsd(meter, tokens, warm ? tokens - newest : 0, recorded.summaryTokens) : 0;

    const tokens = recorded.uncompactedTokens + parent.tokens - recordedBefore;
    if (!recorded.auto || tokens >= edit.atTokens || !(edit.replaces || parent.partedAt >= 0)) {
      request.deltaUsd += callUsd(parent.tokens) - callUsd(recordedBefore);
      return read;
    }
    request.deltaUsd -= callUsd(recordedBefore);
    request.compaction = 'removed';
    request.partedAt = index;
    // Files that an older client put back left with the summary.
    request.unneededTokens = Math.max(0, edit.rereadTokens - recorded.putBackTokens);
    request.unneededTurnsPerToken = edit.extraTurns / (edit.rereadTokens || 1);
    this.#resizeTo(request, tokens);
    return warm && read > 0 ? parent.tokens : read;
  }

  /** After a compaction that is gone, half of what the next turns added is taken to be its re-reading. */
  #shedRereading(turn: Turn, request: SimulatedRequest, meter: Meter): void {
    const before = promptTokens((this.#trace.turns[turn.parent] as Turn).usage);
    const tokens = Math.min(request.unneededTokens, Math.max(0, promptTokens(turn.usage) - before) / 2);
    const turns = Math.min(1, tokens * request.unneededTurnsPerToken);
    const sizeBefore = before + request.offsetTokens;
    request.unneededTokens -= tokens;
    request.offsetTokens -= tokens;
    request.resizes = [...request.resizes, { kind: 'resize', block: -1, tokens: -tokens }];
    request.extraTurns -= turns;
    request.deltaUsd -=
      turns *
      meter.costUsd(meter.usage(sizeBefore, sizeBefore, Math.min(turn.usage.output, this.#trace.turnOutputTokens)));
  }

  #sideCallUsd({ model, floorTokens, inputTokens, outputTokens }: SideCall, timeMs: number | null): number {
    const usage = { ...noUsage(), output: outputTokens };
    if (floorTokens !== null) {
      usage.cacheRead = this.#cache.readSideCall(model, floorTokens, timeMs);
      usage.write5m = floorTokens - usage.cacheRead + inputTokens;
    } else usage.input = INSTRUCTION_TOKENS + inputTokens;
    return costOf(this.priced.prices.standardCard(model), usage);
  }
}
