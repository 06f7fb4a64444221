import { existsSync, readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import ndjson from 'ndjson';
import { errorText, UsageError } from '../base/usage-error.ts';
import { type OutputFile, writeOutput } from '../base/write-output.ts';
import type { Case } from './case.ts';
import { checkCase } from './case-schema.ts';

export interface StoredCase {
  line: number;
  case: Case;
}

/** A case file as it is on disk. Lines that we do not change are written back untouched. */
export interface CaseFileText {
  lines: string[];
  cases: StoredCase[];
}

// JSON leaves these as they are, and they can hide or reorder text in an editor or a code review.
const INVISIBLE = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

export function readCaseFile(file: string): CaseFileText {
  let content: string;
  try {
    content = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    throw new UsageError(`Cannot read ${file} as a UTF-8 case file: ${errorText(error)}`);
  }
  const lines = content === '' ? [] : content.replace(/\n$/, '').split('\n');
  const cases = lines.flatMap((line, index) =>
    line.trim() === '' ? [] : { line: index + 1, case: parseCase(line, `${file}:${index + 1}`) },
  );
  return { lines, cases };
}

export function readCaseFileIfAny(file: string): CaseFileText {
  return existsSync(file) ? readCaseFile(file) : { lines: [], cases: [] };
}

function parseCase(line: string, place: string): Case {
  let value: unknown;
  try {
    value = JSON.parse(line);
  } catch (error) {
    throw new UsageError(`${place}: a case is one JSON object on one line. ${errorText(error)}`);
  }
  return checkCase(value, place);
}

export async function toLines(cases: Case[]): Promise<string[]> {
  const stream = ndjson.stringify();
  const written = text(stream);
  for (const item of cases) stream.write(item);
  stream.end();
  const escaped = (character: string): string =>
    character.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return (await written)
    .split(/\r?\n/)
    .filter(Boolean)
    .map((line) => line.replace(INVISIBLE, escaped));
}

/** A case file as an output. Its first line only has to look like a case: every line is checked when it is read. */
export function caseOutput(path: string, inputs: string[]): OutputFile {
  return { path, inputs, kind: 'a case file', isOwnKind: (start) => /^\s*(\{|$)/.test(start) };
}

export function writeCaseFile(output: OutputFile, lines: string[]): void {
  // New lines take the file's own line ending.
  const ending = lines[0]?.endsWith('\r') ? '\r\n' : '\n';
  writeOutput(output, lines.map((line) => line.replace(/\r$/, '') + ending).join(''));
}
