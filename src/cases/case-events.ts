import type { Fields } from '../base/fields.ts';

/** The events about one tool call, whose cases have a `tool` and an `input`. */
export const CALL_EVENTS: string[] = ['PreToolUse', 'PermissionRequest', 'PostToolUse', 'PostToolUseFailure'];

/** Claude Code's other events, each with usual values for the fields of its own that a case leaves out. */
export const SESSION_EVENTS: Record<string, Fields> = {
  SessionStart: { source: 'startup' },
  UserPromptSubmit: { prompt: '' },
  Stop: { last_assistant_message: '' },
  SubagentStart: {},
  SubagentStop: { last_assistant_message: '' },
  PreCompact: { trigger: 'manual', custom_instructions: '' },
  PostCompact: { trigger: 'manual', compact_summary: '' },
  Notification: { notification_type: 'idle_prompt', message: '' },
  SessionEnd: { reason: 'other' },
};

export const SESSION_SOURCES = ['startup', 'resume', 'clear', 'compact', 'fork'] as const;
