import { costOf, type Prices, type RateCard } from '../pricing/prices.ts';
import { isOlderModel } from '../session/model.ts';
import { addUsage, freshTokens, noUsage, type Usage, writtenTokens } from '../session/usage.ts';
import { modelOf, type Trace, type Ttl, type Turn, tariffOf } from './trace.ts';

// How many more tokens the models from 4.7 on make of the same text.
const TOKENIZER_FACTOR = 1.29;

export function isFast({ tariffs }: Trace, turn: Turn): boolean {
  return tariffs[turn.tariff]?.fast === true;
}

/** Prices requests like one turn's, on its simulated model, speed and cache lifetime. */
export class Meter {
  readonly #card: RateCard;
  readonly #factor: number = 1;

  constructor(
    trace: Trace,
    private readonly turn: Turn,
    private readonly recordedCard: RateCard,
    prices: Prices,
    { model = modelOf(trace, turn), fast = isFast(trace, turn) }: { model?: string; fast?: boolean },
    private readonly ttl: Ttl,
  ) {
    this.#card = recordedCard;
    if (model === modelOf(trace, turn) && fast === isFast(trace, turn)) return;
    this.#card = prices.card({ ...tariffOf(trace, turn, model), fast });
    this.#factor = TOKENIZER_FACTOR ** (Number(isOlderModel(modelOf(trace, turn))) - Number(isOlderModel(model)));
  }

  /** The usage of a prompt of `tokens`, of which `read` are cached. The rest is split as the turn's own was. */
  usage(tokens: number, read: number, output: number): Usage {
    const recorded = this.turn.usage;
    const cacheRead = Math.max(0, Math.min(tokens, read));
    const fresh = Math.max(0, tokens - cacheRead);
    const recordedWrites = writtenTokens(recorded);
    const input =
      recordedWrites === 0 && recorded.input > 0 && (recorded.cacheRead === 0 || this.ttl === this.turn.ttl)
        ? fresh
        : recorded.input * Math.min(1, fresh / (freshTokens(recorded) || 1));
    const writes = fresh - input;
    let write1h = this.ttl === '1h' ? writes : 0;
    if (this.ttl === this.turn.ttl && recordedWrites > 0) write1h = recorded.write1h * (writes / recordedWrites);
    return { input, output, cacheRead, write5m: writes - write1h, write1h, webSearches: 0 };
  }

  costUsd(usage: Usage): number {
    return costOf(this.#card, this.#scaled(usage));
  }

  /** What the turn's usage beyond its first pass gains in cost on another model. */
  restDeltaUsd(): number {
    const { laterPasses, unlogged } = this.turn;
    if (this.#card === this.recordedCard || !(laterPasses || unlogged)) return 0;
    const rest = { ...(laterPasses ?? noUsage()) };
    if (unlogged) addUsage(rest, unlogged);
    return (
      costOf(this.#card, this.#scaled(rest), this.#card.base) - costOf(this.recordedCard, rest, this.recordedCard.base)
    );
  }

  #scaled(usage: Usage): Usage {
    if (this.#factor === 1) return usage;
    const scaled = noUsage();
    addUsage(scaled, usage, this.#factor);
    return { ...scaled, webSearches: usage.webSearches };
  }
}
