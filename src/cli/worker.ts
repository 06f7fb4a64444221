import { Tinypool } from 'tinypool';
import { Warnings } from '../base/warnings.ts';
import { casesCollector } from '../features/capture/collect-cases.ts';
import type { Read } from '../history/read-entry.ts';
import { readBatch } from '../history/read-many.ts';
import type { SessionFiles } from '../history/stored-session.ts';
import type { WorkerSetup } from '../history/worker-pool.ts';
import { sampleCollector } from '../live/live-sample.ts';
import { Prices } from '../pricing/prices.ts';
import { PolicyLoader } from '../record/load-policy.ts';
import type { Collector } from '../record/replay-session.ts';

const COLLECTORS: Collector<unknown, unknown>[] = [sampleCollector, casesCollector];

const { choices, collector: name, ...setup } = Tinypool.workerData as WorkerSetup;
const loader = new PolicyLoader(setup.plan, new Warnings());
const reading = Promise.all(choices.map((choice) => loader.load(choice))).then((policies) => ({
  ...setup,
  policies,
  prices: new Prices(setup.plan.prices),
  collector: COLLECTORS.find((candidate) => candidate.name === name),
}));
let last: Promise<unknown> = reading;

/** Batches wait their turn, so that one session is in memory at a time. */
export default function readInWorker(batch: SessionFiles[]): Promise<Read[]> {
  const done = last.then(async () => readBatch(batch, await reading));
  last = done;
  return done;
}
