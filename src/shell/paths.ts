import { posix } from 'node:path';

const DRIVE = /^([A-Za-z]):(?=[\\/])/;
const NEEDS_WORK = /\/\.|\/\/|\/$/;

/** An absolute path with forward slashes. `C:\a\b` becomes `/c/a/b`, as Git Bash spells it. */
export function resolvePath(cwd: string, path: string): string {
  const portable = toPortable(path);
  const joined = portable.startsWith('/') ? portable : `${toPortable(cwd)}/${portable}`;
  return joined.startsWith('/') && !NEEDS_WORK.test(joined) ? joined : posix.resolve('/', joined);
}

function toPortable(path: string): string {
  if (path[1] !== ':' && path[0] !== '\\') return path;
  return path.replace(DRIVE, (_, drive: string) => `/${drive.toLowerCase()}`).replaceAll('\\', '/');
}

/** The home folder that a recorded folder lies in. Transcripts do not record it. */
export function homeOf(cwd: string): string {
  return /^(\/[a-z])?\/(home|Users)\/[^/]+|^\/root(?=\/|$)/.exec(resolvePath('/', cwd))?.[0] ?? '/home/user';
}

/** The `file_path` of a Read, Write or Edit, which the client lets start with `~`. */
export function resolveToolPath(cwd: string, home: string, path: string): string {
  return resolvePath(cwd, path.startsWith('~/') ? home + path.slice(1) : path);
}
