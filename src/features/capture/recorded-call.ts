import { sum } from '../../base/lists.ts';
import type { CaseCall, CaseFile } from '../../cases/case.ts';
import type { Step } from '../../record/calls/step.ts';
import type { FileFacts } from '../../session/files.ts';
import { namedFiles } from '../../user-hooks/named-files.ts';
import { standInSize } from '../../user-hooks/stand-in.ts';

/** A recorded call as a case has it, with the sizes of its files. */
export function callOf(step: Step, leaked: boolean): CaseCall {
  const { tool, input, path, cwd, agentId, agentType, command } = step.call;
  const withPath = path === undefined || !('file_path' in input) ? input : { ...input, file_path: path };
  return {
    tool,
    input: command ? { command: input.command } : withPath,
    cwd,
    agent: agentId === undefined ? undefined : (agentType ?? 'general-purpose'),
    files: filesOf(step, leaked),
  };
}

function filesOf({ call, files, printed }: Step, leaked: boolean): Record<string, CaseFile> {
  const { known, unknown } = namedFiles(call, files, 0);
  const entries = new Map([...known].map(([path, facts]) => [path, sizeOf(facts)]));
  if (leaked && printed) {
    // Files whose sizes were never recorded share what the call printed beyond the others.
    const unsized = [...unknown.keys()].filter((path) => !known.has(path));
    const share = (total: number, field: 'lines' | 'bytes'): number =>
      Math.ceil(Math.max(0, total - sum(entries.values(), (file) => file[field] ?? 0)) / unsized.length);
    const lines = Math.max(1, share(printed.minLines, 'lines'));
    const guess = { lines, bytes: Math.max(lines, share(printed.minBytes, 'bytes')), estimated: true };
    for (const path of unsized) entries.set(path.replace(/\{([^{},]*)[^{}]*\}/g, '$1').replace(/[*?]+/g, 'x'), guess);
  }
  const prefix = `${call.cwd}/`;
  return Object.fromEntries(
    [...entries].map(([path, file]) => [path.startsWith(prefix) ? path.slice(prefix.length) : path, file]),
  );
}

function sizeOf(facts: FileFacts): CaseFile {
  const { lines, newlines, bytes } = standInSize(facts);
  const exact = facts.maxLines - facts.minLines <= 1 && facts.maxBytes - facts.minBytes <= 1;
  return {
    lines,
    bytes,
    ...(newlines < lines && { finalNewline: false }),
    ...(facts.binary && { binary: true }),
    ...(!exact && { estimated: true }),
  };
}
