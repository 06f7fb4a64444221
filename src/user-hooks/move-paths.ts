import { posix } from 'node:path';
import type { Fields } from '../base/fields.ts';
import type { Call } from '../policy-contract/policy.ts';
import { resolvePath, resolveToolPath } from '../shell/paths.ts';
import { isUnder } from './host-paths.ts';
import type { ScratchTree } from './scratch-tree.ts';
import { PATH_FIELDS } from './windows-paths.ts';

const ABSOLUTE_WORD = /(?<=^|[\s"'=(<>])(?:\/|[A-Za-z]:[\\/])[^\s"';|&<>()]*/g;

/**
 * A call's input with its paths pointing into the tree. A command keeps the system's paths, such as `/etc` or `/`,
 * unless it reads them: a guard knows those by name. `files` are those that it reads or that were laid.
 */
export function pointAtTree(call: Call, files: string[], tree: ScratchTree): Fields {
  const { input, command, cwd, home, project } = call;
  const moved = { ...input };
  for (const field of PATH_FIELDS) {
    const value = input[field];
    if (typeof value === 'string') moved[field] = tree.pathOf(resolveToolPath(cwd, home, value));
  }
  if (!command || typeof input.command !== 'string') return moved;

  const operands = command.reads.flatMap((read) => read.operands);
  const leadToFiles = new Set<string>();
  for (const file of [...files, ...operands.flatMap((operand) => (operand.kind === 'dynamic' ? [] : [operand.path]))]) {
    for (let path = file; path.length > 1 && !leadToFiles.has(path); path = posix.dirname(path)) {
      // A word ends at a space, also within quotes.
      leadToFiles.add(path).add(`${path.split(/[\s()]/)[0]} `);
    }
  }
  // Under a temp folder, the rest of the home folder would look safe to delete.
  const ours = [project, cwd, ...(tree.makesTemporary(home) ? [] : [home])].filter((folder) => folder !== '/');
  const starts = ours.map((folder) => folder.split(/[\s()]/)[0] ?? folder);
  moved.command = input.command.replace(ABSOLUTE_WORD, (word) => {
    const path = resolvePath('/', word.replace(/\\$/, ''));
    const isMoved = path === home || leadToFiles.has(`${path} `) || starts.some((folder) => isUnder(path, folder));
    if (!isMoved) return word;
    const target = tree.pathOf(path);
    // A guard may look for `..`, so the spelling stays wherever it leads to the same place.
    const asSpelt = target.slice(0, -path.length) + word;
    return posix.normalize(`${asSpelt}/.`) === target ? asSpelt : target + (/[\\/]$/.exec(word)?.[0] ?? '');
  });
  return moved;
}

/** A tool's structured answer names its file as the input does. */
export function toStdin(fields: Fields, { file_path: path }: Fields): string {
  return `${JSON.stringify(fields, (key, value) => (key === 'filePath' && path !== undefined ? path : value))}\n`;
}
