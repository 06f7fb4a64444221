import type { CaseFile, Circumstances, Expectations } from '../cases/case.ts';
import type { Options } from '../policy-contract/options.ts';
import type { HookOptions } from './replay-options.ts';

/** A tool call. Give one of `command`, `read`, or `tool` with `input`. */
export interface TestCall {
  /** A Bash command. It is never run. */
  command?: string;
  /** The path of a Read. */
  read?: string;
  offset?: number;
  limit?: number;
  tool?: string;
  input?: Record<string, unknown>;
  /** The files that exist, beside those of the whole run. */
  files?: Record<string, CaseFile>;
  /** By default, /home/user/project. */
  cwd?: string;
  /** The type of the subagent that makes the call. */
  agent?: string;
  /** What the call prints. */
  output?: string;
  exitCode?: number;
}

/** A call, or with `event` another occasion. What it shares with a case file means the same as there. */
export interface TestCase extends TestCall, Circumstances, Omit<Expectations, 'expect'> {
  name?: string;
  /** The policy's options, for this case. */
  options?: Options;
  /** Calls made before it in the same session, oldest first. A string is a Bash command. */
  earlier?: (string | (TestCall & { secondsBefore?: number }))[];
  /** The call is made this often, and the last answer counts. */
  repeat?: number;
  /** The decision's label. */
  reason?: string;
  /** What a denial must tell the model, in part. */
  message?: string | RegExp;
}

export interface Tests {
  /** The files that exist in every case written here. */
  files?: Record<string, CaseFile>;
  /** The policy's options. */
  options?: Options;
  /** Calls that must pass. A string is a Bash command. */
  allow?: (string | TestCase)[];
  /** Calls that must be denied. */
  deny?: (string | TestCase)[];
  /** Calls that the user must be asked about. */
  ask?: (string | TestCase)[];
  /** Prompts, stops and other events that must be blocked. */
  block?: (string | TestCase)[];
  /** Files in the format of `hookreplay capture`. Each line is a test. */
  caseFiles?: string[];
  /** Add the starter pack of `hookreplay test --starter`. */
  starter?: boolean;
}

export interface TesterOptions extends HookOptions {
  /** The test runner's. By default, the global ones. */
  describe?: (name: string, body: () => void) => unknown;
  it?: (name: string, body: () => Promise<void>) => unknown;
}
