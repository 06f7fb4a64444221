import {
  accessSync,
  constants,
  existsSync,
  lstatSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { asFields, type Fields } from '../base/fields.ts';
import { parseStrictly } from '../base/json-file.ts';
import { errorText, UsageError } from '../base/usage-error.ts';
import { targetOf, writeOutput } from '../base/write-output.ts';
import { whyIgnored } from '../policies/ignored-settings.ts';

/** A settings file at one moment. */
export interface Snapshot {
  path: string;
  /** Where a link leads. */
  target: string;
  /** Every character, a byte order mark included. Null when there is no file. */
  text: string | null;
}

export function takeSnapshot(path: string): Snapshot {
  try {
    if (path.endsWith('.jsonl')) throw new Error('it is named like a transcript');
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats && isLink(path)) throw new Error(`it is a link to ${readlinkSync(path)}, which does not exist`);
    if (stats && !stats.isFile()) throw new Error(`it is ${stats.isDirectory() ? 'a folder' : 'not a regular file'}`);
    const text = stats ? new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(readFileSync(path)) : null;
    return { path, target: targetOf(path), text };
  } catch (error) {
    throw unusable(path, errorText(error));
  }
}

export function isLink(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() === true;
}

export function unusable(path: string, cause: string): UsageError {
  return new UsageError(`Cannot use ${path} as a settings file: ${cause}.`);
}

/** An empty or missing file has no settings. The error quotes nothing, since the file may hold a key. */
export function settingsIn({ path, text }: Pick<Snapshot, 'path' | 'text'>): Fields {
  if (!text?.trim()) return {};
  let settings: Fields | undefined;
  try {
    settings = asFields(parseStrictly(text.replace(/^\ufeff/, '')));
  } catch (error) {
    throw unusable(path, `it is not valid JSON in UTF-8 (${errorText(error)})`);
  }
  if (!settings) throw unusable(path, 'it does not hold a JSON object');
  return settings;
}

/** Fails on a file in which a change would have no effect. */
export function checkObeyed(file: Snapshot): void {
  const why = whyIgnored(settingsIn(file));
  if (why) throw unusable(file.path, `${why}, so Claude Code ignores the whole file. Mend that key first`);
}

export function checkWritable({ path, target, text }: Snapshot): void {
  const refuse = (cause: string): never => {
    throw new UsageError(`Cannot write ${path}: ${cause}. Nothing was changed.`);
  };
  if (text !== null && !isWritable(target)) refuse('it is read-only');
  let folder = dirname(target);
  while (!existsSync(folder) && folder !== dirname(folder)) folder = dirname(folder);
  if (!isWritable(folder)) refuse(`the folder ${folder} is read-only`);
}

/** The mode counts for root too: whoever set it meant the file to stay as it is. */
function isWritable(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return (statSync(path).mode & 0o222) !== 0;
  } catch {
    return false;
  }
}

export function checkUnchanged(shown: Snapshot): void {
  const now = takeSnapshot(shown.path);
  if (now.text !== shown.text || now.target !== shown.target)
    throw new UsageError(`${shown.path} changed since it was shown, so it was left alone. Run the command again.`);
}

/** Replaces the file in one step, or removes it, unless it has changed since the snapshot. */
export function replaceFile(shown: Snapshot, text: string | null): void {
  checkUnchanged(shown);
  if (text === null) rmSync(shown.path, { force: true });
  else if (shown.text !== null && isShared(shown.target)) overwrite(shown, text);
  else writeOutput({ path: shown.path, inputs: [], kind: 'a settings file', isOwnKind: () => true }, text);
}

/** Whether a new file in its place would lose a hard link, its owner or its group. */
function isShared(path: string): boolean {
  const { nlink, uid, gid } = statSync(path);
  return nlink > 1 || uid !== (process.geteuid?.() ?? uid) || gid !== (process.getegid?.() ?? gid);
}

/** Spaces cover the rest of the old text, so the file is whole JSON even if the process dies before it is cut short. */
function overwrite({ path, target, text: old }: Snapshot, text: string): void {
  const bytes = Buffer.byteLength(text);
  try {
    const padding = ' '.repeat(Math.max(0, Buffer.byteLength(old ?? '') - bytes));
    writeFileSync(target, text + padding, { flag: 'r+', flush: true });
    truncateSync(target, bytes);
  } catch (error) {
    throw new UsageError(`Cannot write ${path}: ${errorText(error)}`);
  }
}
