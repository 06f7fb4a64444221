import type { Warnings } from '../base/warnings.ts';
import type { Finished } from './run-process.ts';

/** How long replay waits for a program that sets no timeout of its own. */
export const LONGEST_WAIT_MS = 60_000;
const MAX_TIMEOUTS_IN_A_ROW = 3;
const MAX_LOST_MS = 300_000;

/** Decides when to stop asking a program that keeps timing out. One serves all the sessions of a replay. */
export class Patience {
  exhausted = false;
  #inARow = 0;
  #lostMs = 0;

  constructor(
    private readonly timeoutMs: number,
    private readonly source: string,
    private readonly warnings: Warnings,
  ) {}

  note({ timedOut }: Pick<Finished, 'timedOut'>): void {
    if (this.exhausted) return;
    this.#inARow = timedOut ? this.#inARow + 1 : 0;
    if (timedOut) this.#lostMs += this.timeoutMs;
    this.exhausted =
      this.#inARow >= MAX_TIMEOUTS_IN_A_ROW ||
      this.#inARow * this.timeoutMs >= LONGEST_WAIT_MS ||
      this.#lostMs >= MAX_LOST_MS;
    if (this.exhausted) this.warnings.add('hook-given-up', this.source);
  }
}
