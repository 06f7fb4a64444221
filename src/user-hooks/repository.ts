// A git repository with one empty commit. Its files are written directly: git would obey what a hook left in the tree.
import { createHash } from 'node:crypto';
import { deflateSync } from 'node:zlib';
import type { ScratchTree } from './scratch-tree.ts';

function gitObject(type: string, content: string): { id: string; stored: Buffer } {
  const whole = `${type} ${content.length}\0${content}`;
  return { id: createHash('sha1').update(whole).digest('hex'), stored: deflateSync(whole) };
}

/** The client records this for a detached head, and also where there is no repository. */
export const NO_BRANCH = 'HEAD';

/** Returns its commit. */
export function makeRepository(tree: ScratchTree, project: string): string {
  const empty = gitObject('tree', '');
  const author = 'hookreplay <hookreplay@localhost> 0 +0000';
  const commit = gitObject('commit', `tree ${empty.id}\nauthor ${author}\ncommitter ${author}\n\nStart\n`);
  for (const { id, stored } of [empty, commit])
    tree.write(`${project}/.git/objects/${id.slice(0, 2)}/${id.slice(2)}`, stored);
  tree.write(`${project}/.git/config`, '[core]\n\trepositoryformatversion = 0\n\tbare = false\n');
  tree.furnish(`${project}/.git`);
  tree.furnish(`${project}/.git/refs`);
  return commit.id;
}

/** The branch goes in `packed-refs`, so that a recorded name never becomes a path. */
export function checkOut(tree: ScratchTree, project: string, commit: string, branch: string): void {
  const named = branch !== NO_BRANCH && !/[\0- ]/.test(branch);
  tree.write(`${project}/.git/HEAD`, named ? `ref: refs/heads/${branch}\n` : `${commit}\n`);
  if (named) tree.write(`${project}/.git/packed-refs`, `${commit} refs/heads/${branch}\n`);
}
