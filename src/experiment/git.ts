import { execFile } from 'node:child_process';
import { devNull } from 'node:os';
import { promisify } from 'node:util';
import { cleanEnvironment } from './environment.ts';

/** Runs git without anyone's hooks. A failure carries git's own words. */
export async function gitBytes(folder: string, args: string[], env: NodeJS.ProcessEnv = {}): Promise<Buffer> {
  const all = ['-C', folder, '-c', `core.hooksPath=${devNull}`, '-c', 'core.fsmonitor=false', ...args];
  try {
    const options = { env: { ...cleanEnvironment(), ...env }, encoding: 'buffer', maxBuffer: 1 << 28 } as const;
    return (await promisify(execFile)('git', all, options)).stdout;
  } catch (error) {
    const { code, stderr, message } = error as NodeJS.ErrnoException & { stderr?: Buffer };
    throw new Error(code === 'ENOENT' ? 'git is not installed.' : String(stderr ?? '').trim() || message);
  }
}

export async function git(folder: string, args: string[], env: NodeJS.ProcessEnv = {}): Promise<string> {
  return (await gitBytes(folder, args, env)).toString().trimEnd();
}

export function repositoryOf(folder: string): Promise<string> {
  return git(folder, ['rev-parse', '--show-toplevel']);
}

export function commitOf(repo: string, ref: string): Promise<string> {
  return git(repo, ['rev-parse', '--verify', '--end-of-options', `${ref}^{commit}`]).catch(() => {
    throw new Error(`${repo} has no commit "${ref}".`);
  });
}

/** Makes a folder a repository whose one commit holds all its files. */
export async function commitAll(folder: string, message: string): Promise<void> {
  await git(folder, ['init', '--quiet', '--template=', '--initial-branch=main']);
  await git(folder, ['add', '--all', '--force']);
  const author = ['-c', 'user.name=hookreplay', '-c', 'user.email=hookreplay@example.com'];
  await git(folder, [...author, 'commit', '--quiet', '--no-gpg-sign', '--allow-empty', '--message', message]);
}
