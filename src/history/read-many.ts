import { availableParallelism } from 'node:os';
import { setImmediate } from 'node:timers/promises';
import { sum } from '../base/lists.ts';
import { mapSideBySide } from '../base/side-by-side.ts';
import { crossesThreads, runsCommands } from '../policies/parse-policy.ts';
import { type Read, type Reading, readEntry } from './read-entry.ts';
import type { SessionFiles } from './stored-session.ts';
import type { WorkerPool } from './worker-pool.ts';

export interface ReadOptions {
  /** Sessions read at once. By default one a core, and no workers for small inputs. */
  jobs?: number;
  /** The worker entry. Without it everything runs on this thread. */
  workerScript?: string;
  /** Node's flags for a worker. By default, this process's. */
  workerFlags?: string[];
  /** Called before any worker starts, and again once they have all stopped. */
  onThreads?: (running: boolean) => void;
  onProgress?: (doneBytes: number, totalBytes: number) => void;
}

// A worker costs its start and its memory, so each must have this much to read.
const BYTES_A_THREAD = 24 << 20;
const MAX_DEFAULT_THREADS = 12;
// A message for each small session would cost more than reading it.
const BATCH_BYTES = 2 << 20;
// Opening a file takes as long as reading this much.
const FILE_BYTES = 16_384;

function bytesOf(files: SessionFiles): number {
  return sum(files, ({ bytes }) => bytes + FILE_BYTES);
}

/** Reads sessions on as many threads as pay, and hands each over as it is done. */
export async function readMany(
  sessions: SessionFiles[],
  reading: Reading,
  options: ReadOptions,
  onRead: (files: SessionFiles, read: Read) => void,
): Promise<void> {
  const largestFirst = sessions.toSorted((a, b) => bytesOf(b) - bytesOf(a));
  const totalBytes = sum(sessions, bytesOf);
  let doneBytes = 0;
  const advance = (bytes: number): void => {
    doneBytes += bytes;
    options.onProgress?.(doneBytes, totalBytes);
  };

  // With a user's hooks the work is theirs, and several sessions wait on their processes at once.
  if (reading.policies.some(({ choice }) => runsCommands(choice))) {
    await mapSideBySide(largestFirst, options.jobs ?? availableParallelism(), async (files) => {
      let left = 1;
      const onShare = (share: number): void => {
        left -= share;
        advance(share * bytesOf(files));
      };
      onRead(files, await readEntry(files, reading, onShare));
      onShare(left);
    });
    return;
  }

  const useful = Math.min(availableParallelism(), MAX_DEFAULT_THREADS, Math.floor(totalBytes / BYTES_A_THREAD));
  const threads = Math.max(1, Math.min(options.jobs ?? useful, sessions.length));
  const pool = threads > 1 ? await poolFor(reading, threads - 1, options) : undefined;
  const batches = toBatches(largestFirst, Math.min(BATCH_BYTES, totalBytes / threads / 8)).values();
  let failed = false;
  const lane = async (read: WorkerPool['read']): Promise<void> => {
    for (let next = batches.next(); !next.done && !failed; next = batches.next()) {
      const batch = next.value;
      for (const [at, result] of (await read(batch)).entries()) onRead(batch[at] as SessionFiles, result);
      advance(sum(batch, bytesOf));
    }
  };
  const readHere = async (batch: SessionFiles[]): Promise<Read[]> => {
    await setImmediate();
    return readBatch(batch, reading);
  };
  try {
    await Promise.all([
      lane(readHere),
      ...Array.from({ length: pool?.lanes ?? 0 }, () => lane((pool as WorkerPool).read)),
    ]);
  } finally {
    failed = true;
    await pool?.close();
    if (pool) options.onThreads?.(false);
  }
}

export async function readBatch(batch: SessionFiles[], reading: Reading): Promise<Read[]> {
  const results: Read[] = [];
  for (const files of batch) results.push(await readEntry(files, reading));
  return results;
}

async function poolFor(
  { plan, policies, collector, args, withCommands }: Reading,
  workers: number,
  options: ReadOptions,
): Promise<WorkerPool | undefined> {
  const choices = policies.map(({ choice }) => choice);
  if (options.workerScript === undefined || ![...plan.policies, ...choices].every(crossesThreads)) return undefined;
  options.onThreads?.(true);
  const setup = { plan, choices, collector: collector?.name, args, withCommands };
  return (await import('./worker-pool.ts')).startPool(options.workerScript, workers, setup, options.workerFlags);
}

function toBatches(sessions: SessionFiles[], minBytes: number): SessionFiles[][] {
  const batches: SessionFiles[][] = [];
  let room = 0;
  for (const files of sessions) {
    if (room <= 0) {
      batches.push([]);
      room = minBytes;
    }
    batches.at(-1)?.push(files);
    room -= bytesOf(files);
  }
  return batches;
}
