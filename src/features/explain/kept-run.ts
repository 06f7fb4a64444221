// `explain --keep` leaves a scratch tree as the hooks found it, and `explain --again` runs them there.
import { cpSync, lstatSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { attempt } from '../../base/attempt.ts';
import { readJsonFile } from '../../base/json-file.ts';
import { errorText, UsageError } from '../../base/usage-error.ts';
import { KEPT, makeWorkFolder, removeWorkFolder } from '../../base/work-folders.ts';
import { codeOf } from '../../user-hooks/hook-code.ts';
import { Launcher, type Ran } from '../../user-hooks/launcher.ts';
import { currentProject } from '../../user-hooks/project-files.ts';
import { planConfinement } from '../../user-hooks/sandbox/confinement.ts';
import { findSandbox } from '../../user-hooks/sandbox/sandbox.ts';
import type { StartingRun } from '../../user-hooks/watcher.ts';

const words = z.array(z.string());
const keptSchema = z.object({
  version: z.literal(1),
  confined: z.boolean(),
  tops: words,
  runs: z.array(
    z.object({
      label: z.string(),
      program: z.object({ argv: words, plugin: z.object({ root: z.string(), description: z.string() }).optional() }),
      invocation: z.object({
        argv: words,
        cwd: z.string(),
        env: z.record(z.string(), z.string()),
        stdin: z.string(),
        timeoutMs: z.number(),
      }),
    }),
  ),
});

/** A copy of a tree, taken before the first hook of an event starts. */
export class Snapshot {
  readonly #runs: StartingRun[] = [];
  readonly #copies: [top: string, copy: string][];

  constructor(private readonly first: StartingRun) {
    const isPlain = (path: string): boolean => {
      const stats = lstatSync(path);
      return !stats.isFIFO() && !stats.isSocket();
    };
    this.#copies = first.tops.map((top) => {
      const copy = makeWorkFolder(dirname(top));
      cpSync(top, copy, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true, filter: isPlain });
      return [top, copy];
    });
  }

  /** Hooks of other events, and of other parts of a policy, had other trees. */
  add(run: StartingRun): void {
    if (run.event === this.first.event && run.tops === this.first.tops) this.#runs.push(run);
  }

  discard(): void {
    for (const [, copy] of this.#copies) removeWorkFolder(copy);
  }

  /** Puts the tree back once the replay has removed it. The first folder returned says how to run the hooks. */
  keep(confined: boolean): string[] {
    for (const [top, copy] of this.#copies) {
      renameSync(copy, top);
      attempt(() => writeFileSync(join(top, KEPT), '', { flag: 'wx' }));
    }
    const { tops } = this.first;
    const runs = this.#runs.map(({ label, program: { argv, plugin }, invocation }) => ({
      label,
      program: { argv, plugin },
      invocation,
    }));
    // It lies outside the tree, where no hook can change it.
    const folder = makeWorkFolder();
    writeFileSync(join(folder, KEPT), JSON.stringify({ version: 1, confined, tops, runs }, null, 2));
    return [folder, ...tops];
  }
}

/** Runs the hooks as they are now, one after the other. They are confined if they were, unless `sandbox` is false. */
export async function runAgain(folder: string, sandbox: boolean): Promise<Ran[]> {
  const { confined, tops, runs } = readKept(folder);
  const backend = confined && sandbox ? await findSandbox() : undefined;
  if (confined && sandbox && !backend)
    throw new UsageError('No sandbox can start now. To do without, pass --no-sandbox.');
  const programs = runs.map(({ program }) => program);
  const confinement = planConfinement(programs, runs[0]?.invocation.env ?? {}, [], [currentProject()]);
  const store = makeWorkFolder();
  try {
    const launcher = new Launcher(backend && { backend, confinement }, {
      tops,
      besideIt: () => store,
      restore: (text) => text,
    });
    const ended: Ran[] = [];
    for (const { label, program, invocation } of runs)
      ended.push(await launcher.run(invocation, { label, code: codeOf(program).text }));
    return ended;
  } finally {
    removeWorkFolder(store);
  }
}

function readKept(folder: string): z.infer<typeof keptSchema> {
  try {
    return readJsonFile(join(folder, KEPT), keptSchema);
  } catch (error) {
    throw new UsageError(`${folder} is not a folder that explain --keep left: ${errorText(error)}`);
  }
}
