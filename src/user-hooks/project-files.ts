import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { UsageError } from '../base/usage-error.ts';
import { isUnder, slashed } from './host-paths.ts';

/** A real file or folder, and where it goes in each session's project. */
export interface ProjectFile {
  source: string;
  name: string;
}

/** Where Claude Code may keep the user's settings. The one in use comes first. */
export function userFolders(): string[] {
  const named = (process.env.CLAUDE_CONFIG_DIR ?? '').split(',').map((folder) => folder.trim());
  return [...named.filter(Boolean), join(homedir(), '.claude')].map((folder) => resolve(folder));
}

function real(path: string): string {
  return existsSync(path) ? realpathSync(path) : path;
}

/** Whether a path is, or leads into, a user-level folder or the file beside it. Those hold credentials. */
export function isUserFolder(path: string): boolean {
  const secret = [...userFolders(), join(homedir(), '.claude.json')];
  return secret.some((place) => isUnder(real(path), real(place))) || existsSync(join(path, '.credentials.json'));
}

/** The nearest folder, from the working one up, with a project's `.claude` or a repository. */
export function currentProject(): string {
  for (let folder = process.cwd(); folder !== dirname(folder) && folder !== real(homedir()); folder = dirname(folder)) {
    if (['.claude', '.git'].some((name) => existsSync(join(folder, name)))) return folder;
  }
  return process.cwd();
}

/** The project's `.claude` folder, and what `--project-file` names. */
export function projectFiles(project: string, named: string[]): ProjectFile[] {
  const files = named.map((path) => {
    const source = resolve(path);
    if (!existsSync(source)) throw new UsageError(`--project-file: ${path} does not exist.`);
    if (isUserFolder(source))
      throw new UsageError(
        `--project-file: ${path} is part of your own Claude Code folder, which holds credentials and is never copied.`,
      );
    const base = [project, process.cwd()].find((folder) => isUnder(source, folder));
    return { source, name: base === undefined ? basename(source) : slashed(relative(base, source)) };
  });
  return hasClaudeFolder(project) ? [...files, { source: join(project, '.claude'), name: '.claude' }] : files;
}

/** Whether a folder has a `.claude` that is a project's, and not the user's. */
export function hasClaudeFolder(folder: string): boolean {
  return existsSync(join(folder, '.claude')) && !isUserFolder(join(folder, '.claude'));
}

/** Whether an entry of a copied folder comes along. */
export function isCopied(path: string): boolean {
  const bulky = basename(path) === 'node_modules' || slashed(path).endsWith('/.claude/worktrees');
  return !bulky && existsSync(path) && !isUserFolder(path);
}

/** The same for a `hooks` folder, which may be the user's own. A link may not lead elsewhere in their folder. */
export function isCopiedFrom(hooksFolder: string): (path: string) => boolean {
  return (path) =>
    isCopied(path) ||
    (basename(path) !== 'node_modules' &&
      existsSync(path) &&
      isUnder(real(path), join(real(dirname(hooksFolder)), 'hooks')));
}
