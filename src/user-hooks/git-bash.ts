import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { UsageError } from '../base/usage-error.ts';
import { findProgram } from './find-program.ts';

/** The shell in which Claude Code runs hooks on Windows, looked for in the places where it looks. */
export function findGitBash(): string {
  const { CLAUDE_CODE_GIT_BASH_PATH: named, ProgramFiles, 'ProgramFiles(x86)': older } = process.env;
  if (named && !existsSync(named))
    throw new UsageError(`CLAUDE_CODE_GIT_BASH_PATH names ${named}, where there is no Git Bash.`);
  const git = findProgram('git.exe');
  const installs = [
    ...[ProgramFiles, older].map((folder) => folder && join(folder, 'Git')),
    git && dirname(dirname(git)),
    git && dirname(dirname(dirname(git))),
  ];
  const bash = named || installs.flatMap((folder) => (folder ? join(folder, 'bin', 'bash.exe') : [])).find(existsSync);
  if (bash) return bash;
  throw new UsageError(
    'On Windows, hooks and filters run in Git Bash, and it was not found. Install Git for Windows, or set CLAUDE_CODE_GIT_BASH_PATH to your bash.exe.',
  );
}
