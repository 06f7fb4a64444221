import { existsSync } from 'node:fs';
import { relative } from 'node:path';
import { dayOf } from '../base/days.ts';
import { cacheFolder } from '../base/own-folders.ts';
import { UsageError } from '../base/usage-error.ts';
import { type Warning, Warnings } from '../base/warnings.ts';
import type { History, HistoryOptions } from '../history/history.ts';
import { loadHistory } from '../history/load-history.ts';
import type { Plan } from '../record/plan.ts';
import { hasDates } from '../record/selection.ts';
import { BILL_QUESTION } from '../record/tally-bill.ts';
import { findFiles, type TranscriptFile } from '../transcript/find-files.ts';
import { historyFolders } from '../transcript/history-folders.ts';
import { recordedTimes } from '../transcript/recorded-times.ts';
import type { Asked } from './asked.ts';
import { packagePath } from './package-path.ts';
import { placeWarnings } from './privacy.ts';
import { userSettings } from './user-settings.ts';

const DEMO_FOLDER = 'transcripts';
const WHAT_TO_TRY = `
Try one of these:
  hookreplay --demo          a sample report
  hookreplay FOLDER          transcripts that are kept elsewhere
  hookreplay --help          every command`;

/** The transcripts that a command was pointed at. */
export interface Transcripts {
  files: TranscriptFile[];
  /** The paths under which they were found. */
  sources: string[];
  /** They were not looked for in Claude Code's own folders. */
  named: boolean;
  asked: Asked;
  /** From finding the files. */
  warnings: Warnings;
}

export async function findTranscripts(paths: string[], asked: Asked, withResultFiles = false): Promise<Transcripts> {
  const warnings = new Warnings();
  if (asked.demo) {
    if (paths.length > 0) throw new UsageError('Give paths or --demo, not both.');
    const files = await findFiles([packagePath(DEMO_FOLDER)], warnings);
    const shown = files.map((file) => ({ ...file, name: relative(packagePath('.'), file.name) }));
    return { files: shown, sources: [DEMO_FOLDER], named: true, asked, warnings };
  }
  const places = paths.length > 0 ? paths : historyFolders(process.env, warnings);
  const sources = paths.length > 0 ? paths : places.filter(existsSync);
  const files = await findFiles(sources, warnings, withResultFiles);
  if (files.length > 0) return { files, sources, named: paths.length > 0, asked, warnings };
  const looked = asked.redact
    ? ''
    : ` Looked for ${withResultFiles ? '.json and ' : ''}.jsonl files in:\n${places.map((place) => `  ${place}`).join('\n')}`;
  throw new UsageError(
    `No transcripts found.${looked}${await causesIn(warnings.list(), asked)}${withResultFiles ? '' : WHAT_TO_TRY}`,
  );
}

/** Reads them. It fails when nothing usable is left. */
export async function openHistory(transcripts: Transcripts, plan: Plan, options: HistoryOptions): Promise<History> {
  const { files, asked } = transcripts;
  const warnings = Warnings.of(transcripts.warnings.list());
  const { inPlace, governed } = userSettings(transcripts, warnings);
  const history = await loadHistory(files, { inPlace, ...plan }, warnings, {
    governed,
    jobs: asked.jobs,
    cacheFolder: asked.cache && !asked.demo ? cacheFolder() : undefined,
    workerScript: packagePath('dist/worker.js'),
    ...options,
  });
  if (history.ask(BILL_QUESTION).some(({ sums }) => sums.sessions > 0)) return history;

  history.saveCache();
  const filters = (['since', 'until', 'last', 'project', 'session'] as const)
    .filter((flag) => asked[flag] !== undefined)
    .map((flag) => `--${flag}`);
  const where = `${files.length} ${files.length === 1 ? 'file' : 'files'}`;
  const causes = await causesIn(warnings.list(), asked);
  throw new UsageError(
    filters.length > 0
      ? `No request in ${where} matches ${filters.join(' and ')}.${await datesThatExist(files, plan)}${causes}`
      : `No requests found in ${where}.${causes}${WHAT_TO_TRY}`,
  );
}

async function causesIn(warnings: Warning[], asked: Asked): Promise<string> {
  return (await placeWarnings(warnings, asked)).map(({ code, message }) => `\nwarning [${code}] ${message}`).join('');
}

/** Files from before the range were not read, so the dates come from the files themselves. */
async function datesThatExist(files: TranscriptFile[], { selection }: Plan): Promise<string> {
  if (!hasDates(selection)) return '';
  const times = await recordedTimes(files);
  return times
    ? ` The history runs from ${dayOf(times.firstMs)} to ${dayOf(times.lastMs)}.`
    : ' Nothing there has a date.';
}
