import type { PolicyChoice } from '../policies/parse-policy.ts';
import type { Plan } from '../record/plan.ts';
import { failureIn, type Read } from './read-entry.ts';
import type { SessionFiles } from './stored-session.ts';

/** What each worker is told once. */
export interface WorkerSetup {
  plan: Plan;
  choices: PolicyChoice[];
  collector: string | undefined;
  args: unknown;
  withCommands: boolean | undefined;
}

export interface WorkerPool {
  /** How many batches it takes at once. A worker has its next ones waiting, since this thread is often too busy to send. */
  lanes: number;
  read(batch: SessionFiles[]): Promise<Read[]>;
  close(): Promise<void>;
}

const LANES_A_WORKER = 3;

export async function startPool(
  script: string,
  workers: number,
  setup: WorkerSetup,
  execArgv?: string[],
): Promise<WorkerPool> {
  const { Tinypool } = await import('tinypool');
  const pool = new Tinypool({
    filename: script,
    minThreads: workers,
    maxThreads: workers,
    concurrentTasksPerWorker: LANES_A_WORKER,
    workerData: setup,
    execArgv,
    // From Node 24 on, a worker would take about 100 MB more without a limit, and be no quicker. Several get less each.
    resourceLimits: { maxYoungGenerationSizeMb: workers > 1 ? 24 : 48 },
  });
  // A worker that crashes fails its task, which is where we report it. The pool does not notice one that just exits.
  pool.on('error', () => {});
  // Racing each task against one promise would keep every result alive until the end.
  const waiting = new Set<(error: Error) => void>();
  let gone: Error | undefined;
  const exited = new Promise<void>((resolve) => {
    for (const thread of pool.threads)
      thread.once('exit', () => {
        gone = new Error('its worker exited');
        for (const reject of waiting) reject(gone);
        resolve();
      });
  });
  const run = (batch: SessionFiles[]): Promise<Read[]> =>
    new Promise((resolve, reject) => {
      if (gone) return reject(gone);
      waiting.add(reject);
      pool
        .run(batch)
        .then(resolve, reject)
        .finally(() => waiting.delete(reject));
    });
  return {
    lanes: workers * LANES_A_WORKER,
    read: (batch) =>
      run(batch).catch((error: Error) => {
        throw error.message.startsWith('Could not replay ')
          ? Object.assign(error, { name: 'ReplayFailure' })
          : failureIn(batch[0] ?? [], error);
      }),
    // Destroying waits for every worker to exit, also for one that already has.
    close: () => Promise.race([pool.destroy(), exited]),
  };
}
