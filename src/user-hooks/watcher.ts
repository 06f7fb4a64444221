import type { Call } from '../policy-contract/policy.ts';
import type { Program } from './hook-code.ts';
import type { Ran } from './launcher.ts';
import type { Answer } from './read-answer.ts';
import type { Invocation } from './run-process.ts';

/** A file that a call names, as a hook found it. */
export interface GivenFile {
  path: string;
  /** False for one that was not laid, because nothing is known of it. */
  given: boolean;
  /** It was filler, because its text was not recorded. */
  standIn: boolean;
  /** Its real length was not recorded, and is at least this. */
  sizeUnknown: boolean;
  lines: number;
  bytes: number;
}

export interface StartingRun {
  /** The hook's event, or `filter`. */
  event: string;
  label: string;
  program: Program;
  call: Call;
  invocation: Invocation;
  files: GivenFile[];
  /** The folders of the scratch tree. */
  tops: string[];
}

export interface Watcher {
  /** Asked for programs that seem to keep no state: whether they need not run on the present call. */
  passesOver(): boolean;
  /** Told of each run just before it starts. What it returns is told how the run ended. */
  start(run: StartingRun): ((ran: Ran, answer?: Answer) => void) | undefined;
}
