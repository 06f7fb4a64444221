// A temporary folder for one run: its copy of the repository, what its arm needs, and the programs that work there.
import { type ChildProcess, type SpawnOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, mkdirSync, mkdtempSync, openSync, readFileSync, realpathSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, join, sep } from 'node:path';
import { cleanEnvironment } from './environment.ts';
import { clearAway, type Janitor, type Litter } from './janitor.ts';
import { GRACE_MS, killGroup, killStrays, MARK, signal } from './processes.ts';

/** What every workplace of one command shares. */
export interface Site {
  repo: string;
  janitor: Janitor;
  timeoutMs: number;
  /** The user has asked to stop. */
  stop: AbortSignal;
}

export interface Exit {
  /** Null when it was killed. */
  exitCode: number | null;
  timedOut: boolean;
}

/** What a program is there for. A probe is a client that is only asked what it loaded. */
type Role = 'setup' | 'client' | 'probe' | 'check';

const PREFIX = 'hookreplay-ab-';
const PROBE_TIMEOUT_MS = 120_000;
const TAIL_LINES = 8;

export class Workplace {
  readonly root: string;
  readonly copy: string;
  readonly #litter: Litter;

  /** `root` is that of an earlier process, to be taken over. */
  constructor(
    readonly site: Site,
    root: string = mkdtempSync(join(neutralFolder(site.repo), PREFIX)),
  ) {
    // The name may come from a ledger, and the folder will be removed.
    if (!new RegExp(`^${PREFIX}\\w{6}$`).test(basename(root))) throw new Error(`${root} is not a run's folder.`);
    this.root = root;
    this.copy = join(root, 'repo');
    this.#litter = { root, pids: [] };
    mkdirSync(this.copy, { recursive: true, mode: 0o700 });
  }

  note(change: Partial<Litter>): void {
    this.site.janitor.watch(Object.assign(this.#litter, change));
  }

  /** Starts a program in the copy. At the timeout or a stop it gets SIGINT, after which the client still reports its cost. */
  start(role: Role, program: string, args: string[], options: SpawnOptions): [ChildProcess, Promise<Exit>] {
    const { stop } = this.site;
    const timeoutMs = role === 'probe' ? PROBE_TIMEOUT_MS : this.site.timeoutMs;
    stop.throwIfAborted();
    const child = spawn(program, args, {
      cwd: this.copy,
      ...options,
      env: { ...cleanEnvironment(), ...options.env, [MARK]: role },
      detached: process.platform !== 'win32',
    });
    const { pid } = child;
    if (pid !== undefined) this.note({ pids: [...this.#litter.pids, pid] });
    let [timedOut, killing]: [boolean, NodeJS.Timeout?] = [false];
    const interrupt = (): void => {
      if (pid === undefined) return;
      child.stdin?.end();
      if (!signal(-pid, 'SIGINT')) killGroup(pid);
      killing ??= setTimeout(killGroup, GRACE_MS, pid);
    };
    const timer = setTimeout(() => {
      timedOut = true;
      interrupt();
    }, timeoutMs);
    stop.addEventListener('abort', interrupt);
    const exit = once(child, 'exit').finally(() => {
      [timer, killing].forEach(clearTimeout);
      stop.removeEventListener('abort', interrupt);
      // A server that `setup` started has to last until the check. An id that is free again may go to a stranger.
      if (pid !== undefined && role !== 'setup') {
        killGroup(pid);
        killStrays(this.root, role);
      }
      this.note({ pids: this.#litter.pids.filter((each) => each !== pid || (role === 'setup' && signal(-each, 0))) });
    });
    return [child, exit.then(([exitCode]) => ({ exitCode, timedOut }))];
  }

  /** Runs a task's command in the shell. `tail` is the end of what it printed. */
  async command(
    role: 'setup' | 'check',
    command: string,
    log = join(this.root, `${role}.txt`),
  ): Promise<Exit & { tail: string }> {
    const output = openSync(log, 'w');
    try {
      const exit = await this.start(role, command, [], { shell: true, stdio: ['ignore', output, output] })[1];
      this.site.stop.throwIfAborted();
      const lines = readFileSync(log).subarray(-2000).toString().trimEnd().split(/\r?\n/);
      return { ...exit, tail: lines.slice(-TAIL_LINES).join('\n') };
    } finally {
      closeSync(output);
    }
  }

  close(): void {
    clearAway(this.#litter);
    this.site.janitor.forget(this.root);
  }
}

export async function inWorkplace<T>(site: Site, work: (place: Workplace) => Promise<T>): Promise<T> {
  const place = new Workplace(site);
  try {
    place.note({});
    return await work(place);
  } finally {
    place.close();
  }
}

/** The client loads the CLAUDE.md of every folder above the one that it works in. */
function neutralFolder(repo: string): string {
  const real = (folders: string[]): string[] => folders.filter(existsSync).map((folder) => realpathSync(folder));
  const avoided = real([repo, homedir()]);
  const folders = real([tmpdir(), ...(process.platform === 'win32' ? [] : ['/tmp', '/var/tmp'])]);
  return (
    folders.find((folder) => !avoided.some((each) => `${folder}${sep}`.startsWith(each + sep))) ??
    folders[0] ??
    tmpdir()
  );
}
