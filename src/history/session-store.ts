import { keyOf } from '../base/hash.ts';
import { DiskCache } from './disk-cache.ts';
import { type Calls, type Entry, pack, unpack } from './entry.ts';
import type { Read, Reading } from './read-entry.ts';
import { type ReadOptions, readMany } from './read-many.ts';
import { stampOf } from './stamp.ts';
import { type Known, type SessionFiles, StoredSession } from './stored-session.ts';

export interface StoreOptions extends ReadOptions {
  /** Where to keep what is learnt. It is written by `History.saveCache`. Without it, nothing is kept. */
  cacheFolder?: string;
}

// A sweep leaves outcomes and answers for each of its values. The oldest go first.
const MAX_OUTCOMES = 30;
const MAX_ANSWERS = 200;

/** Gives sessions with the outcomes of some policies: from this run or the cache where it can, else from their files. */
export class SessionStore {
  readonly #cache: DiskCache | undefined;
  readonly #known = new Map<string, Known>();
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
      let known = this.#known.get(id);
      if (!known && this.#cache) {
        // It is taken before the files are known, so one that changes meanwhile is read again next time.
        const stamp = stampOf(files, this.#startedMs)?.concat(variant);
        const entry = this.#cache.get(id);
        stamps.set(files, stamp);
        if (entry && entry.stamp === stamp) known = { entry };
        if (known) this.#known.set(id, known);
      }
      const session = known && new StoredSession(files, known, plan.selection, prices);
      if (session && suffices(session, reading)) sessions.set(files, session);
    }
    const unread = groups.filter((files) => !sessions.has(files));
    await readMany(unread, reading, this.options, (files, fresh) => {
      const known = this.#keep(idOf(files), fresh, stamps.get(files));
      sessions.set(files, new StoredSession(files, known, plan.selection, prices));
    });
    return groups.map((files) => sessions.get(files) as StoredSession);
  }

  /** The answers that the sessions have given are kept too. */
  save(): void {
    for (const [id, known] of this.#known) {
      const { entry } = known;
      if (!known.changed || entry.stamp === undefined) continue;
      if (Object.keys(entry.answers).length > MAX_ANSWERS) entry.answers = latest(entry.answers, MAX_ANSWERS);
      this.#cache?.set(id, entry);
      known.changed = false;
    }
    this.#cache?.save(this.#known);
  }

  /** Adds a fresh reading to what was known of the same files, unless they have changed since. */
  #keep(id: string, { entry: json, ...rest }: Read, stamp: string | undefined): Known {
    const fresh: Entry = JSON.parse(json);
    let known = this.#known.get(id);
    if (known?.entry.trace === fresh.trace && fresh.hasCommands) {
      const { entry, usersOutcomes } = known;
      const [earlier, { details, outcomes }] = [unpack<Calls>(entry.calls), unpack<Calls>(fresh.calls)];
      const all = { ...latest(earlier.outcomes, MAX_OUTCOMES), ...outcomes };
      const answers = { ...fresh.answers, ...entry.answers };
      Object.assign(entry, {
        calls: pack({ details, outcomes: all }),
        hasCommands: true,
        judged: Object.keys(all),
        answers,
      });
      Object.assign(known, rest, { usersOutcomes: { ...usersOutcomes, ...rest.usersOutcomes } });
    } else known = { entry: fresh, ...rest };
    // A file that could not be read may be readable next time.
    if (!fresh.head.warnings.some(({ code }) => code === 'unreadable-file')) known.entry.stamp ??= stamp;
    known.changed = true;
    this.#known.set(id, known);
    return known;
  }
}

function latest<Value>(values: Record<string, Value>, count: number): Record<string, Value> {
  return Object.fromEntries(Object.entries(values).slice(-count));
}

function idOf(files: SessionFiles): string {
  return files.length === 1 ? (files[0]?.path as string) : files.map(({ path }) => path).join('\0');
}

function suffices(session: StoredSession, { policies, collector, withCommands }: Reading): boolean {
  if (session.coverage === 'none') return true;
  if (collector || (withCommands && !session.known.entry.hasCommands)) return false;
  return policies.every(({ outcomesKey: key }) => key === undefined || session.hasOutcomes(key));
}
