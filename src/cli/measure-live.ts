import { createSummariser } from '../anthropic/summariser.ts';
import { UsageError } from '../base/usage-error.ts';
import { mergeSamples, type Sample, sampleCollector } from '../live/live-sample.ts';
import { describeSending, type LiveMeasurement, measureSummaries } from '../live/measure-summaries.ts';
import { Prices } from '../pricing/prices.ts';
import type { Plan } from '../record/plan.ts';
import { bytes, count, counted, usd } from '../render/format.ts';
import { printable } from '../render/printable.ts';
import { confirm } from '../setup/confirm.ts';
import type { Transcripts } from '../setup/open-history.ts';
import { readHistory } from './read-history.ts';

export interface LiveFlags {
  sample?: number;
  seed: number;
  yes?: boolean;
}

const SAMPLE_SIZE = 20;
const TIMEOUT_MS = 120_000;

/** The one place where the command line uses the network. Undefined when no output would reach stage 2. */
export async function measureLive(
  transcripts: Transcripts,
  plan: Plan,
  { sample: size = SAMPLE_SIZE, seed, yes }: LiveFlags,
): Promise<LiveMeasurement | undefined> {
  const apiKey = process.env.ANTHROPIC_API_KEY;
  if (!apiKey) throw new UsageError('--live needs an API key in ANTHROPIC_API_KEY.');
  const { sessions } = await readHistory(transcripts, plan, { collector: sampleCollector, args: { size, seed } });
  const sample = mergeSamples(
    sessions.map(({ collected }) => collected as Sample),
    size,
  );
  if (sample.outputs.length === 0) {
    process.stderr.write('No output would reach stage 2, so --live sent nothing.\n');
    return undefined;
  }

  const prices = new Prices(plan.prices);
  const sending = describeSending(sample, prices);
  const models = [...new Set(sample.outputs.map(({ model }) => model))].join(' and ');
  const host = (process.env.ANTHROPIC_BASE_URL ?? '').replace(/\/\/[^/]*@/, '//') || 'the Anthropic API';
  const notice =
    `--live will send ${count(sample.outputs.length)} of ${counted(sample.population, 'large command output')} (${bytes(sending.bytes)}) from your ` +
    `transcripts to ${models} at ${host}, with secrets masked. It can cost at most ${usd(Math.ceil(sending.maxUsd * 100) / 100, 2)}.`;
  process.stderr.write(`${printable(notice)}\n`);
  if (!yes && !(await confirm('Send them?')))
    throw new UsageError('Nothing was sent. Confirm at the prompt, or pass --yes.');
  return measureSummaries(sample, createSummariser(apiKey, { timeoutMs: TIMEOUT_MS }), prices);
}
