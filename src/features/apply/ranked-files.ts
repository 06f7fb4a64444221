// Which settings files Claude Code 2.1.358 reads, and in what order.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { isSameFile } from '../../applied/record.ts';
import { hasClaudeFolder } from '../../user-hooks/project-files.ts';

export interface Surroundings {
  env: NodeJS.ProcessEnv;
  /** The user's own settings file. */
  userFile: string;
  /** The folders in which the user starts Claude Code. */
  projects: string[];
  /** Where an organisation puts the settings that outrank all others. */
  managedFolder: string;
}

export function managedFolderOn(platform: NodeJS.Platform): string {
  if (platform === 'darwin') return '/Library/Application Support/ClaudeCode';
  return platform === 'win32' ? 'C:\\Program Files\\ClaudeCode' : '/etc/claude-code';
}

/** For each folder in which the target counts: the files that count there, lowest first. */
export function rankedFiles(target: string, { userFile, projects, managedFolder }: Surroundings): string[][] {
  // A transcript names these folders, so one on another machine is not looked at.
  const local = [...new Set(projects)].filter((folder) => isAbsolute(folder) && !/^[\\/]{2}/.test(folder));
  let middles = [[], ...local.map((folder) => projectFiles(folder, target))];
  if (!isSameFile(target, userFile)) {
    const folders = basename(dirname(target)) === '.claude' ? [dirname(dirname(target)), ...local] : [];
    const ofProjects = folders.map((folder) => projectFiles(folder, target));
    middles = ofProjects.filter((files) => files.some((file) => isSameFile(file, target)));
    // Any other file is given with `--settings`, which outranks a project's.
    if (middles.length === 0) middles = [[target]];
  }
  const managed = managedFiles(managedFolder);
  return middles.map((middle) => [
    ...new Set([userFile, ...middle, ...managed].map((path) => (isSameFile(path, target) ? target : path))),
  ]);
}

/** The folder's own two, then the local file of its repository's root, and of the main checkout if that is a worktree. */
function projectFiles(folder: string, target: string): string[] {
  let root = folder;
  while (!existsSync(join(root, '.git')) && root !== dirname(root)) root = dirname(root);
  const roots = existsSync(join(root, '.git')) ? [root, mainCheckout(root)] : [];
  const inside = (each: string, name: string): string[] =>
    hasClaudeFolder(each) || join(each, '.claude') === dirname(target) ? [join(each, '.claude', name)] : [];
  return [
    ...inside(folder, 'settings.json'),
    ...[folder, ...roots].flatMap((each) => inside(each, 'settings.local.json')),
  ];
}

function mainCheckout(root: string): string {
  const mark = join(root, '.git');
  const gitFolder =
    statSync(mark).isFile() && /^gitdir: (.*)[\\/]\.git[\\/]worktrees[\\/]/.exec(readFileSync(mark, 'utf8'));
  return gitFolder ? resolve(root, gitFolder[1] ?? '') : root;
}

function managedFiles(folder: string): string[] {
  const more = join(folder, 'managed-settings.d');
  const names = existsSync(more) ? readdirSync(more).filter((name) => name.endsWith('.json')) : [];
  return [join(folder, 'managed-settings.json'), ...names.sort().map((name) => join(more, name))];
}
