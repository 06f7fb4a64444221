// What an answer means, in plain words.
import { takesPlainOutput } from '../../user-hooks/decide-event.ts';
import type { Ran } from '../../user-hooks/launcher.ts';
import type { Answer } from '../../user-hooks/read-answer.ts';

/** The rules of the built-ins and of replay itself, by the reason that each gives. */
const RULES = new Map(
  Object.entries({
    'not-matched': 'Nothing in the policy applies to this call.',
    'large-read': 'It prints over minLines lines of a file of over minBytes, or a whole file of over maxBytes.',
    'small-read': 'It prints too little: minLines and minBytes must both be passed, or maxBytes by a whole file.',
    'deny-cap': 'This file was already denied maxDenies times within denyTtlSeconds, so the read goes through.',
    'own-worker': "The shunt's own reader may read anything.",
    subagent: 'Calls of subagents are let through.',
    'not-text': 'The file is not text.',
    'missing-file': 'The file does not exist.',
    'no-reader': 'The command has no plain reader of a file, such as cat.',
    filtered: 'What it reads goes into a file or through a filter.',
    'not-inspected': 'It reads through a loop, a nested shell or another tool, which the shunt does not look into.',
    'unresolved-operand': 'The file is named by a glob or a variable, which the shunt does not expand.',
    'too-many-lines': 'The file has over minLines lines.',
    'small-file': 'The file has no more than minLines lines.',
    window: 'A Read with an offset or a limit always passes.',
    'pipe-or-redirect': 'A command with | or > always passes.',
    'over-thresholds': 'The output is over the thresholds, and is taken to vanish.',
    cleaned: 'The output was cleaned of noise.',
    summarised: 'The output is still too long when cleaned, so it is shortened further.',
    steered: 'For a share of such calls, the model is taken to ask for less.',
    previewed: 'The output is over the limit, so the model gets a preview.',
    inlined: 'The output is within the limit, so the model gets all of it.',
    cut: 'The command failed, and its output is cut at the limit.',
    'size-unknown': "The answer depends on a file's length, which the transcript does not show.",
    'command-not-analysed': 'The command is too long or too deeply nested to be followed.',
  }),
);

export function ruleOf(reason: string): string | undefined {
  return RULES.get(reason);
}

/** How Claude Code would take what one program did. A filter has no `answer`. */
export function readingOf(event: string, { timedOut, exitCode, refusal }: Ran, answer: Answer | undefined): string {
  const refused = refusal
    ? ` The sandbox refused it ${refusal.wanted === 'write' ? 'a write' : 'the network'}; --no-sandbox lifts that.`
    : '';
  if (answer) return effectsOf(event, answer).join(' ') + refused;
  return (timedOut || exitCode !== 0 ? 'It did not end with 0.' : 'What it printed replaces the output.') + refused;
}

function effectsOf(event: string, answer: Answer): string[] {
  const { problem, permission, updatedInput, updatedOutput, updatedMcpOutput, context, plain, stops } = answer;
  if (problem?.notStarted) return ['It could not be started.'];
  if (answer.confined) return ['It failed, so its answer is not known.'];
  const denial =
    event === 'PreToolUse'
      ? 'It denies the call.'
      : event.startsWith('PostToolUse')
        ? 'The call has run. The model is told its reason.'
        : 'It blocks.';
  const effects = [
    problem &&
      {
        crash: 'An error, which is logged.',
        timeout: 'It timed out.',
        rejected: 'Its answer is not taken as it was meant.',
      }[problem.problem],
    permission &&
      {
        deny: denial,
        ask: 'It asks the user. Replay counts that as a denial.',
        defer: 'It defers the call.',
        allow: 'It allows the call, and the user is not asked.',
      }[permission],
    updatedInput && !problem && permission !== 'deny' && 'It replaces the input.',
    (updatedOutput ?? updatedMcpOutput) !== undefined && !problem && 'It replaces the output.',
    context && "It adds text to the model's context.",
    plain &&
      (takesPlainOutput(event) ? "What it printed joins the model's context." : 'Plain text is ignored at this event.'),
    stops && 'It ends the session.',
  ].filter((effect) => typeof effect === 'string');
  return effects.length > 0 ? effects : ['It has no objection.'];
}
