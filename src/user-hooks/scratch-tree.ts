import {
  closeSync,
  constants,
  lstatSync,
  lutimesSync,
  mkdirSync,
  openSync,
  readdirSync,
  realpathSync,
  rmdirSync,
  statSync,
  symlinkSync,
  unlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path/posix';
import { attempt } from '../base/attempt.ts';
import { cacheFolder } from '../base/own-folders.ts';
import { makeWorkFolder, removeWorkFolder } from '../base/work-folders.ts';
import { resolvePath } from '../shell/paths.ts';
import { isUnder, ON_WINDOWS, slashed } from './host-paths.ts';
import { killRunning } from './run-process.ts';
import { copyWithoutCredentials } from './sandbox/credentials.ts';
import { withoutWindowsMirrors } from './windows-paths.ts';

const MAX_REDATED = 500;
const open = new Set<ScratchTree>();

process.on('exit', () => {
  killRunning();
  for (const tree of open) tree.remove();
});

const TEMPORARY = /^(\/private)?\/(tmp|var\/tmp|var\/folders)(\/|$)/;
const WRITE = constants.O_WRONLY | constants.O_CREAT | constants.O_NOFOLLOW | constants.O_NONBLOCK;

const real = (path: string): string => slashed(realpathSync.native(path));

/** Guards let anything be done under a temp folder, so other paths are mirrored in the user's cache where that works. */
function makeLastingFolder(): string | undefined {
  const cache = slashed(cacheFolder());
  let made: string | undefined;
  // A recorded command does not quote a path that needed no quotes.
  if (TEMPORARY.test(cache) || !/^(\w:)?\/[\w./@-]+$/.test(cache)) return undefined;
  attempt(() => {
    mkdirSync(cache, { recursive: true });
    made = slashed(makeWorkFolder(cache));
  });
  return made;
}

/** Private folders that mirror recorded paths. No recorded path can reach outside them, even through a link. */
export class ScratchTree {
  readonly root: string = slashed(makeWorkFolder());
  readonly #tempMirror = join(this.root, 'fs');
  /** What a recorded `/` becomes. */
  readonly mirror: string;
  /** The folders that hold all of it. */
  readonly tops: string[];
  readonly #besides: string[] = [];
  readonly #laid: string[] = [];
  readonly #laidFolders: string[] = [];
  /** Folders in which a hook is not taken to keep state. */
  readonly #scenery = new Set<string>();

  constructor(keepsMeaning = false) {
    this.mirror = (keepsMeaning && makeLastingFolder()) || this.#tempMirror;
    this.tops = this.mirror === this.#tempMirror ? [this.root] : [this.root, this.mirror];
    open.add(this);
    for (const name of ['fs', 'tmp', 'data']) mkdirSync(join(this.root, name));
  }

  /** Makes a folder that is no part of the tree, and is removed with it. */
  besideIt(): string {
    const folder = makeWorkFolder();
    this.#besides.push(folder);
    return folder;
  }

  /** Whether a path lies under a temp folder here, though it did not in the recording. */
  makesTemporary(recorded: string): boolean {
    return (ON_WINDOWS ? this.mirror === this.#tempMirror : TEMPORARY.test(this.mirror)) && !TEMPORARY.test(recorded);
  }

  /** Resolving first removes every `..`. */
  pathOf(recorded: string): string {
    const path = resolvePath('/', slashed(recorded));
    return path === '/' ? this.mirror : (TEMPORARY.test(path) ? this.#tempMirror : this.mirror) + path;
  }

  /** Puts recorded paths back into what a hook said, so that its length is the real one. */
  restore(text: string): string {
    const mirrors = [this.mirror, this.#tempMirror];
    const plain = mirrors
      .reduce((rest, mirror) => rest.replaceAll(mirror, ''), text)
      .replaceAll(this.root, '/tmp/hook');
    return ON_WINDOWS ? withoutWindowsMirrors(plain, mirrors) : plain;
  }

  /** Makes a recorded folder, or gives the tree's top when its name cannot be made. */
  folder(recorded: string): string {
    const path = this.pathOf(recorded);
    return this.#makeFolder(path) ? path : this.mirror;
  }

  /** Makes a folder that is only there to be seen. */
  furnish(recorded: string): void {
    const made: string[] = [];
    this.#makeFolder(this.pathOf(recorded), made);
    for (const path of made) if (!path.endsWith('/.claude')) this.#scenery.add(path);
  }

  /** Makes `name`, in a recorded folder, lead to a recorded path until the tree is cleared. */
  link(folder: string, name: string, recorded: string): void {
    const place = this.pathOf(folder);
    if (name.includes('/') || !this.#makeFolder(place)) return;
    if (attempt(() => symlinkSync(this.pathOf(recorded), `${place}/${name}`))) this.#laid.push(`${place}/${name}`);
  }

  /** Returns false when the file could not be laid, as when its name is too long. A hook's own file is left alone. */
  lay(recorded: string, content: Buffer, modifiedMs: number): boolean {
    const path = this.pathOf(recorded);
    if (path === this.mirror || !this.#makeFolder(dirname(path), this.#laidFolders)) return false;
    return attempt(() => {
      writeFileSync(path, content, { flag: 'wx' });
      this.#laid.push(path);
      utimesSync(path, modifiedMs / 1000, modifiedMs / 1000);
    });
  }

  /** Writes a file that stays for the session, or adds to it. */
  write(recorded: string, text: string | Buffer, adding = false): boolean {
    const path = this.pathOf(recorded);
    return (
      this.#makeFolder(dirname(path)) &&
      attempt(() => {
        const descriptor = openSync(path, WRITE | (adding ? constants.O_APPEND : constants.O_TRUNC));
        try {
          writeFileSync(descriptor, text);
        } finally {
          closeSync(descriptor);
        }
      })
    );
  }

  /** Copies real files in, keeping what is there. Returns false when some could not be. */
  copy(source: string, recorded: string, wanted: (path: string) => boolean, above: string[] = []): boolean {
    const target = this.pathOf(recorded);
    let whole = true;
    const copied = attempt(() => {
      const [stats, place] = [statSync(source), real(source)];
      if (stats.isFile() && !lstatSync(target, { throwIfNoEntry: false })) {
        whole = this.#makeFolder(dirname(target));
        if (whole) copyWithoutCredentials(source, target);
      }
      // A link may lead back up, and a copied folder may hold this very tree.
      if (!stats.isDirectory() || above.includes(place) || this.#holds(place)) return;
      if (above.length > 0) this.#scenery.add(target);
      for (const name of readdirSync(source).filter((entry) => wanted(join(source, entry))))
        whole = this.copy(join(source, name), `${recorded}/${name}`, wanted, [...above, place]) && whole;
    });
    return copied && whole;
  }

  /**
   * Dates what was written since `sinceMs` at `timeMs`, so that a hook's own files agree with its clock.
   * Returns false when there was too much to look through for every call.
   */
  redate(sinceMs: number, timeMs: number): boolean {
    const paths = [...this.tops];
    for (let at = 0; at < paths.length; at++) {
      if (at === MAX_REDATED) return false;
      const path = paths[at] as string;
      attempt(() => {
        const stats = lstatSync(path);
        if (stats.mtimeMs >= sinceMs) lutimesSync(path, timeMs / 1000, timeMs / 1000);
        if (!stats.isDirectory() || paths.length > MAX_REDATED) return;
        for (const name of readdirSync(path)) if (!this.#scenery.has(`${path}/${name}`)) paths.push(`${path}/${name}`);
      });
    }
    return true;
  }

  /** Takes away the files laid for one call, and the folders made for them that the hook has not used. */
  clear(): void {
    const takeAway = (paths: string[], remove: (path: string) => void): void => {
      for (const path of paths.splice(0).reverse()) {
        attempt(() => {
          if (real(dirname(path)) === dirname(path)) remove(path);
        });
      }
    };
    takeAway(this.#laid, unlinkSync);
    takeAway(this.#laidFolders, rmdirSync);
  }

  remove(): void {
    open.delete(this);
    for (const folder of [...this.tops, ...this.#besides]) removeWorkFolder(folder);
  }

  #holds(path: string): boolean {
    return isUnder(path, this.root) || isUnder(path, this.mirror);
  }

  #makeFolder(path: string, made: string[] = []): boolean {
    const missing: string[] = [];
    let sound = false;
    attempt(() => {
      let existing = path;
      for (; !lstatSync(existing, { throwIfNoEntry: false }); existing = dirname(existing)) missing.unshift(existing);
      if (!this.#holds(existing) || real(existing) !== existing || !lstatSync(existing).isDirectory()) return;
      for (const folder of missing) {
        mkdirSync(folder);
        made.push(folder);
      }
      sound = true;
    });
    return sound;
  }
}
