import type { Call } from '../policy-contract/policy.ts';
import type { FileFacts, Files } from '../session/files.ts';
import { resolveToolPath } from '../shell/paths.ts';

export interface NamedFiles {
  /** The files that a call names, or matches with a glob, and that are known to have existed. */
  known: Map<string, FileFacts>;
  /** Files it reads whose size was not recorded, with what bounds there are. A glob with no known match is one. */
  unknown: Map<string, FileFacts>;
}

/** `smallLines` is the size up to which a file's exact length is taken not to matter. */
export function namedFiles(
  { path, command, input, cwd, home, present = [] }: Call,
  files: Files,
  smallLines: number,
): NamedFiles {
  const named: NamedFiles = { known: new Map(), unknown: new Map() };
  const add = (file: string, isRead: boolean): void => {
    const facts = files.stat(file);
    if (facts === 'missing') return;
    if (facts.seen) named.known.set(file, facts);
    if (isRead && facts.maxLines - facts.minLines > 1 && facts.maxLines > smallLines) named.unknown.set(file, facts);
  };
  for (const file of present) add(file, false);
  if (path !== undefined) add(path, true);
  else if (typeof input.path === 'string') add(resolveToolPath(cwd, home, input.path), false);

  const read = new Set(command?.reads.flatMap(({ operands }) => operands));
  for (const operand of [...read, ...(command?.named.map((resolve) => resolve()) ?? [])]) {
    if (operand.kind === 'dynamic') continue;
    const matches = operand.kind === 'glob' ? (files.glob?.(operand.path) ?? []) : [];
    for (const file of matches.length > 0 ? matches : [operand.path]) add(file, read.has(operand));
  }
  return named;
}
