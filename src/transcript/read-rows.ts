import { asFields, type Fields, parseJson } from '../base/fields.ts';
import type { Warnings } from '../base/warnings.ts';
import { NotTextError, readLines } from './read-lines.ts';

// A fifth of the bytes that recent clients write. No figure depends on them, so they are not parsed.
const UNUSED_ROW = /^\{"type":"(api-request(?!-shape)[a-z-]*|file-history-snapshot)"/;

// A stream has many of these while the model thinks. With no second brace, no other row has run into it.
const THINKING_TICK = /^\{"type":"system","subtype":"thinking_tokens",[^{]*\}$/;

export type RowsOutcome = 'read' | 'empty' | 'failed';

/** Hands over each JSON object of a file: one a line, or pretty-printed, or in an array. */
export async function readRows(
  path: string,
  name: string,
  warnings: Warnings,
  onRow: (row: Fields, line: number, offset?: number, item?: number) => void,
  upTo?: number,
): Promise<RowsOutcome> {
  let outcome: RowsOutcome = 'empty';
  let pretty: string[] = [];
  let prettyLine = 0;

  const take = (value: unknown, text: string, line: number, offset?: number, item?: number): void => {
    const row = asFields(value);
    if (row) onRow(row, line, offset, item);
    else {
      const cause = text.includes('}\r{') ? 'rows end in CR alone; save it with LF' : undefined;
      warnings.add('bad-line', `${name}:${line}`, cause);
    }
  };
  const parse = (text: string, line: number, offset?: number): void => {
    outcome = 'read';
    if (THINKING_TICK.test(text)) return;
    const unused = UNUSED_ROW.exec(text)?.[1];
    // A cut row with the next one run into it must still be reported.
    if (unused && text.endsWith('}') && !text.includes('{"parentUuid"')) {
      onRow({ type: unused }, line);
      return;
    }
    const value = parseJson(text);
    if (Array.isArray(value) && value.length > 0) {
      for (const [item, row] of value.entries()) take(row, text, line, undefined, item);
    } else take(value, text, line, offset);
  };
  const flushPretty = (): void => {
    if (pretty.length > 0) parse(pretty.join('\n'), prettyLine);
    pretty = [];
  };
  const onLine = (raw: string | undefined, line: number, offset: number | undefined): void => {
    if (raw === undefined) {
      outcome = 'read';
      warnings.add('long-line', `${name}:${line}`);
      return;
    }
    // Trimming also drops a byte order mark and a carriage return.
    const text = raw.trim();
    if (text === '') return;
    if (pretty.length > 0) {
      const closes = raw[0] === '}' || raw[0] === ']';
      const continues = closes || raw[0] === ' ' || raw[0] === '\t';
      if (continues) pretty.push(text);
      if (closes || !continues) flushPretty();
      if (continues) return;
    }
    if (text === '{' || text === '[') {
      pretty = [text];
      prettyLine = line;
    } else parse(text, line, offset);
  };

  try {
    await readLines(path, onLine, upTo);
  } catch (error) {
    if (error instanceof NotTextError) warnings.add('not-text', name, error.message);
    else warnings.add('unreadable-file', name, fileErrorCause(error));
    outcome = 'failed';
  }
  flushPretty();
  return outcome;
}

/** Undefined for text that is not JSON. */

/** The cause of a file system or gzip error, without its path. Anything else is a bug and is thrown on. */
export function fileErrorCause(error: unknown): string {
  const { code, errno, message } = error as NodeJS.ErrnoException;
  if (typeof errno !== 'number' || !code) throw error;
  return code.startsWith('Z_') ? `gzip: ${message}` : (message.split(',')[0] ?? code);
}
