import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { UsageError } from '../base/usage-error.ts';
import type { PriceTable } from '../pricing/prices.ts';
import { type Arm, resolveArm } from './arm.ts';
import { inField, readExperimentFile, type TaskEntry } from './experiment-file.ts';
import { repositoryOf } from './git.ts';

export interface HiddenFile {
  /** Its path in the copy. */
  place: string;
  content: Buffer;
  mode: number;
}

export interface Task {
  name: string;
  /** Where it stands in the file, for messages. */
  field: string;
  prompts: string[];
  ref: string;
  refField: string;
  setup: string | undefined;
  check: string;
  hidden: HiddenFile[];
  /** The hidden files' sources, as paths in the repository. If they were committed, the copy must not have them. */
  withheld: string[];
}

export interface Experiment {
  repo: string;
  tasks: Task[];
  /** The first is the control. */
  arms: Arm[];
  runs: number;
  budgetUsd: number;
  runBudgetUsd: number;
  timeoutMinutes: number;
  permissionMode: string;
  allowedTools: string[];
  /** A digest of each part but the budget, by field. Runs are pooled only while none changes. */
  digests: Record<string, string>;
}

const DEFAULT_RUN_BUDGET_USD = 3;
/** The client checks its cap only after each response, so a run can pass it. */
export const OVERSHOOT = 0.25;

export async function loadExperiment(path: string, prices: PriceTable): Promise<Experiment> {
  const { budgetUsd, tasks: taskEntries, arms: armEntries, ...file } = readExperimentFile(path);
  const runBudgetUsd = file.runBudgetUsd ?? Math.min(DEFAULT_RUN_BUDGET_USD, budgetUsd / 2);
  if (runBudgetUsd * (1 + OVERSHOOT) > budgetUsd)
    throw new UsageError(
      'budgetUsd: it has no room for one run, which can pass runBudgetUsd by a quarter. Raise it, or lower runBudgetUsd.',
    );
  const [before, folder] = [process.cwd(), dirname(resolve(path))];
  // `--policy` looks for its paths in the working folder.
  process.chdir(folder);
  try {
    const repo = realpathSync(await inField('repo', () => repositoryOf(resolve(file.repo))));
    const [tasks, arms]: [Task[], Arm[]] = [[], []];
    for (const [at, entry] of taskEntries.entries())
      tasks.push(await resolveTask(entry, `tasks[${at}]`, file.ref, repo));
    for (const [at, entry] of armEntries.entries()) arms.push(await resolveArm(entry, `arms[${at}]`, prices));
    const digests = Object.fromEntries([
      ...Object.entries({ ...file, runBudgetUsd }).map(([field, value]) => [field, digestOf(value)]),
      ...tasks.map(({ field, hidden }, at) => [field, digestOf(taskEntries[at], hidden)]),
      ...arms.map(({ field, entry, settings, claudeMd, exported, pluginFolders }) => [
        field,
        digestOf(
          [entry, settings, claudeMd, exported],
          pluginFolders.flatMap((plugin) => filesAt(plugin, '.')),
        ),
      ]),
    ]);
    return { ...file, repo, tasks, arms, budgetUsd, runBudgetUsd, digests };
  } finally {
    process.chdir(before);
  }
}

async function resolveTask(entry: TaskEntry, field: string, ref: string, repo: string): Promise<Task> {
  const pairs = Object.entries(entry.hidden ?? {});
  const hidden = await inField(`${field}.hidden`, () => pairs.flatMap(([place, source]) => filesAt(source, place)));
  return {
    name: entry.name,
    field,
    prompts: entry.prompts ?? [entry.prompt ?? ''],
    ref: entry.ref ?? ref,
    refField: entry.ref ? `${field}.ref` : 'ref',
    setup: entry.setup,
    check: entry.check,
    hidden,
    withheld: pairs.flatMap(([place, source]) => {
      const inRepo = relative(repo, realpathSync(source));
      // A test that goes back to its own place is only being kept from edits.
      return inRepo.split(sep)[0] === '..' || resolve(repo, inRepo) === resolve(repo, place) ? [] : inRepo;
    }),
  };
}

/** A file, or all those of a folder. */
function filesAt(source: string, place: string): HiddenFile[] {
  const stats = statSync(source);
  if (!stats.isDirectory()) return [{ place, content: readFileSync(source), mode: stats.mode }];
  const names = readdirSync(source).filter((name) => name !== '.git');
  return names.sort().flatMap((name) => filesAt(join(source, name), join(place, name)));
}

function digestOf(value: unknown, files: HiddenFile[] = []): string {
  const hash = createHash('sha256').update(JSON.stringify(value));
  for (const { place, content } of files) hash.update(`\0${place}\0`).update(content);
  return hash.digest('hex').slice(0, 16);
}
