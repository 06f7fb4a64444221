import { deflateRawSync, inflateRawSync } from 'node:zlib';

/** A session as it passes between threads and rests in the cache. Each part is decoded only when it is needed. */
export interface Entry {
  /** Hashes of its session and message ids. A collision only makes two sessions be read together. */
  ids: Float64Array;
  head: string;
  trace: Uint8Array;
  details: Uint8Array;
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
