// What is kept of a session once it has been read. It is plain data, and holds no prompt, output, file or command.

import type { Warning } from '../base/warnings.ts';
import type { Charge } from '../pricing/bill.ts';
import type { Hole } from '../pricing/holes.ts';
import type { Source } from '../session/session.ts';
import type { Facts } from '../simulator/facts.ts';
import type { SizeMethod } from '../simulator/token-sizes.ts';
import type { Trace } from '../simulator/trace.ts';
import type { ObservedCall } from './calls/observe-hooks.ts';

export interface SessionRecord {
  head: Head;
  trace: Trace;
  details: Details;
}

/** The little that every question needs. */
export interface Head {
  /** Forks share requests, so one record may hold several session ids. */
  sessions: SessionHead[];
  /** Session ids that ran with the shunt that hookreplay exports. */
  withShunt: string[];
  /** The times of its first and last charges. */
  firstMs: number | null;
  lastMs: number | null;
  /** Some charge has no time. */
  undated: boolean;
  /** Its client totals may include runs from this time on that it does not hold. */
  inheritsSinceMs: number | null;
  /** Every model that it could be billed for. */
  models: string[];
  facts: Facts;
  warnings: Warning[];
}

export interface SessionHead {
  sessionId: string;
  project: string;
  endedInError: boolean;
  /** It stopped before the model had answered. */
  cutOff?: true;
  /** When `/clear` opened it, in a client that was already running. */
  clearedMs?: number;
  /** The session with which that client started, where its rows name it. */
  firstSessionId?: string;
  /** The times of its own first and last requests, and the client that sent the last. */
  firstMs?: number;
  lastMs?: number;
  clientVersion?: string;
}

export interface Details {
  /** By turn. */
  requests: RequestRecord[];
  runs: RunRecord[];
  /** A request's own charge follows from its turn, and is not kept. */
  extraCharges: Charge[];
  calls: CallRecord[];
  holes: Hole[];
  observed: ObservedCall[];
  titles: QuoteRecord[];
  /** What the user typed. `Turn.prompt` is an index into these. */
  prompts: QuoteRecord[];
  /** `blockEndMs` is when the limit resets, if it is that of a five-hour window. */
  limitMessages: (QuoteRecord & { blockEndMs: number | null })[];
  /** In order of time. The client repeats them. */
  pullRequests: (QuoteRecord & { number: number; repository: string })[];
}

export interface RequestRecord {
  source: Source;
  branch?: string;
  placeholderOutput?: true;
  damagedUsage?: true;
  /** Its tokens or its price are unknown. */
  unmeasured?: true;
  thought?: true;
  skill?: string;
  effort?: string;
}

export interface RunRecord {
  sessionId: string;
  source: Source;
  timeMs: number | null;
  /** The requests that its total covers. */
  turns: number[];
  reportedUsd: number | null;
  dollarsOnly: boolean;
  compacted: boolean;
  failed: boolean;
}

export interface CallRecord {
  id: string;
  turn: number;
  tool: string;
  source: Source;
  /** Its row holds a command or a path to show. */
  quotable: boolean;
  /** Its result's size. */
  bytes: number;
  tokens: number;
  sizeMethod: SizeMethod | null;
  /** Hashes of its command's main program and of the files that are all it printed or wrote. `Quoter.names` reads them back. */
  program: number | null;
  files: number[];
  /** It repeated text that the context still held. */
  reread: boolean;
  /** Why its command was not analysed. */
  problem: string | null;
}

/** Where to read a title or a message again. */
export interface QuoteRecord {
  sessionId: string;
  source: Source;
  timeMs: number | null;
}
