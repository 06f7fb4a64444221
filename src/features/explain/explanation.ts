import type { Fields } from '../../base/fields.ts';
import type { Options } from '../../policy-contract/options.ts';
import type { LeakShape } from '../../record/calls/judge-calls.ts';
import type { ByReaction } from '../../simulator/assumptions.ts';
import type { GivenFile } from '../../user-hooks/watcher.ts';

export interface ExplainedRun {
  /** The hook's event, or `filter`. */
  event: string;
  command: string;
  /** Null when it was stopped. */
  exitCode: number | null;
  stdout: string;
  stderr: string;
  ms: number;
  /** What Claude Code would make of that. */
  reading: string;
  /** How to mend it. */
  advice?: string;
  /** Where it differs from the explanation's `input`. */
  stdin?: string;
}

/** What a policy was given and what it did, at one call or event. */
export interface Observed {
  /** The first hook's stdin. Where none ran, the call in the same form. */
  input: Fields;
  /** The file of a Read, Write or Edit. */
  path?: string;
  files: GivenFile[];
  runs: ExplainedRun[];
  notGiven: string[];
}

export interface Answered {
  /** The tool, or the session event. */
  on: string;
  decision: string;
  reason: string;
  /** Why, for the user. */
  why?: string;
  /** What the model is told of a denial or a block. */
  told?: string;
  /** Text that it added to the model's context. */
  context?: string;
  /** What the model sees in place of the recorded result. */
  shown?: string;
  updatedInput?: Fields;
  leak?: LeakShape;
  needless?: boolean;
}

export interface CallBill {
  /** The recorded result's size, and what carrying it cost. Absent for an event. */
  result?: { tokens: number; turns: number; costUsd: number };
  /** Of this one answer, all other calls being as recorded. Null where it cannot be priced. */
  savingUsd: number | null;
  savingByReactionUsd: ByReaction<number> | null;
}

/** What `explain --json` prints. */
export interface Explanation extends Observed, Answered {
  source: string;
  policy: string;
  /** The rule that decided, where no program of the user's did. */
  rule: string | null;
  options: Options;
  /** Null for a case, which has no session. */
  bill: CallBill | null;
  /** For a case: what it expects. */
  expect?: string;
  kept?: { folders: string[]; again: string };
}
