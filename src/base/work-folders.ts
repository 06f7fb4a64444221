// Folders that hold transcript text for the length of a run. Each is named after its process, so that a later run can
// tell what a killed one left.

import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdtempSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  rmSync,
} from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { attempt, unlessRefused } from './attempt.ts';
import { DAY_MS } from './days.ts';
import { hash } from './hash.ts';
import { cacheFolder } from './own-folders.ts';

const NAME = /^(?:hookreplay|scratch)-(\d+)-([\da-f]{6})-\w{6}$/;
/** Earlier releases named no process. */
const OLD_NAME = /^scratch-\w{6}$/;
/** A folder with a file of this name was left for the user. */
export const KEPT = 'kept';

/** A process id means something only on one machine, and in one container. */
function machineTag(): string {
  const place = hostname() + (unlessRefused(() => readlinkSync('/proc/self/ns/pid')) ?? '');
  return (hash(place) % 0x1000000).toString(16).padStart(6, '0');
}

/** Makes a private folder, in the temp folder unless another is given. */
export function makeWorkFolder(parent?: string): string {
  const name = `${parent === undefined ? 'hookreplay' : 'scratch'}-${process.pid}-${machineTag()}-`;
  return realpathSync.native(mkdtempSync(join(parent ?? tmpdir(), name)));
}

export function isWorkFolder(name: string): boolean {
  return NAME.test(name);
}

export function removeWorkFolder(folder: string): void {
  const remove = (): void => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  if (attempt(remove)) return;
  // A hook may have taken away our right to write.
  const unlock = (path: string): void => {
    chmodSync(path, 0o700);
    for (const entry of readdirSync(path, { withFileTypes: true }))
      if (entry.isDirectory()) unlock(join(path, entry.name));
  };
  attempt(() => unlock(folder));
  attempt(remove);
}

/** Removes the work folders of runs that are dead. Where that cannot be told, it waits a day. */
export function removeLeftovers(): void {
  const cache = cacheFolder();
  for (const parent of [tmpdir(), cache]) {
    attempt(() => {
      for (const name of readdirSync(parent))
        if (NAME.test(name) || (parent === cache && OLD_NAME.test(name))) attempt(() => removeIfDead(parent, name));
    });
  }
}

function removeIfDead(parent: string, name: string): void {
  const [, pid, tag] = NAME.exec(name) ?? [];
  const stats = lstatSync(join(parent, name));
  if (!stats.isDirectory() || existsSync(join(parent, name, KEPT)) || stats.uid !== (process.getuid?.() ?? stats.uid))
    return;
  const dead =
    tag === machineTag() ? !attempt(() => process.kill(Number(pid), 0)) : Date.now() - stats.mtimeMs > DAY_MS;
  if (dead) removeWorkFolder(join(parent, name));
}
