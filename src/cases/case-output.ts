import { asLooseCount, type Fields } from '../base/fields.ts';
import { asClientShows } from '../policy-contract/client-limits.ts';
import type { Call, Output } from '../policy-contract/policy.ts';
import type { Files } from '../session/files.ts';
import { countLines } from '../session/text-size.ts';
import { standIn } from '../user-hooks/stand-in.ts';

const READ_LINES = 2000;

/** What a Read shows of a file's filler. Other calls print nothing. */
export function usualOutput({ tool, path, input }: Call, files: Files): string {
  const facts = tool === 'Read' && path !== undefined ? files.stat(path) : 'missing';
  if (facts === 'missing' || facts.binary) return '';
  const first = asLooseCount(input.offset) || 1;
  const lines = standIn(facts)
    .toString()
    .split('\n', first - 1 + (asLooseCount(input.limit) || READ_LINES));
  return lines
    .slice(first - 1)
    .map((line, index) => `${first + index}\t${line}`)
    .join('\n');
}

export function outputOf(call: Call, printed: string, exitCode: number): Output {
  const isError = exitCode !== 0;
  const text = printed.trimEnd();
  const bytes = Buffer.byteLength(text);
  const exitLine = isError ? `Exit code ${exitCode}\n` : '';
  const raw = call.command && { text, bytes, lines: countLines(text), complete: true, exitLine };
  const shown = raw ? asClientShows(call, text, bytes, exitLine || undefined) : { text, bytes, previewed: false };
  return { ...shown, lines: countLines(shown.text), isError, raw, printed: undefined, response: undefined };
}

/** What the tools that change a file tell a hook afterwards. Other answers are rebuilt from the output. */
export function usualResponse({ tool, path: filePath, input }: Call): Fields | undefined {
  const both = { filePath, originalFile: null, structuredPatch: [], userModified: false };
  if (tool === 'Write') return { type: 'create', content: input.content, ...both };
  const { old_string: oldString, new_string: newString, replace_all: replaceAll = false } = input;
  return tool === 'Edit' ? { oldString, newString, replaceAll, ...both } : undefined;
}
