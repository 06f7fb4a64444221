// Tasks from a repository's own past: a commit's message is the prompt, and its tests are the hidden check.

import { errorText } from '../base/usage-error.ts';
import { prepareCopy, putFiles } from './copy.ts';
import { git, gitBytes } from './git.ts';
import type { HiddenFile } from './load-experiment.ts';
import { inWorkplace, type Site } from './workplace.ts';

export interface DraftedTask {
  name: string;
  prompt: string;
  ref?: string;
  setup?: string;
  check: string;
  hidden: HiddenFile[];
}

export interface Drafted {
  tasks: DraftedTask[];
  /** Commits that changed code and tests, and were of no use. */
  dropped: { commit: string; why: string; output: string }[];
}

interface Commands {
  check: string;
  setup?: string;
}

const TEST_FILE =
  /(^|\/)(tests?|specs?|__tests__|__snapshots__|testdata)\/|(^|\/)(test_[^/]+|conftest\.py)$|[._-](test|spec)s?\.\w+$/i;
const TEST_CLASS = /[a-z](Tests?|Spec)\.\w+$/;
const NOT_CODE = /\.(md|mdx|rst|txt|adoc)$|(^|\/)(docs?|\.github)\/|(^|\/)(LICENSE|CHANGELOG)[^/]*$/i;
const TRAILER = /^([\w-]+-by|Change-Id): .*$/gim;
const COMMITS_READ = 500;
// Each try runs the check twice, and a check that cannot pass would otherwise be tried on the whole history.
const TRIES_A_TASK = 5;

export async function draftFromCommits(
  site: Site,
  wanted: number,
  commands: Commands,
  onTry: (commit: string) => void,
): Promise<Drafted> {
  const drafted: Drafted = { tasks: [], dropped: [] };
  const log = await git(site.repo, [
    'rev-list',
    '--min-parents=1',
    '--max-parents=1',
    '--parents',
    `--max-count=${COMMITS_READ}`,
    'HEAD',
  ]);
  for (const [commit = '', parent = ''] of log
    .split('\n')
    .filter(Boolean)
    .map((line) => line.split(' '))) {
    if (drafted.tasks.length >= wanted || drafted.dropped.length >= (wanted + 1) * TRIES_A_TASK) break;
    const changed = await changesOf(site.repo, parent, commit);
    const tests = changed.filter(({ path }) => TEST_FILE.test(path) || TEST_CLASS.test(path));
    const hasCode = changed.some((change) => !tests.includes(change) && !NOT_CODE.test(change.path));
    if (!hasCode || tests.every(({ removed }) => removed)) continue;
    const short = commit.slice(0, 7);
    onTry(short);
    const read = (removed: boolean): Promise<HiddenFile[]> =>
      filesOf(
        site.repo,
        tests.filter((test) => test.removed === removed),
      );
    const hidden = await read(false);
    // A run cannot know to remove a test, so the check has to pass with those still there.
    const fault = await faultOf(site, commands, [parent, hidden], [commit, await read(true)]);
    const prompt = (await git(site.repo, ['show', '--no-patch', '--no-show-signature', '--format=%B', commit]))
      .replace(TRAILER, '')
      .trim();
    if (fault || !prompt)
      drafted.dropped.push({ commit: short, ...(fault ?? { why: 'it has no message', output: '' }) });
    else drafted.tasks.push({ name: short, prompt, ref: parent, ...commands, hidden });
  }
  return drafted;
}

interface Changed {
  path: string;
  removed: boolean;
  blob: string;
  mode: number;
}

async function changesOf(repo: string, parent: string, commit: string): Promise<Changed[]> {
  const raw = await git(repo, ['diff-tree', '-r', '-z', '--no-renames', parent, commit]);
  return [...raw.matchAll(/:(\d+) (\d+) (\w+) (\w+) (\w)\0([^\0]*)/g)].map(
    ([, oldMode, newMode, oldBlob, newBlob, status, path = '']) => {
      const [blob = '', mode = ''] = status === 'D' ? [oldBlob, oldMode] : [newBlob, newMode];
      return { path, removed: status === 'D', blob, mode: Number.parseInt(mode, 8) };
    },
  );
}

async function filesOf(repo: string, changes: Changed[]): Promise<HiddenFile[]> {
  const files: HiddenFile[] = [];
  // Links and submodules are no files to hide.
  for (const { path, blob, mode } of changes.filter((change) => change.mode >> 12 === 0o10))
    files.push({ place: path, content: await gitBytes(repo, ['cat-file', 'blob', blob]), mode });
  return files;
}

type State = [commit: string, files: HiddenFile[]];

async function faultOf(
  site: Site,
  { check, setup }: Commands,
  before: State,
  after: State,
): Promise<{ why: string; output: string } | undefined> {
  const checkAt = ([commit, files]: State) =>
    inWorkplace(site, async (place) => {
      await prepareCopy(place, { field: 'task', setup, withheld: [] }, commit);
      putFiles(place.copy, files);
      return place.command('check', check);
    });
  try {
    const done = await checkAt(after);
    if (done.exitCode !== 0) return { why: 'the check fails at the commit', output: done.tail };
    const { exitCode, timedOut } = await checkAt(before);
    if (timedOut) return { why: 'the check does not end at its parent', output: '' };
    return exitCode === 0 ? { why: 'the check already passes at its parent', output: '' } : undefined;
  } catch (error) {
    site.stop.throwIfAborted();
    return { why: 'its copy could not be set up', output: errorText(error) };
  }
}
