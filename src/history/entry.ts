import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { Outcomes } from '../record/calls/record-outcomes.ts';
import type { Details, Head } from '../record/session-record.ts';

/** A session's record as it passes between threads and rests in the cache: JSON, with its large parts compressed. */
export interface Entry {
  /** The state of its files, and the options that it depends on. Undefined for an entry that must not be cached. */
  stamp?: string;
  /** Hashes of its session and message ids. A collision only makes two sessions be read together. */
  ids: number[];
  head: Head;
  trace: string;
  /** A packed `Calls`. */
  calls: string;
  /** Its commands were parsed, so its calls have their programs and files. */
  hasCommands: boolean;
  /** The keys of the outcomes that `calls` holds. */
  judged: string[];
  /** Answers about the whole session, by their questions' keys. */
  answers: Record<string, unknown>;
}

export interface Calls {
  details: Details;
  /** By `outcomesKey`, for built-in policies. */
  outcomes: Record<string, Outcomes>;
}

export function pack(value: unknown): string {
  return deflateRawSync(JSON.stringify(value), { level: 1 }).toString('base64');
}

export function unpack<Value>(packed: string): Value {
  return JSON.parse(inflateRawSync(Buffer.from(packed, 'base64')).toString());
}
