// Any program can print a file. Where the command does not show it, the output may: it holds the text of a file that
// the command names, and that the session saw at another time.
import { stripVTControlCharacters } from 'node:util';
import type { FileFacts, Printed } from '../session/files.ts';
import type { RawOutput } from '../session/raw-output.ts';

/** Some lines of a file, as a Read showed them. */
export interface Excerpt {
  startLine: number;
  text: string;
}

export interface NamedFile {
  facts: FileFacts;
  excerpt: Excerpt | undefined;
}

const MIN_LINES = 100;
const MIN_BYTES = 8000;
// Fewer lines in a row can match by chance, or be the context of an error.
const MIN_RUN_LINES = 12;
const MIN_RUN_BYTES = 2000;
// Their arguments tell whether they print a file or search it, and a search is no leak however much it finds.
const SEARCH = /(?<![\w./-])(?:[ef]?grep|rg|ag|ack|g?awk|sed)\s/;
const DIFF = /^@@ -\d/m;
const LINE_NUMBER = /^ *\d+(?:\t|: ?| [|│] )/;

/** Whether a command's output is worth comparing with files. */
export function mayHoldFiles(command: string, { lines, bytes, text }: RawOutput): boolean {
  return (lines >= MIN_LINES || bytes >= MIN_BYTES) && !SEARCH.test(command) && !DIFF.test(text);
}

/** The words of a command that may be paths, in inline code too. */
export function pathsIn(command: string): Set<string> {
  return new Set(command.match(/[^\s"'`;&|<>(),=]+/g));
}

/** How much of an output is the text of these files; undefined when nothing shows that any is. */
export function recogniseFiles(output: RawOutput, files: NamedFile[]): Printed | undefined {
  if (files.length === 0) return undefined;
  const shown = linesOf(stripVTControlCharacters(output.text));
  const matched = new Set<number>();
  let [whole, possible] = [false, false];
  for (const { facts, excerpt } of files) {
    const sample = facts.text === undefined ? excerpt : { startLine: 1, text: facts.text };
    const asLong =
      facts.maxLines - facts.minLines <= 1 &&
      facts.minLines >= MIN_LINES &&
      Math.abs(output.lines - facts.minLines) <= 1;
    const before = matched.size;
    if (asLong && sample && linesUp(shown, sample)) for (const at of shown.keys()) matched.add(at);
    else if (facts.text !== undefined) for (const at of runsOf(shown, linesOf(facts.text))) matched.add(at);
    whole ||= matched.size - before >= Math.max(1, facts.maxLines - 1);
    possible ||= asLong && !sample;
  }
  if (matched.size === 0 && !possible) return undefined;
  // Of a shortened output, only a part is left to compare.
  const scale = output.complete ? 1 : output.lines / shown.length;
  const minLines = Math.min(output.lines, Math.round(matched.size * scale));
  const minBytes = Math.min(output.bytes, Math.round(bytesOf(shown.filter((_, at) => matched.has(at))) * scale));
  return {
    minLines,
    minBytes,
    maxLines: possible ? output.lines : minLines,
    maxBytes: possible ? output.bytes : minBytes,
    whole,
  };
}

function linesOf(text: string): string[] {
  return text
    .trimEnd()
    .split('\n')
    .map((line) => line.trimEnd());
}

function bytesOf(lines: string[]): number {
  return lines.length === 0 ? 0 : Buffer.byteLength(lines.join('\n')) + 1;
}

/** Each line of the excerpt ends the line at its own place, as after `git blame`. */
function linesUp(shown: string[], { startLine, text }: Excerpt): boolean {
  const lines = linesOf(text).slice(0, Math.max(0, shown.length - startLine + 1));
  return lines.some(Boolean) && lines.every((line, at) => shown[startLine - 1 + at]?.endsWith(line.trim()));
}

/** The places in `shown` that lie in a long run of lines which follow each other in the file too. */
function runsOf(shown: string[], file: string[]): number[] {
  const pairs = new Set(file.map((line, at) => `${file[at - 1]}\n${line}`));
  const bare = shown.map((line) => line.replace(LINE_NUMBER, '').replace(/^ *\d+$/, ''));
  const follows = (lines: string[], at: number): boolean => pairs.has(`${lines[at - 1]}\n${lines[at]}`);
  const places: number[] = [];
  for (let start = 0, end = 1; start < shown.length; start = end++) {
    while (end < shown.length && (follows(shown, end) || follows(bare, end))) end++;
    const run = bare.slice(start, end);
    const long = new Set(run).size >= MIN_RUN_LINES || (run.length > 1 && bytesOf(run) >= MIN_RUN_BYTES);
    for (let at = start; long && at < end; at++) places.push(at);
  }
  return places;
}
