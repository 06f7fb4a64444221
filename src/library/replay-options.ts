import type { PolicyInput } from './choose-policy.ts';

/** How a user's hook scripts are run. Each is the flag of the same name. */
export interface HookOptions {
  /** Added to the environment of hooks. */
  env?: Record<string, string>;
  /** Also run hooks on these events. */
  events?: ('Stop' | 'SubagentStop' | 'SessionEnd')[];
  /** The tools that a script gets, such as `Read|Bash`. By default, all. */
  matcher?: string;
  /** Files and folders to copy into the project that hooks see. */
  projectFiles?: string[];
  /** False lets hooks and filters write anywhere and use the network. */
  sandbox?: boolean;
}

/** The flags of `hookreplay report`, under the same names. */
export interface ReplayOptions extends HookOptions {
  /** Transcript files and folders. Leave it out for Claude Code's own history. */
  paths?: readonly string[];
  /** Each is priced on its own. Leave it out for the built-ins, and a search for the best settings. */
  policies?: readonly PolicyInput[];
  /** Use the bundled sample transcripts. */
  demo?: boolean;
  /** The first day, as YYYY-MM-DD in the process's time zone. */
  since?: string;
  /** The last day. */
  until?: string;
  /** The last days or weeks, such as `30d` or `2w`. */
  last?: string;
  /** Only projects whose path holds this. */
  project?: string;
  /** Only the session whose id starts with this. */
  session?: string;
  /** A JSON file that adds to or overrides the built-in prices. */
  prices?: string;
  /** Count savings on top of this settings.json. By default the user's own for their own history, else none. */
  settings?: string;
  /** What each added summary must save, in dollars, before a smaller window is advised. */
  summaryCost?: number;
  /** Replace commands, paths and project names with stable labels. */
  redact?: boolean;
  /** Use and update the command's disk cache. Off by default. */
  cache?: boolean;
  /** How many sessions to replay at once. By default it depends on cores and size. */
  jobs?: number;
  /** Your policies are not about file sizes, so nothing leaks past them. */
  guard?: boolean;
  /** The threshold by which your policies leak. */
  leakLines?: number;
  /** The same in bytes. */
  leakBytes?: number;
  /** Run a settings file's or a plugin's commands even where no sandbox can start. */
  yes?: boolean;
  /** How often the model pages through a denied file, from 0 to 1. */
  pageShare?: number;
  /** How often it goes back after a lossy replacement, from 0 to 1. */
  refetch?: number;
  windowLines?: number;
  worker?: string;
  workerFloor?: number;
  answerTokens?: number;
}
