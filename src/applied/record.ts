// What `apply` has done and not taken back. It is stored data: a change to its form needs a new version.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { whileLocked } from '../base/file-lock.ts';
import { readJsonFile } from '../base/json-file.ts';
import { errorText, UsageError } from '../base/usage-error.ts';
import { targetOf, writeOutput } from '../base/write-output.ts';
import { beforeSchema } from './before.ts';
import { changeSchema } from './changes.ts';

// Version 2 has `before.seen` in place of `before.main` and `before.subagents`.
const VERSION = 2;

const applicationSchema = z.object({
  id: z.uuid(),
  appliedAt: z.iso.datetime(),
  policy: z.string(),
  file: z.object({
    path: z.string(),
    /** It was given with `--settings`, and was not found through the user's Claude Code folder. */
    named: z.boolean(),
    /** The one project that it counts for. */
    project: z.string().nullable(),
    /** Null for no file. */
    sha256Before: z.string().nullable(),
    sha256After: z.string().nullable(),
  }),
  changes: z.array(changeSchema),
  plugin: z.object({ policy: z.string(), folder: z.string(), savingShare: z.number().nullable() }).nullable(),
  /** What the user said that a compaction costs. */
  compactionCosts: z.object({ summaryTokens: z.number(), rereadTokens: z.number(), extraTurns: z.number() }).partial(),
  before: beforeSchema.nullable(),
});
export type Application = z.infer<typeof applicationSchema>;

/** The settings file that a command is about. */
export interface Scope {
  path: string;
  named: boolean;
}

export function digestOf(text: string | null): string | null {
  return text === null ? null : createHash('sha256').update(text).digest('hex');
}

export function isSameFile(a: string, b: string): boolean {
  return targetOf(a) === targetOf(b);
}

/** With no file named, all but those made in another Claude Code folder. */
export function inScope(all: Application[], { path, named }: Scope): Application[] {
  return all.filter(({ file }) => isSameFile(file.path, path) || (file.named && !named));
}

export class AppliedRecord {
  readonly path: string;

  constructor(private readonly folder: string) {
    this.path = join(folder, 'applied.json');
  }

  /** Oldest first. */
  read(): Application[] {
    if (!existsSync(this.path)) return [];
    const { version } = this.#parse(z.object({ version: z.int() }));
    if (version > VERSION) throw new UsageError(`${this.path} is from a newer hookreplay. Update hookreplay.`);
    return this.#parse(z.object({ version: z.int().positive(), applied: z.array(applicationSchema) })).applied;
  }

  write(applied: Application[]): void {
    const output = { path: this.path, inputs: [], kind: 'a record', isOwnKind: () => true };
    writeOutput(output, `${JSON.stringify({ version: VERSION, applied }, null, 2)}\n`);
  }

  locked<T>(work: () => T): Promise<T> {
    return whileLocked(this.path, async () => work());
  }

  backupPath(id: string): string {
    return join(this.folder, 'backups', `settings-${id}.json`);
  }

  /** Only its owner may read it, since settings can hold keys. */
  backUp(id: string, text: string): void {
    const path = this.backupPath(id);
    try {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      writeFileSync(path, text, { flag: 'wx', mode: 0o600, flush: true });
    } catch (error) {
      throw new UsageError(`Cannot write the backup ${path}: ${errorText(error)}. Nothing was changed.`);
    }
  }

  /** The file as it was: null for no file, and undefined if its backup is lost or altered. */
  original({ id, file }: Application): string | null | undefined {
    const path = this.backupPath(id);
    const text = existsSync(path) ? readFileSync(path, 'utf8') : null;
    return digestOf(text) === file.sha256Before ? text : undefined;
  }

  dropBackup(id: string): void {
    rmSync(this.backupPath(id), { force: true });
  }

  #parse<T>(schema: z.ZodType<T>): T {
    try {
      return readJsonFile(this.path, schema);
    } catch (error) {
      throw new UsageError(
        `Cannot read ${this.path}, the record of what was applied: ${errorText(error)}\n` +
          `Move it away to start anew. Your earlier settings are in ${join(this.folder, 'backups')}.`,
      );
    }
  }
}
