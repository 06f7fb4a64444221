import { posix } from 'node:path';
import { countBefore } from '../base/lists.ts';

/** The folders that hold some paths, each from the first call at which one of its paths existed. */
export class KnownFolders {
  readonly #folders: string[];
  readonly #since: number[];

  constructor(paths: [path: string, call: number][]) {
    const since = new Map<string, number>();
    for (const [path, call] of paths.toSorted((a, b) => a[1] - b[1]))
      for (let folder = posix.dirname(path); folder !== '/' && !since.has(folder); folder = posix.dirname(folder))
        since.set(folder, call);
    this.#folders = [...since.keys()];
    this.#since = [...since.values()];
  }

  /** Later calls only add to the end of the list. */
  at(call: number): string[] {
    return this.#folders.slice(
      0,
      countBefore(this.#since, (from) => from <= call),
    );
  }
}
