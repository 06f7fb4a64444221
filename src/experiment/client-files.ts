// The client writes each run into the user's own history, and these take it out again.
import { cpSync, existsSync, readdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { configFolder } from './environment.ts';

/** The client keeps a folder for each session in these too. */
const BY_SESSION = ['session-env', 'file-history', 'tasks'];

/** The history's folders for sessions that ran anywhere in a workplace, a hook's own among them. */
export function projectFoldersOf(workplace: string): string[] {
  const projects = join(configFolder(), 'projects');
  const names = existsSync(projects) ? readdirSync(projects) : [];
  return names.filter((name) => name.includes(basename(workplace))).map((name) => join(projects, name));
}

/** Moves them to `target`, or with none drops them. Nothing is removed until it has been copied. */
export function takeOutOfHistory(workplace: string, target?: string): void {
  for (const folder of projectFoldersOf(workplace)) {
    if (target !== undefined) cpSync(folder, target, { recursive: true });
    const sessions = readdirSync(folder).flatMap((name) => /^([\w-]+)\.jsonl$/.exec(name)?.[1] ?? []);
    const leftOver = sessions.flatMap((id) => BY_SESSION.map((kind) => join(configFolder(), kind, id)));
    for (const path of [...leftOver, folder]) rmSync(path, { recursive: true, force: true });
  }
}
