import {
  createReadStream,
  createWriteStream,
  type Dirent,
  existsSync,
  readdirSync,
  realpathSync,
  type Stats,
  statSync,
} from 'node:fs';
import { basename, join, sep } from 'node:path';
import { compareText } from '../base/lists.ts';
import { UsageError } from '../base/usage-error.ts';
import type { Warnings } from '../base/warnings.ts';
import { makeWorkFolder, removeWorkFolder } from '../base/work-folders.ts';
import { fileErrorCause } from './read-rows.ts';

export interface TranscriptFile {
  /** Read no further than the last whole line within this many bytes, once unpacked. */
  upTo?: number;
  /** Where to read it, with links resolved. */
  path: string;
  /** What to call it: the path as the user would reach it. */
  name: string;
  bytes: number;
  modifiedMs: number;
  /** When anything about it last changed. No program can set this back. */
  changedMs: number;
}

const TRANSCRIPT = /\.(jsonl|ndjson)(\.gz)?$/i;
const RESULT_FILE = /(?<!\.meta)\.json(\.gz)?$/i;

const IN_A_CONFIG_FOLDER = /^(plugins|history\.jsonl|settings\.json|\.claude\.json|shell-snapshots|statsig)$/;

/** Leaves out what the client keeps beside its transcripts: saved results, indexes, journals, plugins and so on. */
function withoutSideFiles(folder: string, entries: Dirent[]): Dirent[] {
  const named = (name: string): Dirent[] => entries.filter((entry) => entry.name === name);
  const isConfig = (): boolean =>
    basename(folder) === '.claude' || entries.some(({ name }) => IN_A_CONFIG_FOLDER.test(name));
  if (named('projects').length > 0 && isConfig()) return named('projects');
  // A Cowork task's audit log repeats its transcript, and the rest is the task's own files.
  if (named('audit.jsonl').length > 0 && existsSync(join(folder, '.claude', 'projects'))) return named('.claude');
  const inSubagents = folder.includes(`${sep}subagents${sep}`);
  return entries.filter(
    ({ name }) =>
      name !== 'tool-results' && name !== 'sessions-index.json' && !(inSubagents && name === 'journal.jsonl'),
  );
}

/** Each transcript under `paths`, once, in a fixed order. A file that is named outright may have any extension. */
export async function findFiles(
  paths: string[],
  warnings: Warnings,
  withResultFiles = false,
): Promise<TranscriptFile[]> {
  const files = new Map<string, TranscriptFile>();
  const folders = new Set<string>();
  const add = (path: string, name: string, stats: Stats): void => {
    if (!files.has(path))
      files.set(path, { path, name, bytes: stats.size, modifiedMs: stats.mtimeMs, changedMs: stats.ctimeMs });
  };

  const walk = (real: string, name: string, realPrefix = prefixOf(real), namePrefix = prefixOf(name)): void => {
    if (folders.has(real)) return;
    folders.add(real);
    const entries = attempt(name, warnings, () => readdirSync(real, { withFileTypes: true })) ?? [];
    for (const entry of withoutSideFiles(real, entries).sort((a, b) => compareText(a.name, b.name))) {
      const wanted = TRANSCRIPT.test(entry.name) || (withResultFiles && RESULT_FILE.test(entry.name));
      if (!wanted && !entry.isDirectory() && !entry.isSymbolicLink()) continue;
      const childName = namePrefix + entry.name;
      const child = realPrefix + entry.name;
      if (entry.isDirectory()) {
        walk(child, childName, child + sep, childName + sep);
        continue;
      }
      const found = attempt(childName, warnings, () => {
        const path = entry.isSymbolicLink() ? realpathSync(child) : child;
        return { path, stats: statSync(path) };
      });
      if (found?.stats.isDirectory()) walk(found.path, childName);
      else if (found?.stats.isFile() && wanted) add(found.path, childName, found.stats);
      else if (found && wanted) warnings.add('not-a-file', childName);
    }
  };

  for (const name of [...new Set(paths)].sort(compareText)) {
    const stats = name === '-' ? undefined : statNamed(name);
    if (stats?.isDirectory()) walk(realpathSync(name), name);
    else if (stats?.isFile()) add(realpathSync(name), name, stats);
    else {
      const copy = await spool(name);
      add(copy, name === '-' ? 'stdin' : name, statSync(copy));
    }
  }
  return [...files.values()].sort((a, b) => compareText(a.path, b.path));
}

/** What `join` would put before a name in this folder. */
function prefixOf(folder: string): string {
  return join(folder, '_').slice(0, -1);
}

function statNamed(name: string): Stats {
  try {
    const stats = statSync(name);
    if (stats.isFile() || stats.isDirectory() || stats.isFIFO() || name === '/dev/stdin') return stats;
  } catch (error) {
    throw new UsageError(
      `Cannot read ${name}: ${fileErrorCause(error)}. Give transcript files, folders, or - for stdin.`,
    );
  }
  throw new UsageError(`${name} is a device or a socket. Give transcript files, folders, or - for stdin.`);
}

/** Undefined, with a warning, when the file system refuses. */
export function attempt<T>(name: string, warnings: Warnings, action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    warnings.add('unreadable-file', name, fileErrorCause(error));
    return undefined;
  }
}

/** Copies a pipe to a private file, because a session that shares requests with another is read twice. */
async function spool(name: string): Promise<string> {
  const { pipeline } = await import('node:stream/promises');
  const folder = makeWorkFolder();
  process.once('exit', () => removeWorkFolder(folder));
  const copy = join(folder, 'stdin.jsonl');
  await pipeline(
    name === '-' || name === '/dev/stdin' ? process.stdin : createReadStream(name),
    createWriteStream(copy),
  );
  return copy;
}
