import { existsSync } from 'node:fs';
import { relative } from 'node:path';
import { dayOf } from '../base/days.ts';
import { cacheFolder } from '../base/own-folders.ts';
import { UsageError } from '../base/usage-error.ts';
import { Warnings } from '../base/warnings.ts';
import type { History, Needs } from '../history/history.ts';
import { loadHistory } from '../history/load-history.ts';
import type { Plan } from '../record/plan.ts';
import { BILL_QUESTION } from '../record/tally-bill.ts';
import { startProgress } from '../render/progress.ts';
import { findFiles, type TranscriptFile } from '../transcript/find-files.ts';
import { historyFolders } from '../transcript/history-folders.ts';
import { recordedTimes } from '../transcript/recorded-times.ts';
import type { ReplayFlags } from './flags.ts';
import { packagePath } from './package-path.ts';
import { printWarnings } from './print.ts';
import { limitHeapGrowth, tuneForBusyCores } from './tune-v8.ts';
import { userSettings } from './user-settings.ts';

const DEMO_FOLDER = 'transcripts';
// With this many, what is kept of them fills the heap, and collecting more often is cheap beside opening them.
const MANY_FILES = 20_000;

/** The transcripts that a command was pointed at. */
export interface Transcripts {
  files: TranscriptFile[];
  /** The paths under which they were found. */
  sources: string[];
  /** They are the user's own history, because no path was named. */
  own: boolean;
  flags: ReplayFlags;
  /** From finding the files. */
  warnings: Warnings;
}

export async function findTranscripts(
  paths: string[],
  flags: ReplayFlags,
  withResultFiles = false,
): Promise<Transcripts> {
  const warnings = new Warnings();
  if (flags.demo) {
    if (paths.length > 0) throw new UsageError('Give paths or --demo, not both.');
    const files = await findFiles([packagePath(DEMO_FOLDER)], warnings);
    const named = files.map((file) => ({ ...file, name: relative(packagePath('.'), file.name) }));
    return { files: named, sources: [DEMO_FOLDER], own: false, flags, warnings };
  }
  const places = paths.length > 0 ? paths : historyFolders(process.env, warnings);
  const sources = paths.length > 0 ? paths : places.filter(existsSync);
  const files = await findFiles(sources, warnings, withResultFiles);
  if (files.length > 0) return { files, sources, own: paths.length === 0, flags, warnings };
  await printWarnings(warnings.list(), flags);
  const looked = flags.redact
    ? ''
    : ` Looked for ${withResultFiles ? '.json and ' : ''}.jsonl files in:\n${places.map((place) => `  ${place}`).join('\n')}`;
  throw new UsageError(
    `No transcripts found.${looked}${withResultFiles ? '' : '\nName a file or folder, or see a sample with: hookreplay --demo'}`,
  );
}

/** Reads with a progress bar. It fails when nothing usable is left. */
export async function readHistory(
  { files, own, flags, warnings: earlier }: Transcripts,
  plan: Plan,
  needs: Needs = {},
): Promise<History> {
  const warnings = Warnings.of(earlier.list());
  limitHeapGrowth(files.length > MANY_FILES ? 12 : 50);
  const progress = startProgress(process.stderr);
  process.once('exit', progress.clear);
  const caches = flags.cache !== false && !flags.demo;
  const history = await loadHistory(files, { ...userSettings(flags, own, warnings), ...plan }, warnings, {
    ...needs,
    jobs: flags.jobs,
    cacheFolder: caches ? cacheFolder() : undefined,
    workerScript: packagePath('dist/worker.js'),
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
  if (history.ask(BILL_QUESTION).some(({ sums }) => sums.sessions > 0)) return history;

  await printWarnings(warnings.list(), flags);
  const filters = (['since', 'until', 'last', 'project', 'session'] as const)
    .filter((flag) => flags[flag] !== undefined)
    .map((flag) => `--${flag}`);
  const where = `${files.length} ${files.length === 1 ? 'file' : 'files'}`;
  throw new UsageError(
    filters.length > 0
      ? `No request in ${where} matches ${filters.join(' and ')}.${await datesThatExist(files, plan)}`
      : `No requests found in ${where}. See a sample with: hookreplay --demo`,
  );
}

/** Files from before the range were not read, so the dates come from the files themselves. */
async function datesThatExist(files: TranscriptFile[], { selection }: Plan): Promise<string> {
  if (selection.sinceMs === undefined && selection.untilMs === undefined) return '';
  const times = await recordedTimes(files);
  return times
    ? ` The history runs from ${dayOf(times.firstMs)} to ${dayOf(times.lastMs)}.`
    : ' Nothing there has a date.';
}
