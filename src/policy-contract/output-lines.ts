import { dropRedrawnFrames } from './progress-frames.ts';

/** An integer written the one way that a range can give back. */
export const PLAIN_INTEGER = /^(?:0|-?[1-9]\d{0,14})$/;

const ESC = '\x1b';
// ECMA-48: control sequences, strings that end on their own line, and two-character escapes.
const ESCAPE = new RegExp(
  `${ESC}(?:\\[[0-?]*[ -/]*[@-~]|[\\]P^_][^\x07${ESC}\\n]*(?:\x07|${ESC}\\\\)|[ -/]+[0-~]|[78=>cDEHM])?`,
  'g',
);
const ERROR_LINE =
  /\b(\w*error|errors|err|fail(?:s|ed|ure|ures|ing)?|fatal|panic(?:ked)?|\w*exception|traceback|segfault|denied)\b|[✗✘✖]/i;

// How tools report an error, as against source code that only mentions one.
const REPORTED_ERROR =
  /\b(?:[A-Z]\w*(?:Error|Exception)|[Ee]rror|[Ff]atal|panic)(?:\[\w+\]| TS\d+)?:(?: |$)|\b(?:ERROR|ERR!|FAIL|FAILED|FATAL)(?!\w)|^Traceback|\b[1-9]\d* (?:failed|failing|errors?)\b|[✗✘✖]/;

// Far quicker to rule out than the pattern above, every match of which holds one of these.
const REPORTED_HINT = /rror[:[]|rror TS|Exception|atal[:[ ]|panic|ERR|FA[IT]|Traceback|\d (?:fail|err)|[✗✘✖]/;

export function stripEscapes(text: string): string {
  return text.includes(ESC) ? text.replace(ESCAPE, '') : text;
}

/** Drops what only a terminal needs: escape sequences, and progress frames that were drawn over and may be no error. */
export function withoutPaint(text: string): string {
  const plain = stripEscapes(text);
  if (!plain.includes('\r')) return plain;
  return plain
    .split('\n')
    .map((line) => dropRedrawnFrames(line, (frame) => ERROR_LINE.test(frame)))
    .join('\n');
}

/** The distinct lines of an output that report an error, or with `widely`, that may. */
export function errorLines(text: string, widely = false): Set<string> {
  const pattern = widely ? ERROR_LINE : REPORTED_ERROR;
  const plain = stripEscapes(text);
  const lines = widely || REPORTED_HINT.test(plain) ? plain.split(/[\r\n]/) : [];
  return new Set(lines.filter((line) => pattern.test(line)).map((line) => line.trim()));
}

/** How many distinct error lines of `original` appear nowhere in `shown`. */
export function countLostErrorLines(original: string, shown: string): number {
  const errors = errorLines(original);
  if (errors.size === 0) return 0;
  const kept = stripEscapes(shown);
  const keptLines = new Set(kept.split('\n').map((line) => line.trim()));
  return [...errors].filter((line) => !keptLines.has(line) && !kept.includes(line)).length;
}
