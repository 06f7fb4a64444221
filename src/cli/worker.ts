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

const { plan, choices, collector: name, args, withCommands } = Tinypool.workerData as WorkerSetup;
const prices = new Prices(plan.prices);
const collector = COLLECTORS.find((candidate) => candidate.name === name);
const loader = new PolicyLoader(plan, new Warnings());
const policies = Promise.all(choices.map((choice) => loader.load(choice)));
let last: Promise<unknown> = policies;

/** Batches wait their turn, so that one session is in memory at a time. */
export default function readInWorker(batch: SessionFiles[]): Promise<Read[]> {
  const reading = last.then(async () =>
    readBatch(batch, { plan, prices, policies: await policies, collector, args, withCommands }),
  );
  last = reading;
  return reading;
}
