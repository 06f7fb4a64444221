import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { machine } from 'node:os';
import { join } from 'node:path';

const LIBRARY_FOLDERS = [`/usr/lib/${machine()}-linux-gnu`, '/usr/lib', '/usr/lib64', '/usr/local/lib'];
// libfaketime 0.9.10 fails the call behind Python's sleep, which `subprocess` also waits with.
const PYTHON_SLEEP = 'import select, time\ntime.sleep = lambda seconds: select.select([], [], [], seconds) and None\n';

/** libfaketime, where it is installed. macOS does not load it into the system's shell, so it is of no use there. */
export const FAKETIME_LIBRARY: string | undefined = LIBRARY_FOLDERS.flatMap((folder) =>
  ['faketime/libfaketimeMT.so.1', 'libfaketime/libfaketimeMT.so.1', 'libfaketimeMT.so.1'].map((name) =>
    join(folder, name),
  ),
).find((path) => process.platform === 'linux' && existsSync(path));

/** Writes what `clockEnv` needs into a private folder. */
export function prepareClock(folder: string): void {
  mkdirSync(folder);
  writeFileSync(join(folder, 'sitecustomize.py'), PYTHON_SLEEP);
}

/** The variables under which a program's clock starts at `timeMs`. Timers and the times of files are left alone. */
export function clockEnv(library: string, timeMs: number, folder: string, pythonPath?: string): Record<string, string> {
  const seconds = (timeMs - Date.now()) / 1000;
  return {
    LD_PRELOAD: library,
    FAKETIME: `${seconds < 0 ? '' : '+'}${seconds.toFixed(3)}`,
    FAKETIME_DONT_FAKE_MONOTONIC: '1',
    NO_FAKE_STAT: '1',
    PYTHONPATH: pythonPath ? `${pythonPath}:${folder}` : folder,
  };
}

/** libfaketime leaves its shared memory behind when the first process is a shell, or is killed. */
export function releaseClock(pid: number): void {
  for (const name of [`faketime_shm_${pid}`, `sem.faketime_sem_${pid}`]) rmSync(`/dev/shm/${name}`, { force: true });
}
