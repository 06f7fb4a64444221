import { asFields, asText, type Fields, parseJson } from '../base/fields.ts';
import type { Handler } from './handlers.ts';
import type { Problem } from './health.ts';
import { checkOutput } from './hook-output.ts';
import type { Ran } from './launcher.ts';
import { misreadOutput } from './misread.ts';
import { neverStarted } from './never-started.ts';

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
  /** It failed because the sandbox refused it something, so its answer is not known. */
  confined?: boolean;
  problem: Problem | undefined;
}

const BLOCKING_EXIT_CODE = 2;
const SAYS_NO = /^\W*(blocked|denied|refus(ed|ing))\b/i;
const USE_EXIT_2 = 'Exit code 1 is an error, and lets the call through. To stop the call, exit with 2.';
const NO_STDERR = 'No stderr output';
// The client prints the whole schema of a hook's answer, and the model is billed for its length.
const INVALID_JSON = 'Hook JSON output validation failed\n(Claude Code prints its schema here)'.padEnd(2050, '.');

export function readAnswer({ event, label, blocksOnFailure }: Handler, finished: Ran): Answer {
  const { exitCode, stdout, stderr, timedOut, refusal } = finished;
  const text = timedOut ? '' : stdout.trim();
  // Anything that does not open like an object is plain text, which the client ignores on a tool call.
  const isJson = text.startsWith('{');
  const json = isJson ? checkOutput(parseJson(text), event).output : undefined;
  const specific = json?.hookSpecificOutput;
  const legacy = json?.decision && (json.decision === 'block' ? 'deny' : 'allow');
  const requested = event === 'PermissionRequest' ? asFields(specific?.decision) : undefined;
  const granted = (['allow', 'deny'] as const).find((behavior) => behavior === requested?.behavior);
  const answer: Answer = {
    label,
    permission: granted ?? specific?.permissionDecision ?? legacy,
    reason: asText(requested?.message) || specific?.permissionDecisionReason || json?.reason || undefined,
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
  // A shell that cannot write exits with 2, and that is no denial of the hook's.
  const endedByRefusal =
    refusal && (exitCode !== BLOCKING_EXIT_CODE || output.split('\n').at(-1)?.includes(refusal.output));
  if (endedByRefusal && exitCode !== 0 && !json && !timedOut)
    return { ...answer, confined: true, problem: { problem: 'crash', output } };
  if (exitCode === BLOCKING_EXIT_CODE) {
    if (answer.permission !== 'deny' || !answer.reason) answer.reason = `[${label}]: ${stderr || NO_STDERR}`;
    answer.permission = 'deny';
  } else if (timedOut) answer.problem = { problem: 'timeout', output: '' };
  else if (exitCode !== 0 && !json)
    answer.problem = {
      problem: 'crash',
      output,
      ...(exitCode === 1 && SAYS_NO.test(output) && { advice: USE_EXIT_2 }),
    };
  else answer.problem = misreadOutput(text, event);
  // Output that the client only ignores is no failure to it.
  const ignored = answer.problem?.problem === 'rejected' && (!isJson || json);
  if (!answer.problem || ignored || !blocksOnFailure) return answer;

  const detail = { timeout: '', crash: `\n${stderr.trim() || NO_STDERR}`, rejected: `\n${INVALID_JSON}` };
  const reason = `[${label}]: ${timedOut ? 'timed out' : 'failed'}; blocking because onFailure is "block"`;
  const problem = { ...answer.problem, meantAllow: undefined };
  return { ...answer, problem, permission: 'deny', reason: reason + detail[answer.problem.problem] };
}

/** A denial's reason for the user: without the hook's command, which the client puts first and which would fill the line. */
export function ownWords({ label, reason = 'Blocked by hook' }: Answer): string {
  const prefix = `[${label}]: `;
  return reason.startsWith(prefix) && reason !== prefix + NO_STDERR ? reason.slice(prefix.length) : reason;
}
