// Nicolas Brosse's formulas for delegating a read, and the curator's, with and without caching.
import type { Rates } from '../../pricing/prices.ts';
import type { Question } from '../../record/session-view.ts';

export interface BreakEvenInputs {
  /** Later turns that would have carried the text. */
  turns: number;
  hitRate: number;
  ttl: '5m' | '1h';
  workerFloor: number;
  answerTokens: number;
}

/** Dollars per million tokens carried: P · (w + μR), where μ = r·h + w·(1 − h). */
function carriedRate(main: Rates, { turns, hitRate, ttl }: BreakEvenInputs): number {
  const write = ttl === '1h' ? main.write1h : main.write5m;
  return write + (main.cacheRead * hitRate + write * (1 - hitRate)) * turns;
}

export function avoidedUsd(tokens: number, main: Rates, inputs: BreakEvenInputs): number {
  return (tokens * carriedRate(main, inputs)) / 1e6;
}

export function workerUsd(tokens: number, worker: Rates, { workerFloor, answerTokens }: BreakEvenInputs): number {
  return ((workerFloor + tokens) * worker.write5m + answerTokens * worker.output) / 1e6;
}

/** The size from which delegating pays; null when it never does. */
export function breakEvenTokens(main: Rates, worker: Rates, inputs: BreakEvenInputs): number | null {
  const margin = carriedRate(main, inputs) - worker.write5m;
  return margin > 0 ? Math.round((workerUsd(0, worker, inputs) * 1e6) / margin) : null;
}

/** As published, with no caching: the largest summary that pays, as a share of an output that stage 1 left whole. */
export function uncachedSummaryShare(mainInput: number, worker: Pick<Rates, 'input' | 'output'>): number {
  return Math.max(0, (mainInput - worker.input) / (mainInput + worker.output));
}

/** With caching and the worker's fixed prompt: the size of output from which a summary of `answerTokens` pays. */
export function curatorBreakEvenTokens(main: Rates, worker: Rates, inputs: BreakEvenInputs): number | null {
  const carried = carriedRate(main, inputs);
  const fixed = workerUsd(0, worker, inputs) * 1e6 + inputs.answerTokens * carried;
  return carried > worker.write5m ? Math.round(fixed / (carried - worker.write5m)) : null;
}

/** Sums from which a history's own turns, hit rate and TTL follow. */
export interface CarrySums {
  resultTokens: number;
  laterTokenTurns: number;
  readTokens: number;
  missedTokens: number;
  write5m: number;
  write1h: number;
}

export const CARRY_QUESTION: Question<CarrySums> = {
  key: 'carry',
  answer({ trace, details, costs, billed }) {
    const sums: CarrySums = {
      resultTokens: 0,
      laterTokenTurns: 0,
      readTokens: 0,
      missedTokens: 0,
      write5m: 0,
      write1h: 0,
    };
    trace.turns.forEach(({ added, continues, usage, missedTokens }, index) => {
      added.forEach(({ cause, item, tokens }, at) => {
        const turns = costs.blocks[index]?.[at]?.turns ?? 0;
        const tool = cause === 'result' ? details.calls[item]?.tool : undefined;
        if (turns === 0 || (tool !== 'Read' && tool !== 'Bash')) return;
        sums.resultTokens += tokens;
        sums.laterTokenTurns += tokens * (turns - 1);
      });
      if (!billed[index] || !continues) return;
      sums.readTokens += usage.cacheRead;
      sums.missedTokens += missedTokens;
      sums.write5m += usage.write5m;
      sums.write1h += usage.write1h;
    });
    return sums;
  },
};

export function measuredInputs(sums: CarrySums): Partial<BreakEvenInputs> {
  const cached = sums.readTokens + sums.missedTokens;
  return {
    ...(sums.resultTokens > 0 && { turns: sums.laterTokenTurns / sums.resultTokens }),
    ...(cached > 0 && { hitRate: sums.readTokens / cached }),
    ...(sums.write5m + sums.write1h > 0 && { ttl: sums.write1h > sums.write5m ? '1h' : '5m' }),
  };
}
