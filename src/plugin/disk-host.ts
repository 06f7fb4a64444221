import { appendFileSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Host } from '../policy-contract/policy.ts';
import { keepOutput, keptOutputPath } from './kept-output.ts';

const KEPT_MS = 7 * 24 * 60 * 60_000;
const MAX_KEPT_FILES = 500;

export interface DiskHost extends Host {
  /** Saves the whole of a shortened output at `keptPath`, if the policy asked for that path. */
  keep(text: string): void;
}

/** The live plugin's memory: a private log of denials in the plugin's data folder, and the outputs that it keeps. */
export function diskHost(
  plugin: string,
  sessionId: string,
  transcriptPath: string | undefined,
  summarise: Host['summarise'],
): DiskHost {
  const nonce = Array.from({ length: 16 }, () => Math.floor(Math.random() * 16).toString(16)).join('');
  let promised: string | undefined;
  return {
    summarise,
    keptPath() {
      promised = keptOutputPath(transcriptPath, sessionId, nonce);
      return promised;
    },
    keep(text) {
      if (promised !== undefined) keepOutput(promised, text);
    },
    // Appends are atomic, so parallel calls agree on one order, and each folds the events up to its own.
    advance<State>(key: string, timeMs: number, step: (state: State | undefined, timeMs: number) => State): State {
      const folder = privateFolder(plugin, 'denials');
      const log = join(folder, `${sessionId.replace(/[^\w-]/g, '_').slice(0, 100)}.log`);
      if (!lstatSync(log, { throwIfNoEntry: false })) prune(folder);
      const [prefix, own] = [`${JSON.stringify(key)}\t`, `${nonce}${Math.random()}`];
      appendFileSync(log, `${prefix}${timeMs}\t${own}\n`, { mode: 0o600 });
      let state: State | undefined;
      for (const line of readFileSync(log, 'utf8').split('\n')) {
        if (!line.startsWith(prefix)) continue;
        const [time, mark] = line.slice(prefix.length).split('\t');
        state = step(state, Number(time));
        if (mark === own) return state;
      }
      throw new Error('The denial log lost an entry');
    },
  };
}

function privateFolder(plugin: string, name: string): string {
  const data = process.env.CLAUDE_PLUGIN_DATA || join(tmpdir(), `${plugin}-plugin-${process.getuid?.() ?? 'user'}`);
  const folder = join(data, name);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  // In a shared temporary folder, someone else could have made it first.
  for (const path of process.env.CLAUDE_PLUGIN_DATA ? [folder] : [data, folder]) {
    const stats = lstatSync(path);
    if (!stats.isDirectory() || stats.uid !== (process.getuid?.() ?? stats.uid))
      throw new Error(`${path} is not our own folder`);
  }
  return folder;
}

function prune(folder: string): void {
  const files = readdirSync(folder).map((name) => {
    const path = join(folder, name);
    return { path, modifiedMs: lstatSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0 };
  });
  files.sort((a, b) => b.modifiedMs - a.modifiedMs);
  for (const [index, { path, modifiedMs }] of files.entries()) {
    if (index >= MAX_KEPT_FILES - 1 || Date.now() - modifiedMs > KEPT_MS) rmSync(path, { force: true });
  }
}
