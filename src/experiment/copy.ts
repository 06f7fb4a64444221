// A task's copy of the repository. It shares nothing with the user's, and names it nowhere.
import {
  appendFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join, normalize, sep } from 'node:path';
import { inField } from './experiment-file.ts';
import { commitAll, git } from './git.ts';
import type { HiddenFile, Task } from './load-experiment.ts';
import type { Workplace } from './workplace.ts';

// Enough for a model that looks at the log.
const HISTORY_COMMITS = 50;

/** Fills the copy with a commit and those before it, and runs the task's setup. */
export async function prepareCopy(
  place: Workplace,
  task: Pick<Task, 'field' | 'setup' | 'withheld'>,
  commit: string,
): Promise<void> {
  const { copy, site } = place;
  await git(copy, ['init', '--quiet', '--template=']);
  const fetch = ['fetch', '--quiet', '--no-tags', '--no-recurse-submodules', '--no-auto-gc', '--no-write-fetch-head'];
  await git(copy, ['-c', 'protocol.version=2', ...fetch, `--depth=${HISTORY_COMMITS}`, '--', site.repo, commit]);
  await git(copy, ['checkout', '--quiet', '-b', 'main', commit]);
  const exposed = task.withheld.filter((path) => existsSync(join(copy, path)));
  if (exposed.length > 0) {
    await git(copy, ['--literal-pathspecs', 'rm', '-r', '--quiet', '--', ...exposed]);
    // The history holds them too.
    rmSync(join(copy, '.git'), { recursive: true });
    await commitAll(copy, 'Start');
  }
  const { setup } = task;
  if (setup === undefined) return;
  await inField(`${task.field}.setup`, async () => {
    const { exitCode, timedOut, tail } = await place.command('setup', setup);
    if (exitCode !== 0) throw new Error(`it ${timedOut ? 'timed out' : 'failed'} in a fresh copy:\n${tail}`);
  });
}

/** Git is told to overlook the change, since the model is shown the status and only one arm would have it. */
export async function addInstructions({ copy }: Workplace, text: string): Promise<void> {
  const path = join(copy, 'CLAUDE.md');
  const earlier = existsSync(path) ? `${readFileSync(path, 'utf8').trimEnd()}\n\n` : '';
  putFiles(copy, [{ place: 'CLAUDE.md', content: Buffer.from(`${earlier}${text.trimEnd()}\n`), mode: 0o644 }]);
  if (await git(copy, ['ls-files', 'CLAUDE.md'])) await git(copy, ['update-index', '--skip-worktree', 'CLAUDE.md']);
  mkdirSync(join(copy, '.git', 'info'), { recursive: true });
  appendFileSync(join(copy, '.git', 'info', 'exclude'), '\n/CLAUDE.md\n');
}

/** Whatever is in a file's way is removed, so that a link in the copy cannot lead the write out of it. */
export function putFiles(folder: string, files: HiddenFile[]): void {
  for (const { place, content, mode } of files) {
    const names = normalize(place).split(sep);
    let path = folder;
    for (const [at, name] of names.entries()) {
      path = join(path, name);
      const isLast = at === names.length - 1;
      if (!isLast && lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) continue;
      rmSync(path, { recursive: true, force: true });
      if (isLast) writeFileSync(path, content, { mode });
      else mkdirSync(path);
    }
  }
}

/** The copy's files as a tree. It is kept outside the copy, where the model's own use of git cannot touch it. */
export async function snapshot(place: Workplace): Promise<string> {
  await git(place.root, ['init', '--quiet', '--bare', '--template=', 'snapshots']);
  // A file that git cannot take, such as a repository with no commit, is only missing from the diff.
  await snapshotGit(place, ['add', '--all', '--ignore-errors']).catch(() => {});
  return snapshotGit(place, ['write-tree']);
}

export async function saveDiff(place: Workplace, since: string, file: string): Promise<void> {
  await snapshotGit(place, ['diff-tree', '--patch', '--binary', `--output=${file}.part`, since, await snapshot(place)]);
  renameSync(`${file}.part`, file);
}

function snapshotGit({ root, copy }: Workplace, args: string[]): Promise<string> {
  return git(copy, args, { GIT_DIR: join(root, 'snapshots'), GIT_WORK_TREE: copy });
}
