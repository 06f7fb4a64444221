import {
  cpSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  realpathSync,
  rmSync,
  unlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { resolvePath } from '../shell/paths.ts';
import { killRunning } from './run-process.ts';

const open = new Set<ScratchTree>();

process.on('exit', () => {
  killRunning();
  for (const tree of open) tree.remove();
});

/** A private folder that mirrors recorded paths. No recorded path can reach outside it, even through a link. */
export class ScratchTree {
  readonly root: string = realpathSync(mkdtempSync(join(tmpdir(), 'hookreplay-')));
  /** What a recorded `/` becomes. */
  readonly mirror: string = join(this.root, 'fs');
  readonly #laid: string[] = [];

  constructor() {
    open.add(this);
    for (const name of ['fs', 'tmp', 'data']) mkdirSync(join(this.root, name));
    writeFileSync(join(this.root, 'transcript.jsonl'), '');
  }

  /** Resolving first removes every `..`. */
  pathOf(recorded: string): string {
    const path = resolvePath('/', recorded);
    return path === '/' ? this.mirror : this.mirror + path;
  }

  /** Makes a recorded folder, or gives the tree's top when its name cannot be made. */
  folder(recorded: string): string {
    const path = this.pathOf(recorded);
    return this.#makeFolder(path) ? path : this.mirror;
  }

  /** Returns false when the file could not be laid. A file that the hook made itself is left alone. */
  lay(recorded: string, content: Buffer, modifiedMs: number): boolean {
    const path = this.pathOf(recorded);
    if (path === this.mirror || !this.#makeFolder(dirname(path))) return false;
    return attempt(() => {
      writeFileSync(path, content, { flag: 'wx' });
      this.#laid.push(path);
      utimesSync(path, modifiedMs / 1000, modifiedMs / 1000);
    });
  }

  copy(source: string, recorded: string): void {
    const target = this.pathOf(recorded);
    if (!this.#makeFolder(dirname(target)) || lstatSync(target, { throwIfNoEntry: false })) return;
    attempt(() =>
      cpSync(source, target, {
        recursive: true,
        dereference: true,
        filter: (path) => basename(path) !== 'node_modules',
      }),
    );
  }

  /** Takes away the files laid for one call. */
  clear(): void {
    for (const path of this.#laid.splice(0)) {
      attempt(() => {
        if (realpathSync.native(dirname(path)) === dirname(path)) unlinkSync(path);
      });
    }
  }

  remove(): void {
    open.delete(this);
    rmSync(this.root, { recursive: true, force: true, maxRetries: 3 });
  }

  #makeFolder(path: string): boolean {
    const missing: string[] = [];
    let sound = false;
    attempt(() => {
      let existing = path;
      for (; !lstatSync(existing, { throwIfNoEntry: false }); existing = dirname(existing)) missing.unshift(existing);
      if (
        !existing.startsWith(this.root) ||
        realpathSync.native(existing) !== existing ||
        !lstatSync(existing).isDirectory()
      )
        return;
      for (const folder of missing) mkdirSync(folder);
      sound = true;
    });
    return sound;
  }
}

/** Recorded names can be too long for this disk, or clash with what a hook made. */
function attempt(action: () => void): boolean {
  try {
    action();
    return true;
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).code) throw error;
    return false;
  }
}
