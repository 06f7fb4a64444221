import { readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { unlessRefused } from '../../base/attempt.ts';

const POLL_MS = 250;
/** A script may lie at the top of a large repository. Its own code is among the files nearest to it. */
const MAX_NEARBY = 1000;
const CODE = /\.(sh|bash|zsh|[mc]?[jt]s|py|rb|pl|php|jq|awk|sed)$/;
const SETTINGS = /\.(json|ya?ml|toml|conf|txt|md)$/;
const NOT_OURS = /^(\.(?!claude(-plugin)?$)|node_modules$|__pycache__$|venv$)/;

/** What a run depends on. */
export interface Watched {
  files: string[];
  /** Hooks. Code and settings in and below their folders count too. */
  hooks: string[];
}

/**
 * Runs `round` now and after every change, until the process is stopped. It looks at the files' times, which also
 * works where editors replace a file, and on mounts that send no events.
 */
export async function watch(watched: () => Watched, round: () => Promise<void>): Promise<never> {
  for (;;) {
    const { files, hooks } = watched();
    // An edit made during a run must count. But an unconfined hook may write its state beside itself.
    const before = stamps([...files, ...hooks, ...nearby(hooks).filter((path) => CODE.test(path))]);
    await round();
    const now = watched().hooks;
    const seen = [...new Map([...stamps([...now, ...nearby(now)]), ...before])];
    do await sleep(POLL_MS);
    while (seen.every(([path, was]) => stamp(path) === was));
  }
}

function stamps(paths: string[]): [path: string, stamp: string][] {
  return paths.map((path) => [path, stamp(path)]);
}

function stamp(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats?.isFile() ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : '';
}

function nearby(hooks: string[]): string[] {
  const folders = new Set(hooks.map((path) => (stamp(path) ? dirname(path) : path)));
  const found: string[] = [];
  // Folders that are added on the way come last, so the nearest files are found first.
  for (const folder of folders) {
    if (found.length + folders.size > MAX_NEARBY) break;
    // What we may not read, the hook cannot either.
    for (const entry of unlessRefused(() => readdirSync(folder, { withFileTypes: true })) ?? []) {
      const path = join(folder, entry.name);
      if (!entry.isDirectory() && (CODE.test(path) || SETTINGS.test(path))) found.push(path);
      else if (entry.isDirectory() && !NOT_OURS.test(entry.name)) folders.add(path);
    }
  }
  return found;
}
