import { deflateRawSync, inflateRawSync } from 'node:zlib';

/** A session's record as it passes between threads and rests in the cache. Each part is JSON, decoded only when needed. */
export interface Entry {
  /** The state of its files, and the options that it depends on. Undefined for an entry that must not be cached. */
  stamp?: string;
  /** Hashes of its session and message ids. A collision only makes two sessions be read together. */
  ids: Float64Array;
  head: string;
  trace: Uint8Array;
  details: Uint8Array;
  /** Its commands were parsed, so its calls have their programs and files. */
  hasCommands: boolean;
  /** By `outcomesKey`, for built-in policies. */
  outcomes: Record<string, string>;
  /** Answers about the whole session, by topic. */
  answers: Record<string, string>;
}

export function pack(value: unknown): Uint8Array {
  // A copy, because a Buffer may be a view of a larger one, which a message would carry whole.
  return new Uint8Array(deflateRawSync(JSON.stringify(value), { level: 1 }));
}

export function unpack<Value>(bytes: Uint8Array): Value {
  return JSON.parse(inflateRawSync(bytes).toString());
}
