import { existsSync } from 'node:fs';
import { dirname, sep } from 'node:path';
import { asFields, parseJson } from '../../base/fields.ts';
import { UsageError } from '../../base/usage-error.ts';
import { Warnings } from '../../base/warnings.ts';
import type { Case } from '../../cases/case.ts';
import { readCaseFile } from '../../cases/case-file.ts';
import { starterCases } from '../../cases/starter.ts';
import { findFiles, type TranscriptFile } from '../../transcript/find-files.ts';
import { groupFiles } from '../../transcript/group-files.ts';
import { readLines } from '../../transcript/read-lines.ts';
import { sessionFolder } from '../../transcript/side-files.ts';

/** A recorded call or event, with the files of its session. */
export interface RecordedPlace {
  files: TranscriptFile[];
  at: { file: TranscriptFile; line: number } | { id: string };
}

export type Place = RecordedPlace | { source: string; case: Case };

/** `history` is searched for an id, and for a file that is not where `where` says. */
export async function findPlace(where: string, history: () => Promise<TranscriptFile[]>): Promise<Place> {
  const [, name, digits] = /^(.+):(\d+)$/s.exec(where) ?? [];
  const line = Number(digits);
  if (name === undefined) {
    if (existsSync(where) || !/^[\w.:-]+$/.test(where)) throw new UsageError(`Name a line too, as in ${where}:12.`);
    return withId(where, await history());
  }
  if (name === 'starter' && !existsSync(name)) return caseAt(starterCases()[line - 1], where);
  if (!existsSync(name)) {
    const files = await history().catch(() => []);
    const file = files.find((each) => each.name === name || each.name.endsWith(sep + name));
    if (!file) throw new UsageError(`There is no file ${name}. Give the file and line as a list prints them.`);
    return { files: sessionOf(file, files), at: { file, line } };
  }
  const [file] = await findFiles([name], new Warnings());
  if (!file || file.name !== name) throw new UsageError(`${name} is not a transcript or a case file.`);
  if (await holdsCases(file)) return caseAt(readCaseFile(name).cases.find((each) => each.line === line)?.case, where);
  const stem = sessionFolder(name);
  // Older clients keep a subagent's file beside the session's.
  const around = [name, ...[stem, `${stem}.jsonl`, `${stem}.jsonl.gz`].filter(existsSync)];
  const files = await findFiles(/(^|[\\/])agent-[^\\/]*$/.test(stem) ? [dirname(name)] : around, new Warnings());
  return { files: sessionOf(file, files), at: { file, line } };
}

function caseAt(item: Case | undefined, source: string): Place {
  if (!item) throw new UsageError(`There is no case at ${source}.`);
  return { source, case: item };
}

function sessionOf(file: TranscriptFile, files: TranscriptFile[]): TranscriptFile[] {
  return groupFiles(files).find((group) => group.some(({ path }) => path === file.path)) ?? [file];
}

/** A case's version is a number, and a transcript's is the client's. */
async function holdsCases({ path }: TranscriptFile): Promise<boolean> {
  let first: string | undefined;
  await readLines(
    path,
    (text) => {
      first ||= text?.trim();
    },
    1 << 20,
  );
  return typeof asFields(parseJson(first ?? ''))?.version === 'number';
}

async function withId(id: string, files: TranscriptFile[]): Promise<Place> {
  const field = new RegExp(`"id":\\s*"${id.replaceAll('.', '\\.')}"`);
  for (const file of files.toSorted((a, b) => b.modifiedMs - a.modifiedMs)) {
    let found = false;
    await readLines(file.path, (text = '') => {
      found ||= text.includes(id) && field.test(text);
    }).catch(() => {});
    if (found) return { files: sessionOf(file, files), at: { id } };
  }
  throw new UsageError(
    `No call has the id ${id} in the ${files.length === 1 ? 'transcript' : `${files.length} transcripts`} searched. Name their folder after the id.`,
  );
}
