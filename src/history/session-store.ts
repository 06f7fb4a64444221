import { keyOf } from '../base/hash.ts';
import { DiskCache } from './disk-cache.ts';
import type { Read, Reading } from './read-entry.ts';
import { type ReadOptions, readMany } from './read-many.ts';
import { stampOf } from './stamp.ts';
import { type SessionFiles, StoredSession } from './stored-session.ts';

export interface StoreOptions extends ReadOptions {
  /** Where to keep what is learnt. It is written by `History.saveCache`. Without it, nothing is kept. */
  cacheFolder?: string;
}

// A sweep leaves outcomes for each of its values. The oldest go first.
const MAX_OUTCOMES = 30;

/** Gives sessions with the outcomes of some policies: from this run or the cache where it can, else from their files. */
export class SessionStore {
  readonly #cache: DiskCache | undefined;
  readonly #known = new Map<string, Read>();
  readonly #given: StoredSession[] = [];
  readonly #startedMs = Date.now();

  constructor(private readonly options: StoreOptions) {
    this.#cache = options.cacheFolder === undefined ? undefined : new DiskCache(options.cacheFolder);
  }

  /** In the order of `groups`. */
  async fetch(groups: SessionFiles[], reading: Reading): Promise<StoredSession[]> {
    const { plan, prices } = reading;
    const variant = keyOf([plan.prices, plan.assumptions.leakLines]);
    const sessions = new Map<SessionFiles, StoredSession>();
    const stamps = new Map<SessionFiles, string | undefined>();
    for (const files of groups) {
      const id = idOf(files);
      let read = this.#known.get(id);
      if (!read && this.#cache) {
        // It is taken before the files are read, so one that changes meanwhile is read again next time.
        const stamp = stampOf(files, this.#startedMs)?.concat(variant);
        const entry = this.#cache.get(id);
        stamps.set(files, stamp);
        if (entry && entry.stamp === stamp) read = { entry };
        if (read) this.#known.set(id, read);
      }
      const session = read && new StoredSession(files, read, plan.selection, prices);
      if (session && suffices(session, reading)) sessions.set(files, session);
    }
    const unread = groups.filter((files) => !sessions.has(files));
    await readMany(unread, reading, this.options, (files, fresh) => {
      const read = this.#keep(files, fresh, stamps.get(files));
      sessions.set(files, new StoredSession(files, read, plan.selection, prices));
    });
    const given = groups.map((files) => sessions.get(files) as StoredSession);
    if (this.#cache) for (const session of given) this.#given.push(session);
    return given;
  }

  /** The answers that the sessions have given are kept too. */
  save(): void {
    for (const session of this.#given.splice(0))
      if (session.settle() && session.entry.stamp) this.#cache?.set(idOf(session.files), session.entry);
    this.#cache?.save(this.#known);
  }

  /** Adds a fresh reading to what was known of the same files, unless they have changed since. */
  #keep(files: SessionFiles, fresh: Read, stamp: string | undefined): Read {
    const id = idOf(files);
    const known = this.#known.get(id);
    const read = known?.entry.head === fresh.entry.head ? known : fresh;
    const { entry } = read;
    if (read !== fresh) {
      const others = Object.entries(entry.outcomes).filter(([key]) => !(key in fresh.entry.outcomes));
      entry.outcomes = { ...Object.fromEntries(others.slice(-MAX_OUTCOMES)), ...fresh.entry.outcomes };
      entry.answers = { ...fresh.entry.answers, ...entry.answers };
      if (fresh.entry.hasCommands) Object.assign(entry, { details: fresh.entry.details, hasCommands: true });
      read.usersOutcomes = { ...read.usersOutcomes, ...fresh.usersOutcomes };
      read.collected = fresh.collected;
    }
    // A file that could not be read may be readable next time.
    if (!entry.head.includes('"unreadable-file"')) entry.stamp ??= stamp;
    this.#known.set(id, read);
    if (entry.stamp) this.#cache?.set(id, entry);
    return read;
  }
}

function idOf(files: SessionFiles): string {
  return files.map(({ path }) => path).join('\0');
}

function suffices(session: StoredSession, { policies, collector, withCommands }: Reading): boolean {
  if (session.coverage === 'none') return true;
  if (collector || (withCommands && !session.entry.hasCommands)) return false;
  return policies.every(({ outcomesKey: key }) => key === undefined || session.hasOutcomes(key));
}
