// What a user asks for, as plain values. The command line's flags and the library's options are both of these shapes.
import type { Assumptions } from '../simulator/assumptions.ts';
import type { HookEvent } from '../user-hooks/hook-source.ts';

/** Where a result goes, which decides what it may hold. */
export interface Audience {
  markdown?: boolean;
  html?: string;
  redact?: boolean;
  titles?: boolean;
}

export interface AskedOfHooks {
  env?: Record<string, string>;
  events?: HookEvent[];
  matcher?: string;
  projectFiles?: string[];
  guard?: boolean;
  leakLines?: number;
  leakBytes?: number;
  sandbox?: boolean;
  yes?: boolean;
  /** Set by `test`, which CI runs: where no sandbox can start, what was named still runs unasked. */
  testing?: boolean;
}

export interface Asked extends Audience, AskedOfHooks, Partial<Assumptions> {
  since?: string;
  until?: string;
  last?: string;
  timezone?: string;
  project?: string;
  session?: string;
  prices?: string;
  settings?: string;
  demo?: boolean;
  jobs?: number;
  cache?: boolean;
  policy?: string[];
  pageShare?: number;
  summaryCost?: number;
}
