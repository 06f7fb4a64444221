import * as z from 'zod';

/** The JSON that Claude Code takes from a hook. It passes over keys that it does not know. */
const outputSchema = z.object({
  continue: z.boolean().optional(),
  suppressOutput: z.boolean().optional(),
  stopReason: z.string().optional(),
  systemMessage: z.string().optional(),
  decision: z.enum(['approve', 'block']).optional(),
  reason: z.string().optional(),
  hookSpecificOutput: z
    .object({
      hookEventName: z.string(),
      permissionDecision: z.enum(['allow', 'ask', 'defer', 'deny']).optional(),
      permissionDecisionReason: z.string().optional(),
      updatedInput: z.record(z.string(), z.unknown()).optional(),
      updatedToolOutput: z.unknown().optional(),
      updatedMCPToolOutput: z.unknown().optional(),
      additionalContext: z.string().optional(),
      decision: z.unknown().optional(),
    })
    .optional(),
});

export interface HookOutput {
  continue?: boolean;
  decision?: 'approve' | 'block';
  reason?: string;
  hookSpecificOutput?: {
    hookEventName: string;
    permissionDecision?: 'allow' | 'ask' | 'defer' | 'deny';
    permissionDecisionReason?: string;
    updatedInput?: Record<string, unknown>;
    updatedToolOutput?: unknown;
    updatedMCPToolOutput?: unknown;
    additionalContext?: string;
    /** The answer to a PermissionRequest. */
    decision?: unknown;
  };
}

/** The output as the client takes it at this event, or else the first key that it would object to. */
export function checkOutput(value: unknown, event: string): { output?: HookOutput; wrongKey?: string } {
  const { data, error } = outputSchema.safeParse(value);
  if (error) return { wrongKey: error.issues[0]?.path.join('.') };
  const named = data.hookSpecificOutput?.hookEventName ?? event;
  return named === event ? { output: data } : { wrongKey: 'hookSpecificOutput.hookEventName' };
}
