// Each file of the cache is replaced whole. So a reader sees one run's file or another's, and a lost race costs only time.

import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { crc32 } from 'node:zlib';
import { attempt, unlessRefused } from '../base/attempt.ts';
import { hash } from '../base/hash.ts';
import type { Entry } from './entry.ts';

// One session that grew then rewrites only a small part of the cache.
const SHARDS = 16;
const DRAFT = /^sessions-\d+\.\d+\.tmp$/;
const ABANDONED_MS = 60_000;
const SUM_BYTES = 4;

/** What was learnt from sessions in earlier runs, by the paths of their files. A full or read-only disk is no failure. */
export class DiskCache {
  // Sums start from the build, so one comparison rules out both damage and another build's file.
  readonly #seed = sumOfBuild();
  readonly #shards: Map<string, Entry>[] = [];
  readonly #changed = new Set<number>();

  constructor(private readonly folder: string) {
    for (let shard = 0; shard < SHARDS; shard++) this.#shards.push(this.#read(shard));
  }

  get(id: string): Entry | undefined {
    return this.#shards[hash(id) % SHARDS]?.get(id);
  }

  set(id: string, entry: Entry): void {
    this.#shards[hash(id) % SHARDS]?.set(id, entry);
    this.#changed.add(hash(id) % SHARDS);
  }

  /** Also drops the entries of files that are gone, or that now belong with other files. */
  save(met: ReadonlyMap<string, unknown>): void {
    let metPaths: Set<string> | undefined;
    const isCurrent = (path: string): boolean => {
      metPaths ??= new Set([...met.keys()].flatMap((id) => id.split('\0')));
      return !metPaths.has(path) && existsSync(path);
    };
    for (const [shard, entries] of this.#shards.entries()) {
      for (const id of entries.keys()) {
        if (met.has(id) || id.split('\0').every(isCurrent)) continue;
        entries.delete(id);
        this.#changed.add(shard);
      }
      if (this.#changed.delete(shard)) attempt(() => this.#write(shard, entries));
    }
    for (const name of unlessRefused(() => readdirSync(this.folder)) ?? []) {
      const path = join(this.folder, name);
      if (DRAFT.test(name)) attempt(() => Date.now() - statSync(path).mtimeMs > ABANDONED_MS && rmSync(path));
    }
  }

  #read(shard: number): Map<string, Entry> {
    const bytes = unlessRefused(() => readFileSync(this.#pathOf(shard)));
    if (!bytes) return new Map();
    const content = bytes.subarray(SUM_BYTES);
    if (bytes.length > SUM_BYTES && bytes.readUInt32LE() === crc32(content, this.#seed))
      return new Map(JSON.parse(content.toString()));
    this.#changed.add(shard);
    return new Map();
  }

  #write(shard: number, entries: Map<string, Entry>): void {
    const path = this.#pathOf(shard);
    if (entries.size === 0) {
      rmSync(path, { force: true });
      return;
    }
    const draft = `${path}.${process.pid}.tmp`;
    const content = Buffer.from(JSON.stringify([...entries]));
    const sum = Buffer.alloc(SUM_BYTES);
    sum.writeUInt32LE(crc32(content, this.#seed));
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    try {
      writeFileSync(draft, Buffer.concat([sum, content]), { flag: 'wx', mode: 0o600 });
      renameSync(draft, path);
    } finally {
      rmSync(draft, { force: true });
    }
  }

  #pathOf(shard: number): string {
    return join(this.folder, `sessions-${shard}`);
  }
}

/** The code that is running: the content of the files beside this one, which in the package are all of it. */
function sumOfBuild(): number {
  const folder = dirname(fileURLToPath(import.meta.url));
  const names = readdirSync(folder).filter((name) => /\.[jt]s$/.test(name));
  return names.sort().reduce((sum, name) => crc32(readFileSync(join(folder, name)), sum), 0);
}
