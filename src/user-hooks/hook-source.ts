import { byLinesAlone, type Thresholds } from '../policy-contract/policy.ts';
import type { Watcher } from './watcher.ts';

/** A policy that is made of a user's own programs. */
export type HookSource = { kind: 'hook'; path: string } | { kind: 'filter'; command: string } | { kind: 'installed' };

export const TOOL_EVENTS = ['PreToolUse', 'PostToolUse', 'PostToolUseFailure'] as const;
export const USUAL_EVENTS = [...TOOL_EVENTS, 'SessionStart', 'UserPromptSubmit', 'PreCompact', 'PostCompact'] as const;
/** Hooks on these often notify, commit or run tests, so they run only on request. */
export const OPTIONAL_EVENTS = ['Stop', 'SubagentStop', 'SessionEnd'] as const;
/** A transcript shows only the events above. A test case may name any other. */
export type HookEvent = string;

/** How those programs are run. It is plain data. */
export interface HookSettings {
  env: Record<string, string>;
  leakLines: number;
  leakBytes?: number;
  /** False runs them as the user. Otherwise they are confined, wherever a sandbox can start. */
  sandbox?: boolean;
  /** @internal For `explain`. With it, the settings cannot be sent to a worker. */
  watcher?: Watcher;
  /** The event that a script gets when it is named by itself. By default, PreToolUse. */
  scriptEvent?: HookEvent;
  /** Whether the hooks are judged by the size of what they let through. By default their code decides. */
  blocksReads?: boolean;
  /** Events to run beside the usual ones. */
  events?: HookEvent[];
  /** The tools that a script gets when it is named by itself, as a settings file would write them. */
  matcher?: string;
  /** Files and folders to copy into each session's project. */
  projectFiles?: string[];
  /** The current project. By default, the one that the working folder lies in. */
  project?: string;
  /** The user's Claude Code folder. It is set once they have agreed to run what is installed there. */
  installedIn?: string;
}

/** The size from which a read leaks past a user's own hook. */
export function leakThresholds({ leakLines, leakBytes }: HookSettings): Thresholds {
  return { ...byLinesAlone(leakLines), anyBytes: leakBytes };
}
