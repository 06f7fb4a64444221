// Ending what a run started. Each program leads a process group of its own.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';

/** The variable by which a process that left its group is still known as a run's. */
export const MARK = 'HOOKREPLAY_RUN';
/** How long a program has to leave by itself. The client uses it to stop its command and to write its total. */
export const GRACE_MS = 5000;

/** Whether the process, or with a negative id its group, was there to be signalled. */
export function signal(id: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(id, name);
  } catch {
    return false;
  }
}

export function killGroup(pid: number): void {
  if (process.platform === 'win32') spawnSync('taskkill', ['/pid', String(pid), '/t', '/f']);
  else signal(-pid, 'SIGKILL');
}

/** Kills the marked processes that work in a folder, where the system lists them. A user's own shell there has no mark. */
export function killStrays(folder: string, role = ''): void {
  for (const pid of existsSync('/proc/self/cwd') ? readdirSync('/proc').filter((name) => /^\d+$/.test(name)) : []) {
    try {
      if (!`${readlinkSync(`/proc/${pid}/cwd`)}/`.startsWith(`${folder}/`)) continue;
      if (readFileSync(`/proc/${pid}/environ`).includes(`${MARK}=${role}`)) signal(Number(pid), 'SIGKILL');
    } catch {
      // It has ended, or it is another user's.
    }
  }
}
