import { workerData } from 'node:worker_threads';
import { carryCollector } from '../analysis/break-even.ts';
import { callsCollector, leaksCollector, totalsCollector } from '../analysis/calls.ts';
import { auditCollector } from '../analysis/collect-audit.ts';
import { sampleCollector } from '../analysis/live-sample.ts';
import { sessionsCollector } from '../analysis/sessions.ts';
import { casesCollector } from '../regression/collect-cases.ts';
import { diffCollector } from '../regression/diff.ts';
import { type Collector, type GroupResult, replayGroup, startEngine } from '../replay/replay-group.ts';
import { drain } from '../replay/shared-queue.ts';
import type { WorkerSetup, WorkerTask } from '../replay/worker-pool.ts';
import { Warnings } from '../session/warnings.ts';

const COLLECTORS: Collector<unknown, never>[] = [
  totalsCollector,
  callsCollector,
  leaksCollector,
  auditCollector,
  sessionsCollector,
  carryCollector,
  sampleCollector,
  diffCollector,
  casesCollector,
];

// tinypool puts its own data first.
const { plan, collector: name, args } = workerData[1] as WorkerSetup;
const engine = startEngine(plan, new Warnings());

export default async function replayInWorker({ queue, thread }: WorkerTask): Promise<GroupResult<unknown>[]> {
  const collector = COLLECTORS.find((candidate) => candidate.name === name);
  if (!collector) throw new Error(`No collector is named ${name}`);
  return drain(queue, thread, async (files) => replayGroup(files, await engine, collector, args as never));
}
