// A hook may keep state beside its script, so each session gets a copy of that folder.
import { mkdirSync, readdirSync, readlinkSync, statSync, symlinkSync, utimesSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { attempt, unlessRefused } from '../../base/attempt.ts';
import { isWorkFolder } from '../../base/work-folders.ts';
import { isUnder } from '../host-paths.ts';
import { copyWithoutCredentials } from './credentials.ts';

/** A real folder, and how each of its entries comes into a copy. Parents come first. */
export interface OwnFolder {
  path: string;
  entries: { name: string; as: 'folder' | 'file' | 'symlink' | 'borrowed' }[];
}

// The folder may be a whole project or home. What is over these limits is borrowed: it can be read, and not written.
const MAX_ENTRIES = 200;
const MAX_BYTES = 4 << 20;
const MENTIONED_ROOM = 3;
const BULKY = /^(node_modules|\.git|\.?venv|worktrees)$/;

/**
 * Lists a folder from its top down. The ways to `needed` are always copied, and `secret` never is.
 * What the hook's `code` mentions has more room than the rest.
 */
export function listOwnFolder(path: string, needed: string[], secret: string[], code: string): OwnFolder {
  const entries: OwnFolder['entries'] = [];
  const isNeeded = (place: string): boolean => needed.some((each) => isUnder(each, place));
  const words = new Set(code.match(/[\w.-]+/g));
  const room = (place: string): number => (words.has(basename(place)) ? MENTIONED_ROOM : 1);
  const queue = [path];
  let bytes = 0;
  for (let folder = queue.shift(); folder !== undefined; folder = queue.shift()) {
    const found = unlessRefused(() => readdirSync(folder, { withFileTypes: true }));
    const fits = found && (isNeeded(folder) || entries.length + found.length <= MAX_ENTRIES * room(folder));
    entries.push({ name: relative(path, folder), as: fits ? 'folder' : 'borrowed' });
    for (const entry of fits ? found : []) {
      const place = join(folder, entry.name);
      const name = relative(path, place);
      if (secret.includes(place) || isWorkFolder(entry.name)) continue;
      if (entry.isSymbolicLink()) entries.push({ name, as: 'symlink' });
      else if (entry.isDirectory() && isNeeded(place)) queue.unshift(place);
      else if (entry.isDirectory() && !BULKY.test(entry.name)) queue.push(place);
      else {
        const size = entry.isFile() ? (statSync(place, { throwIfNoEntry: false })?.size ?? Infinity) : Infinity;
        const copied =
          isNeeded(place) || (entries.length < MAX_ENTRIES * room(place) && bytes + size <= MAX_BYTES * room(place));
        if (copied) bytes += size;
        entries.push({ name, as: copied ? 'file' : 'borrowed' });
      }
    }
  }
  return { path, entries };
}

/** `lender` is where the hook can read the real folder. */
export function copyOwnFolder({ path, entries }: OwnFolder, copy: string, lender: string): void {
  mkdirSync(copy, { recursive: true });
  for (const { name, as } of entries) {
    const [source, target] = [join(path, name), join(copy, name)];
    attempt(() => {
      if (as === 'folder') mkdirSync(target);
      else if (as === 'symlink') symlinkSync(readlinkSync(source), target);
      else if (as === 'borrowed') symlinkSync(join(lender, name), target);
      else {
        copyWithoutCredentials(source, target);
        const { atime, mtime } = statSync(source);
        utimesSync(target, atime, mtime);
      }
    });
  }
}
