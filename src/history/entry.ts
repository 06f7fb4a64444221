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

// A short record is mostly keys. Told of these, zlib halves it. One that goes out of date costs only some of that.
const dictionary = Buffer.from(
  '{"threads":[{"sessionId":"","contextWindow":1000000,"olderClient":false}],"tariffs":[{"model":"claude-opus-","fast":false,"usRegion":false}],"parts":[],"standings":[],' +
    '"turns":[{"thread":0,"tariff":0,"standing":-1,"timeMs":17,"gapMs":,"prompt":0,"parent":-1,"root":0,"continues":false,"compaction":null,"added":[{"cause":"standing","tokens":,"item":-1},{"cause":"history"result"prompt"}],' +
    '"start":0,"usage":{"input":0,"output":,"cacheRead":0,"write5m":0,"write1h":0,"webSearches":0},"laterPasses":null,"unlogged":null,"ttl":"5m","cachedTo":0,"cachedIn":0,"miss":null,"missedTokens":0,"prefixGapMs":null}],"turnOutputTokens":' +
    '{"details":{"requests":[{"source":{"file":"/.claude/projects/.jsonl","line":1,"offset":0},"branch":null,"placeholderOutput":false,"damagedUsage":false,"unmeasured":false,"thought":false}],"runs":[],' +
    '"charges":[{"kind":"request","model":"claude-opus-","priced":true,"costUsd":0.0,"split":{"cacheRead":0,"cacheWrite":0.0,"input":0,"output":0.00,"other":0},"turn":0,"run":-1}],' +
    '"calls":[{"id":"toolu_","turn":0,"tool":"Read"Bash","quotable":true,"bytes":,"tokens":,"sizeMethod":"measured"default","program":null,"files":[],"reread":false,"problem":null}],' +
    '"holes":[],"observed":[],"titles":[{"sessionId":"}],"prompts":[],"limitMessages":[],"pullRequests":[]},"outcomes":{' +
    '":{"reasons":["not-matched"],"reasonByCall":[0,0],"touched":[],"changes":[],"bounds":null,"events":[],"remarks":[],"health":null,"failedAt":null},"',
);

export function pack(value: unknown): string {
  return deflateRawSync(JSON.stringify(value), { level: 1, dictionary }).toString('base64');
}

export function unpack<Value>(packed: string): Value {
  return JSON.parse(inflateRawSync(Buffer.from(packed, 'base64'), { dictionary }).toString());
}
