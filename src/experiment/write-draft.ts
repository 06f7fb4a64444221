// A new experiment on disk: its file, its hidden tests, and the starter's repository. Nothing is ever written over.
import { lstatSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { errorText, UsageError } from '../base/usage-error.ts';
import { choiceOf, type PolicyPart } from '../policies/parse-policy.ts';
import { putFiles } from './copy.ts';
import type { ExperimentFile } from './experiment-file.ts';
import type { DraftedTask } from './from-commits.ts';
import { commitAll } from './git.ts';
import { STARTER_FILES } from './starter.ts';

/** A folder beside the file, named after it. */
export function besideFile(file: string, what: 'hidden' | 'starter' | 'results'): string {
  return join(dirname(file), `${basename(file, '.json')}-${what}`);
}

export function refuseExisting(...paths: string[]): void {
  const taken = paths.find((path) => lstatSync(path, { throwIfNoEntry: false }));
  if (taken)
    throw new UsageError(`${taken} exists, and ab init writes over nothing. Remove it, or give --out another name.`);
}

/** A path as the file holds it, which starts at the file's folder. */
function fromFile(file: string, path: string): string {
  return relative(dirname(file), path).split(sep).join('/') || '.';
}

/** The policy with its paths as the file holds them. */
export function policyFrom(file: string, parts: PolicyPart[]): string {
  const moved = (path: string): string => fromFile(file, path).replace(/^(?!\.\.?(\/|$))/, './');
  return choiceOf(
    parts.map((part) =>
      part.kind === 'hook'
        ? { ...part, path: moved(part.path) }
        : 'path' in part
          ? { ...part, name: moved(part.path) }
          : part,
    ),
  ).name;
}

/** With no `repo`, the starter's is made. Returns the folders that it made. */
export async function writeDraft(
  file: string,
  repo: string | undefined,
  tasks: DraftedTask[],
  { arms, ...limits }: Omit<ExperimentFile, 'version' | 'repo' | 'tasks'>,
): Promise<string[]> {
  const [hiddenFolder, starter] = [besideFile(file, 'hidden'), besideFile(file, 'starter')];
  // With its own ending, a hidden test would be run by the tests of the checkout that it lies in.
  const storedAs = (task: DraftedTask, place: string): string => join(task.name, `${place}.hidden`);
  const hidden = tasks.flatMap((task) => task.hidden.map((each) => ({ ...each, place: storedAs(task, each.place) })));
  const filled = [
    ...(hidden.length > 0 ? [{ folder: hiddenFolder, files: hidden }] : []),
    ...(repo === undefined ? [{ folder: starter, files: STARTER_FILES }] : []),
  ];
  const entries = tasks.map((task) => {
    const sources = task.hidden.map(({ place }) => [place, fromFile(file, join(hiddenFolder, storedAs(task, place)))]);
    return { ...task, hidden: sources.length > 0 ? Object.fromEntries(sources) : undefined };
  });
  const content: ExperimentFile = {
    version: 1,
    repo: fromFile(file, repo ?? starter),
    ref: 'HEAD',
    ...limits,
    tasks: entries,
    arms,
  };
  refuseExisting(file, ...filled.map(({ folder }) => folder));
  const made: string[] = [];
  try {
    mkdirSync(dirname(file), { recursive: true });
    for (const { folder, files } of filled) {
      mkdirSync(folder);
      made.push(folder);
      putFiles(folder, files);
    }
    if (repo === undefined) await commitAll(starter, 'Quote the price of a parcel');
    writeFileSync(file, `${JSON.stringify(content, null, 2)}\n`, { flag: 'wx' });
    return made;
  } catch (error) {
    // Half a draft would stand in the way of the next try.
    for (const folder of made) rmSync(folder, { recursive: true, force: true });
    throw new UsageError(`Cannot write ${file}: ${errorText(error)}`);
  }
}
