import { closeSync, openSync } from 'node:fs';
import { asFields, asList, asText, type Fields, parseJson } from '../base/fields.ts';
import { Warnings } from '../base/warnings.ts';
import type { Source, ToolCall } from '../session/session.ts';
import { readLineAt } from './read-lines.ts';
import { fileErrorCause, readRows } from './read-rows.ts';

export { quoteInRow } from './read-quotes.ts';
export { sideFiles } from './side-files.ts';

/** The row at each source in one file. It is undefined where the file is gone or no longer has a row there. */
export async function rereadRows(path: string, sources: Source[]): Promise<(Fields | undefined)[]> {
  if (sources.every(({ offset }) => offset !== undefined)) return readAtOffsets(path, sources);
  const keyOf = (line: number, item = 0): string => `${line} ${item}`;
  const rows = new Map<string, Fields | undefined>(sources.map(({ line, item }) => [keyOf(line, item), undefined]));
  // The first reading has already warned of any damage.
  await readRows(path, path, new Warnings(), (row, line, _, item) => {
    if (rows.has(keyOf(line, item))) rows.set(keyOf(line, item), row);
  });
  return sources.map(({ line, item }) => rows.get(keyOf(line, item)));
}

function readAtOffsets(path: string, sources: Source[]): (Fields | undefined)[] {
  let descriptor: number | undefined;
  try {
    return sources.map(({ offset = 0 }) => {
      descriptor ??= openSync(path, 'r');
      return asFields(parseJson(readLineAt(descriptor, offset).trim()));
    });
  } catch (error) {
    // This throws on anything that the file system did not cause.
    fileErrorCause(error);
    return sources.map(() => undefined);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** One call of an assistant row, a stream event or a progress row. A stream event gives no folder, so `cwd` is empty. */
export function callInRow(row: Fields, toolUseId: string): Pick<ToolCall, 'tool' | 'input' | 'cwd'> | undefined {
  const response = row.type === 'progress' ? asFields(asFields(row.data)?.message) : row;
  const block = asList(asFields(response?.message)?.content)
    .map(asFields)
    .find((item) => item?.type === 'tool_use' && item.id === toolUseId);
  const tool = asText(block?.name);
  return tool === undefined ? undefined : { tool, input: asFields(block?.input) ?? {}, cwd: asText(row.cwd) ?? '' };
}
