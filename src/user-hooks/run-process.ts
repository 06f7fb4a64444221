import { spawn, spawnSync } from 'node:child_process';
import type { Writable } from 'node:stream';
import { releaseClock } from './clock.ts';
import { ON_WINDOWS } from './host-paths.ts';

export interface Finished {
  /** Undefined when it could not start, or was killed. */
  exitCode: number | undefined;
  stdout: string;
  stderr: string;
  timedOut: boolean;
  spawned: boolean;
}

export interface Invocation {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
  stdin: string;
  timeoutMs: number;
  /** What it can read from the file descriptors from 3 on. */
  inputs?: Buffer[];
  /** Ends the wait early, as a success, when the first thing printed fits. The rest is dropped. */
  doneAt?: RegExp;
}

const MAX_OUTPUT_BYTES = 64 << 20;
const LINGER_MS = 500;
/** Each process group, and whether its clock is set. */
const running = new Map<number, boolean>();

function killGroup(pid: number): void {
  try {
    if (ON_WINDOWS) spawnSync('taskkill', ['/pid', String(pid), '/t', '/f'], { stdio: 'ignore', windowsHide: true });
    else process.kill(-pid, 'SIGKILL');
  } catch {
    // The whole group has already gone.
  }
  if (running.get(pid)) releaseClock(pid);
  running.delete(pid);
}

/** Ends every hook that is still running, with whatever it started. */
export function killRunning(): void {
  for (const pid of running.keys()) killGroup(pid);
}

/** Runs a program in its own process group, and leaves nothing of that group behind. */
export function runProcess({
  argv: [program = '', ...args],
  cwd,
  env,
  stdin,
  timeoutMs,
  doneAt,
  inputs = [],
}: Invocation): Promise<Finished> {
  return new Promise((resolve) => {
    const stdio = Array<'pipe'>(3 + inputs.length).fill('pipe');
    const child = spawn(program, args, { cwd, env, stdio, detached: !ON_WINDOWS, windowsHide: true });
    const { pid } = child;
    const output = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
    let outputBytes = 0;
    let done = false;
    const finish = (exitCode: number | undefined, timedOut: boolean, failure = ''): void => {
      if (done) return;
      done = true;
      clearTimeout(timer);
      // Windows has no groups, and soon gives the id of a process that has ended to another.
      if (ON_WINDOWS && child.exitCode !== null) running.delete(pid ?? 0);
      if (pid !== undefined && running.has(pid)) killGroup(pid);
      for (const stream of child.stdio) stream?.destroy();
      const stdout = Buffer.concat(output.stdout).toString();
      resolve({
        exitCode,
        stdout,
        stderr: failure || Buffer.concat(output.stderr).toString(),
        timedOut,
        spawned: pid !== undefined,
      });
    };
    const timer = setTimeout(() => finish(undefined, true), timeoutMs);
    if (pid !== undefined) running.set(pid, env.FAKETIME !== undefined);
    for (const name of ['stdout', 'stderr'] as const) {
      child[name].on('data', (chunk: Buffer) => {
        output[name].push(chunk);
        outputBytes += chunk.length;
        if (outputBytes > MAX_OUTPUT_BYTES) finish(undefined, false, 'printed more than 64 MB');
        const [last] = (name === 'stdout' && output.stdout.length === 1 && doneAt?.exec(chunk.toString())) || [];
        if (last === undefined) return;
        output.stdout = [Buffer.from(last)];
        finish(0, false);
      });
    }
    child.on('error', (error) => finish(undefined, false, error.message));
    child.on('close', (code) => finish(code ?? undefined, false));
    // Something it left in the background may hold its output open. What it printed itself is read by then.
    child.on('exit', (code) => setTimeout(() => setImmediate(finish, code ?? undefined, false), LINGER_MS).unref());
    // A hook need not read its input.
    for (const [at, input] of [stdin, ...inputs].entries())
      (child.stdio[at && at + 2] as Writable).on('error', () => {}).end(input);
  });
}
