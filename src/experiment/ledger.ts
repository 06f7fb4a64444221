// The record of a campaign: one JSON object a line, each written to disk before the next step begins.
import { appendFileSync, existsSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import ndjson from 'ndjson';
import * as z from 'zod';
import { sum } from '../base/lists.ts';
import { UsageError } from '../base/usage-error.ts';
import { LOST_ENDINGS } from './client-stream.ts';

const VERSION = 1;
const LEDGER_FILE = 'ledger.ndjson';
// Given up when the disk is full, to make room for the runs that are already paid for.
const RESERVE = { name: '.reserve', bytes: 1 << 18 };

const usd = z.number().nonnegative();
const id = z.string().regex(/^\d+(-[\w-]*)?$/);
const choices = { model: z.string(), effort: z.string().nullable(), window: z.number().nullable() };
const headSchema = z.object({
  type: z.literal('experiment'),
  digests: z.record(z.string(), z.string()),
  runs: z.int(),
  start: z.object(choices),
  tasks: z.array(z.object({ name: z.string(), commit: z.string().regex(/^[0-9a-f]+$/) })),
  arms: z
    .array(
      z.object({
        name: z.string(),
        ...choices,
        policy: z.string().nullable(),
        /** It has `settings` or `claudeMd` of its own, which no policy stands for. */
        byHand: z.boolean(),
        levers: z.array(z.string()),
        /** How to get it for good. */
        step: z.string(),
      }),
    )
    .min(1),
});
const startedSchema = z.object({
  type: z.literal('started'),
  id,
  task: z.string(),
  arm: z.string(),
  round: z.int(),
  workplace: z.string(),
  /** The copy's files before the work. */
  tree: z.string().regex(/^[0-9a-f]+$/),
});
const endedSchema = z.object({
  type: z.literal('ended'),
  id,
  ending: z.string(),
  costUsd: usd,
  /** The part of the cost that is outside the client's total. */
  hooksUsd: usd,
  lowerBound: z.boolean(),
  seconds: z.number().nullable(),
  clientVersion: z.string().nullable(),
  seen: z.record(z.string(), z.number()),
});
const checkedSchema = z.object({ type: z.literal('checked'), id, passed: z.boolean().nullable() });
const closedSchema = z.object({ type: z.literal('closed'), status: z.enum(['complete', 'budget', 'stopped']) });
const entrySchema = z.discriminatedUnion('type', [headSchema, startedSchema, endedSchema, checkedSchema, closedSchema]);

export type Head = z.infer<typeof headSchema>;
export type Started = z.infer<typeof startedSchema>;
export type Ended = z.infer<typeof endedSchema>;
export type Status = z.infer<typeof closedSchema>['status'];
type Entry = z.infer<typeof entrySchema>;

export interface Run extends Started {
  ended?: Ended;
  /** Whether the check passed. Null for a run that is lost, and undefined until the run has been put away. */
  checked?: boolean | null;
}

/** A run that counts for its arm. */
export type JudgedRun = Run & { ended: Ended; checked: boolean };

export function isJudged(run: Run): run is JudgedRun {
  return run.ended !== undefined && typeof run.checked === 'boolean';
}

export function isLost({ ending }: Pick<Ended, 'ending'>): boolean {
  return LOST_ENDINGS.includes(ending);
}

/** A run that was cut off has failed, even if what it left behind passes. */
export function hasPassed({ ended, checked }: JudgedRun): boolean {
  return checked && ended.ending === 'completed';
}

export class Ledger {
  readonly path: string;
  head: Head | undefined;
  readonly #runs = new Map<string, Run>();
  status: Status = 'stopped';
  /** The number of a last line that was cut short. */
  tornLine: number | undefined;
  #wholeBytes = 0;

  private constructor(readonly folder: string) {
    this.path = join(folder, LEDGER_FILE);
  }

  /** A folder without a ledger gives an empty one. */
  static async read(folder: string): Promise<Ledger> {
    const ledger = new Ledger(folder);
    if (!existsSync(ledger.path)) return ledger;
    const bytes = readFileSync(ledger.path);
    ledger.#wholeBytes = bytes.lastIndexOf('\n') + 1;
    const lines = new TextDecoder().decode(bytes).split('\n');
    if (lines.pop()) ledger.tornLine = lines.length + 1;
    for (const [at, line] of lines.entries()) {
      if (line.trim() === '') continue;
      // One line at a time, since ndjson does not say which line it could not read.
      const [row] = await Readable.from(ndjson.parse({ strict: false }).end(line)).toArray();
      const where = `${ledger.path}:${at + 1}`;
      if (row?.version > VERSION) throw new UsageError(`${where} was written by a newer hookreplay. Update this one.`);
      const entry = entrySchema.safeParse(row);
      if (!entry.success) throw new UsageError(`${where} is damaged:\n${z.prettifyError(entry.error)}`);
      ledger.#take(entry.data);
    }
    return ledger;
  }

  get runs(): Run[] {
    return [...this.#runs.values()];
  }

  run(runId: string): Run {
    return this.#runs.get(runId) as Run;
  }

  get spentUsd(): number {
    return sum(this.#runs.values(), ({ ended }) => ended?.costUsd ?? 0);
  }

  folderOf(run: { id: string }): string {
    return join(this.folder, 'runs', run.id);
  }

  transcriptsOf(run: { id: string }): string {
    return join(this.folderOf(run), 'transcript');
  }

  /** Fails on a full disk, before another run is paid for. */
  reserveRoom(): void {
    writeFileSync(join(this.folder, RESERVE.name), Buffer.alloc(RESERVE.bytes, 1));
  }

  releaseRoom(): void {
    rmSync(join(this.folder, RESERVE.name), { force: true });
  }

  append(entry: Entry): void {
    const line = `${JSON.stringify({ version: VERSION, ...entry, at: new Date().toISOString() })}\n`;
    const write = (): void => {
      if ((statSync(this.path, { throwIfNoEntry: false })?.size ?? 0) > this.#wholeBytes)
        truncateSync(this.path, this.#wholeBytes);
      appendFileSync(this.path, line, { flush: true });
    };
    try {
      write();
    } catch {
      this.releaseRoom();
      write();
    }
    this.#wholeBytes += Buffer.byteLength(line);
    this.tornLine = undefined;
    this.#take(entry);
  }

  #take(entry: Entry): void {
    this.status = entry.type === 'closed' ? entry.status : 'stopped';
    if (entry.type === 'experiment') this.head = entry;
    else if (entry.type === 'started') this.#runs.set(entry.id, { ...entry });
    else if (entry.type !== 'closed') {
      const run = this.#runs.get(entry.id);
      if (!run) throw new UsageError(`${this.path} is damaged: the run ${entry.id} never started.`);
      Object.assign(run, entry.type === 'ended' ? { ended: entry } : { checked: entry.passed });
    }
  }
}
