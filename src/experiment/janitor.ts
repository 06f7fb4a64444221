// A killed process cannot clean up, and a client that outlived it would go on spending. So a second process stands by.
import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { lock } from 'proper-lockfile';
import { onStopSignal } from '../base/signals.ts';
import { errorText, UsageError } from '../base/usage-error.ts';
import { takeOutOfHistory } from './client-files.ts';
import { GRACE_MS, killGroup, killStrays, signal } from './processes.ts';

/** What a workplace would leave behind. */
export interface Litter {
  root: string;
  pids: number[];
  /** Where its transcripts belong. */
  transcripts?: string;
  /** It holds paid work that is not checked yet, so it stays for the next `ab run`. */
  unchecked?: boolean;
}

// Long enough for a janitor to finish, or for the lock of one that was killed to go stale.
const LOCK_RETRIES = { retries: 60, minTimeout: 200, maxTimeout: 200 };

export class Janitor {
  private constructor(private readonly child: ChildProcess) {}

  /** The janitor holds the ledger's lock, so that no resumed campaign starts before it has cleaned up. */
  static async start(script: string, ledger?: string): Promise<Janitor> {
    const child = fork(script, ledger ? [ledger] : [], { detached: true, stdio: 'ignore', execArgv: [] });
    const [answer] = await Promise.race([once(child, 'message'), once(child, 'exit')]);
    if (answer !== 'ready') throw new UsageError(`Cannot start: ${answer}`);
    return new Janitor(child.on('error', () => {}));
  }

  watch(litter: Litter): void {
    this.child.send(litter);
  }

  forget(root: string): void {
    this.child.send(root);
  }

  async dismiss(): Promise<void> {
    if (!this.child.connected) return;
    const gone = once(this.child, 'exit');
    this.child.disconnect();
    await gone;
  }
}

/** The janitor's own side. It cleans up when the line to its parent closes, for whatever reason. */
export async function standBy(ledger: string | undefined): Promise<void> {
  const watched = new Map<string, Litter>();
  process.on('message', (message: Litter | string) => {
    if (typeof message === 'string') watched.delete(message);
    else watched.set(message.root, message);
  });
  const alone = once(process, 'disconnect');
  let release: (() => Promise<void>) | undefined;
  try {
    if (ledger) release = await lock(ledger, { realpath: false, retries: LOCK_RETRIES, onCompromised: () => {} });
  } catch (error) {
    const taken = (error as NodeJS.ErrnoException).code === 'ELOCKED';
    process.send?.(taken ? `another ab run is writing to ${ledger}.` : errorText(error), () => process.disconnect());
    return;
  }
  // A kill that is sent to all of us must not end the one that cleans up.
  onStopSignal(() => {});
  process.send?.('ready', () => {});
  await alone;
  await Promise.allSettled([...watched.values()].map(cleanUp));
  await release?.();
}

async function cleanUp(litter: Litter): Promise<void> {
  const { pids } = litter;
  for (const pid of pids) signal(pid, 'SIGINT');
  for (const endMs = Date.now() + GRACE_MS; Date.now() < endMs && pids.some((pid) => signal(pid, 0)); ) await sleep(50);
  clearAway(litter);
}

export function clearAway({ root, pids, transcripts, unchecked }: Litter): void {
  pids.forEach(killGroup);
  killStrays(root);
  takeOutOfHistory(root, transcripts);
  if (!unchecked) rmSync(root, { recursive: true, force: true, maxRetries: 3 });
}
