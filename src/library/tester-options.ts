import type { CaseFile } from '../cases/case.ts';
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

export interface TestCase extends TestCall {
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
  /** What the model must see of `output`. */
  expectOutput?: string;
}

export interface Tests {
  /** The files that exist in every `allow` and `deny` case. */
  files?: Record<string, CaseFile>;
  /** The policy's options. */
  options?: Options;
  /** Calls that must pass. A string is a Bash command. */
  allow?: (string | TestCase)[];
  /** Calls that must be denied. */
  deny?: (string | TestCase)[];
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
