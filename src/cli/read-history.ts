import { sum } from '../base/lists.ts';
import type { History, Needs } from '../history/history.ts';
import type { Plan } from '../record/plan.ts';
import { startProgress } from '../render/progress.ts';
import { openHistory, type Transcripts } from '../setup/open-history.ts';
import { limitHeapGrowth, tuneForBusyCores } from './tune-v8.ts';

// With this many, what is kept of them fills the heap, and collecting more often is cheap beside opening them.
const MANY_FILES = 20_000;
const LARGE_BYTES = 700e6;
const HUGE_FILE_BYTES = 50e6;

/** Reads as only a command may: with a progress bar and V8 tuned, and saving the cache at exit. */
export async function readHistory(transcripts: Transcripts, plan: Plan, needs: Needs = {}): Promise<History> {
  const { files } = transcripts;
  if (files.length > MANY_FILES) limitHeapGrowth(12);
  else if (sum(files, ({ bytes }) => bytes) > LARGE_BYTES || files.some(({ bytes }) => bytes > HUGE_FILE_BYTES))
    limitHeapGrowth(50);
  const progress = startProgress(process.stderr);
  process.once('exit', progress.clear);
  const history = await openHistory(transcripts, plan, {
    ...needs,
    onThreads: tuneForBusyCores,
    onProgress(done, total) {
      if (done < total) progress.update(done, total);
      else progress.clear();
    },
  }).finally(() => {
    progress.clear();
    process.off('exit', progress.clear);
  });
  // By then the command has asked all its questions, and has printed its answer.
  process.once('exit', () => history.saveCache());
  return history;
}
