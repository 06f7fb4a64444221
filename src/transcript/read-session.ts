import { readFileSync, statSync } from 'node:fs';
import { dirname, normalize } from 'node:path';
import { asFields, asText, type Fields } from '../base/fields.ts';
import { sum } from '../base/lists.ts';
import { Warnings } from '../base/warnings.ts';
import type { Session, Skipped, Thread } from '../session/session.ts';
import type { FileLog } from './file-log.ts';
import type { TranscriptFile } from './find-files.ts';
import { joinLogs } from './join-logs.ts';
import { billCompactions } from './read-compactions.ts';
import { fileErrorCause, readRows } from './read-rows.ts';
import { RowReader } from './row-reader.ts';
import { metaFile, sessionFolder } from './side-files.ts';

/** Reads files that belong together. Without `keepText`, text that no built-in policy needs is dropped at once. */
export async function readSession(files: TranscriptFile[], warnings: Warnings, keepText: boolean): Promise<Session> {
  const logs: FileLog[] = [];
  const skipped: Skipped[] = [];
  for (const file of files) {
    const log = await readFile(file, warnings, keepText, skipped);
    if (log) logs.push(log);
  }
  const session = joinLogs(logs, keepText);
  session.paths = new Map(files.map(({ name, path }) => [name, path]));
  session.skipped = skipped;
  await billCompactions(session, files, warnings);
  return session;
}

async function readFile(
  file: TranscriptFile,
  warnings: Warnings,
  keepText: boolean,
  skipped: Skipped[],
): Promise<FileLog | undefined> {
  const own = new Warnings();
  const reader = new RowReader(file, own, keepText);
  const outcome = await readRows(file.path, file.name, own, reader.read.bind(reader), file.upTo);
  if (outcome === 'empty') warnings.add('empty-file', file.name);
  else if (outcome === 'read' && !reader.recognised) {
    // One warning says more than one for each of its lines.
    warnings.add('not-a-transcript', file.name);
    warnings.merge(
      own.list().filter(({ code, count }) => code === 'long-line' || (code === 'bad-line' && count === 1)),
    );
  } else warnings.merge(own.list());

  const log = reader.finish();
  const sessionId = (log.totals.at(-1) ?? [...log.drafts.values()].at(-1)?.request.thread)?.sessionId;
  const lines = sum(own.list(), ({ code, count }) => (code === 'bad-line' || code === 'long-line' ? count : 0));
  const count = lines + reader.skippedRows;
  if (outcome === 'failed' || (lines > 0 && !reader.recognised))
    skipped.push({ cause: 'skipped-file', sessionId, count: 1 });
  else if (count > 0 && reader.recognised) skipped.push({ cause: 'skipped-line', sessionId, count });
  if (!reader.recognised) return undefined;

  const meta = readMeta(file, warnings);
  const locate = (sessionId: string): void => {
    if (!log.projects.has(sessionId)) log.projects.set(sessionId, dirname(sessionFolder(normalize(file.name))));
  };
  let thread: Thread | undefined;
  for (const { request } of log.drafts.values()) {
    if (request.thread === thread) continue;
    thread = request.thread;
    locate(thread.sessionId);
    if (thread.agentId === undefined || !meta) continue;
    thread.agentType = asText(meta.agentType);
    if (meta.isFork === true) thread.fork = true;
    if (typeof meta.toolUseId === 'string') log.agentCallIds.set(thread.agentId, meta.toolUseId);
  }
  for (const { sessionId } of log.totals) locate(sessionId);
  return log;
}

function readMeta(file: TranscriptFile, warnings: Warnings): Fields | undefined {
  const path = metaFile(file.path);
  if (path === undefined) return undefined;
  const name = metaFile(file.name) ?? file.name;
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return undefined;
    return asFields(JSON.parse(readFileSync(path, 'utf8').trim()));
  } catch (error) {
    if (error instanceof SyntaxError) warnings.add('bad-line', `${name}:1`);
    else warnings.add('unreadable-file', name, fileErrorCause(error));
    return undefined;
  }
}
