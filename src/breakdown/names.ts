import { type NameAt, Quoter } from '../history/quote.ts';
import type { StoredSession } from '../history/stored-session.ts';
import type { CallRecord } from '../record/session-record.ts';
import { MARK } from './name-mark.ts';

/** Remembers a session for each marked key, and later reads back the text of those that are wanted. */
export class Names {
  readonly #holders = new Map<string, StoredSession>();

  note(session: StoredSession, keys: string[]): void {
    for (const key of keys) if (!this.#holders.has(key)) this.#holders.set(key, session);
  }

  /** A function that puts the text in place of the mark in any of `keys`. */
  async read(keys: string[]): Promise<(key: string) => string> {
    const wanted = new Map<StoredSession, Set<number>>();
    for (const key of keys) {
      const [holder, name] = [this.#holders.get(key), MARK.exec(key)?.[1]];
      if (holder && name) wanted.set(holder, (wanted.get(holder) ?? new Set()).add(Number(name)));
    }
    const places = [...wanted].flatMap(([session, names]) => {
      const { calls } = session.view.details;
      session.release();
      return placesOf(calls, names);
    });
    const texts = await new Quoter([...wanted.keys()]).names(places);
    return (key) => key.replace(MARK, (_, name) => texts.get(Number(name)) ?? '');
  }
}

function placesOf(calls: CallRecord[], wanted: Set<number>): NameAt[] {
  const places: NameAt[] = [];
  // A file tool's row spells its path out. A command's may hold only a glob, which takes the whole session to resolve.
  for (const commands of [false, true]) {
    for (const { id, source, program, files } of calls) {
      if ((program !== null) !== commands) continue;
      for (const name of program === null ? files : [program, ...files])
        if (wanted.delete(name)) places.push({ name, toolUseId: id, at: source });
    }
  }
  return places;
}
