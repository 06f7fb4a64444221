import * as z from 'zod';
import type { Fields } from '../base/fields.ts';
import type { Handler } from './handlers.ts';
import type { Problem } from './health.ts';
import { neverStarted } from './never-started.ts';
import type { Finished } from './run-process.ts';

/** What Claude Code makes of one hook's exit code and output. */
export interface Answer {
  label: string;
  permission: 'allow' | 'ask' | 'defer' | 'deny' | undefined;
  reason: string | undefined;
  updatedInput: Fields | undefined;
  updatedOutput: unknown;
  updatedMcpOutput: unknown;
  context: string | undefined;
  /** What it printed, when that is not JSON. */
  plain: string | undefined;
  stops: boolean;
  problem: Problem | undefined;
}

const BLOCKING_EXIT_CODE = 2;
const NO_STDERR = 'No stderr output';
// The client prints the whole schema of a hook's answer, and the model is billed for its length.
const INVALID_JSON = 'Hook JSON output validation failed\n(Claude Code prints its schema here)'.padEnd(2050, '.');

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
    })
    .optional(),
});

export function readAnswer({ event, label, blocksOnFailure }: Handler, finished: Finished): Answer {
  const { exitCode, stdout, stderr, timedOut } = finished;
  const text = timedOut ? '' : stdout.trim();
  // Anything that does not open like an object is plain text, which the client ignores on a tool call.
  const isJson = text.startsWith('{');
  const parsed = isJson ? outputSchema.safeParse(parseJson(text)).data : undefined;
  const json = (parsed?.hookSpecificOutput?.hookEventName ?? event) === event ? parsed : undefined;
  const specific = json?.hookSpecificOutput;
  const legacy = json?.decision && (json.decision === 'block' ? 'deny' : 'allow');
  const answer: Answer = {
    label,
    permission: specific?.permissionDecision ?? legacy,
    reason: specific?.permissionDecisionReason || json?.reason || undefined,
    updatedInput: specific?.updatedInput,
    updatedOutput: specific?.updatedToolOutput,
    updatedMcpOutput: specific?.updatedMCPToolOutput,
    context: specific?.additionalContext || undefined,
    plain: (exitCode === 0 && !isJson && text) || undefined,
    stops: json?.continue === false,
    problem: undefined,
  };

  const output = stderr.trim() || `exit code ${exitCode ?? 'none'}`;
  // The client would take some of these for a denial of every call, which says nothing about the hook.
  if (neverStarted(finished)) return { ...answer, problem: { problem: 'crash', output, notStarted: true } };
  if (exitCode === BLOCKING_EXIT_CODE) {
    if (answer.permission !== 'deny' || !answer.reason) answer.reason = `[${label}]: ${stderr || NO_STDERR}`;
    answer.permission = 'deny';
  } else if (timedOut) answer.problem = { problem: 'timeout', output: '' };
  else if (exitCode !== 0 && !json) answer.problem = { problem: 'crash', output };
  else if (isJson && !json) answer.problem = { problem: 'rejected', output: text };
  if (!answer.problem || !blocksOnFailure) return answer;

  const detail = { timeout: '', crash: `\n${stderr.trim() || NO_STDERR}`, rejected: `\n${INVALID_JSON}` };
  const reason = `[${label}]: ${timedOut ? 'timed out' : 'failed'}; blocking because onFailure is "block"`;
  return { ...answer, permission: 'deny', reason: reason + detail[answer.problem.problem] };
}

/** A denial's reason for the user: without the hook's command, which the client puts first and which would fill the line. */
export function ownWords({ label, reason = 'Blocked by hook' }: Answer): string {
  const prefix = `[${label}]: `;
  return reason.startsWith(prefix) && reason !== prefix + NO_STDERR ? reason.slice(prefix.length) : reason;
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
