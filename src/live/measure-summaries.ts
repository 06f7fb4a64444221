import { clipInput, INSTRUCTIONS, KeyRefusedError, type Summarised, type Summariser } from '../anthropic/summariser.ts';
import { pushTo, sum } from '../base/lists.ts';
import { errorText, UsageError } from '../base/usage-error.ts';
import { countLostErrorLines, errorLines } from '../policy-contract/output-lines.ts';
import { costOf, type Prices } from '../pricing/prices.ts';
import { canonicalModel } from '../session/model.ts';
import { noUsage } from '../session/usage.ts';
import { mean, median } from '../stats/describe.ts';
import type { Sample } from './live-sample.ts';

export interface LiveMeasurement {
  population: number;
  summarised: number;
  /** Calls that gave no summary: errors, refusals and empty answers. */
  failed: number;
  /** Summaries that ran into the length cap. */
  cut: number;
  /** Mean output tokens by model. They replace `summaryTokens`. */
  summaryTokens: Record<string, number>;
  minTokens: number;
  maxTokens: number;
  medianLatencyMs: number;
  errorLines: number;
  lostErrorLines: number;
  costUsd: number;
}

const MAX_SUMMARY_TOKENS = 2000;
const REQUEST_FRAMING_TOKENS = 50;
const AT_ONCE = 4;

function priceCall(prices: Prices, model: string, input: number, output: number): number {
  return costOf(prices.standardCard(canonicalModel(model)), { ...noUsage(), input, output });
}

/** What would be sent, and the most it can cost: a token for every byte, and every summary at its cap. */
export function describeSending({ outputs }: Sample, prices: Prices): { bytes: number; maxUsd: number } {
  const bytesOf = (text: string): number => Buffer.byteLength(clipInput(text));
  return {
    bytes: sum(outputs, ({ text }) => bytesOf(text)),
    maxUsd: sum(outputs, ({ model, text }) =>
      priceCall(prices, model, bytesOf(text) + INSTRUCTIONS.length + REQUEST_FRAMING_TOKENS, MAX_SUMMARY_TOKENS),
    ),
  };
}

export async function measureSummaries(
  sample: Sample,
  summariser: Summariser,
  prices: Prices,
): Promise<LiveMeasurement> {
  const billed: (Summarised & { model: string })[] = [];
  const failures: unknown[] = [];
  // The first goes alone, so that a refused key is learnt before the rest is sent.
  for (let start = 0, size = 1; start < sample.outputs.length; start += size, size = AT_ONCE) {
    const batch = sample.outputs.slice(start, start + size);
    const results = await Promise.allSettled(
      batch.map(async ({ text, model }) => ({
        ...(await summariser.summarise(text, model, MAX_SUMMARY_TOKENS)),
        model,
      })),
    );
    for (const result of results) {
      if (result.status === 'fulfilled') billed.push(result.value);
      else if (result.reason instanceof KeyRefusedError) throw new UsageError(result.reason.message);
      else failures.push(result.reason);
    }
  }
  const done = billed.filter(({ declined }) => !declined);
  for (const { declined } of billed) if (declined) failures.push(new Error('the model declined to summarise'));
  if (done.length === 0)
    throw new UsageError(
      `All ${failures.length} calls to the API failed, so nothing was measured: ${errorText(failures[0])}`,
    );

  const lengths = new Map<string, number[]>();
  for (const { model, outputTokens } of done) pushTo(lengths, canonicalModel(model), outputTokens);
  const all = done.map(({ outputTokens }) => outputTokens);
  return {
    population: sample.population,
    summarised: done.length,
    failed: failures.length,
    cut: sum(done, ({ cut }) => Number(cut)),
    summaryTokens: Object.fromEntries([...lengths].map(([model, tokens]) => [model, Math.round(mean(tokens))])),
    minTokens: Math.min(...all),
    maxTokens: Math.max(...all),
    medianLatencyMs: median(done.map(({ latencyMs }) => latencyMs)),
    errorLines: sum(done, ({ sent }) => errorLines(sent).size),
    lostErrorLines: sum(done, ({ sent, text }) => countLostErrorLines(sent, text)),
    costUsd: sum(billed, ({ model, inputTokens, outputTokens }) => priceCall(prices, model, inputTokens, outputTokens)),
  };
}
