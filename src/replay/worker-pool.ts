import type { TranscriptFile } from '../transcript/find-files.ts';
import type { Plan } from './plan.ts';
import { failureIn, type GroupResult } from './replay-group.ts';

/** What each worker is told once. */
export interface WorkerSetup {
  plan: Plan;
  collector: string;
  args: unknown;
}

export interface WorkerPool<Detail> {
  replay(files: TranscriptFile[]): Promise<GroupResult<Detail>>;
  close(): Promise<void>;
}

// Most of what a worker parses is garbage at once. A young generation this large lets it die there.
const YOUNG_GENERATION_MB = 48;

export async function startPool<Detail>(
  script: string,
  threads: number,
  setup: WorkerSetup,
): Promise<WorkerPool<Detail>> {
  const { Tinypool } = await import('tinypool');
  const pool = new Tinypool({
    filename: script,
    minThreads: threads,
    maxThreads: threads,
    workerData: setup,
    resourceLimits: { maxYoungGenerationSizeMb: YOUNG_GENERATION_MB },
  });
  // A worker that dies between tasks fails the next task, which names its file.
  pool.on('error', () => {});
  return {
    replay: (files) =>
      pool.run(files).catch((error: Error) => {
        throw error.message.startsWith('Could not replay ') ? error : failureIn(files, error);
      }),
    close: () => pool.destroy(),
  };
}
