// Output that Claude Code would not read as its author meant it, and how to mend it.
import { asFields, type Fields, parseJson } from '../base/fields.ts';
import type { Problem } from './health.ts';
import { checkOutput } from './hook-output.ts';

const EFFECTS = ['updatedInput', 'updatedToolOutput', 'updatedMCPToolOutput', 'additionalContext'];
const NESTED_KEYS = ['permissionDecision', ...EFFECTS];
const ANSWER_KEYS = ['hookSpecificOutput', 'decision', 'continue', ...NESTED_KEYS];
const ALLOWS = /^(allow(ed)?|approved?|continue|pass|proceed|)$/i;

export function rejected(output: string, advice: string, meantAllow = false): Problem {
  return { problem: 'rejected', output, advice, ...(meantAllow && { meantAllow }) };
}

/** What is wrong with all that a hook printed, if anything. */
export function misreadOutput(text: string, event: string): Problem | undefined {
  const whole = text.startsWith('{') ? asFields(parseJson(text)) : undefined;
  const answer = whole ?? answerAmongText(text);
  if (!answer) {
    const advice = 'Its output is not valid JSON, so Claude Code drops it. Build it with jq -n or a JSON library.';
    return text.startsWith('{') ? rejected(text, advice) : undefined;
  }
  const advice = whole
    ? adviceOn(whole, event)
    : 'It prints other text beside its JSON, so Claude Code does not read the JSON. Send that text to stderr.';
  return advice === undefined ? undefined : rejected(text, advice, meansAllow(answer));
}

/** An answer that has lines to itself, before or after other text, or that ends the output. */
function answerAmongText(text: string): Fields | undefined {
  const starts = [/^\{/m.exec(text)?.index ?? -1, text.indexOf('{"'), text.lastIndexOf('\n{')].filter((at) => at >= 0);
  const candidates = starts.flatMap((start) => {
    const rest = text.slice(start).trimStart();
    return [rest, /^.*\}$/m.exec(rest)?.[0] ?? '', rest.slice(0, rest.indexOf('\n}') + 2)];
  });
  const answers = candidates
    .map((candidate) => asFields(parseJson(candidate)) ?? {})
    .filter((fields) => ANSWER_KEYS.some((key) => key in fields));
  return answers.find((answer) => !meansAllow(answer)) ?? answers[0];
}

function adviceOn(answer: Fields, event: string): string | undefined {
  const { output, wrongKey } = checkOutput(answer, event);
  // A hook that serves several clients gives each its own form.
  const stray = !answer.hookSpecificOutput && !output?.decision && NESTED_KEYS.find((key) => answer[key]);
  const leaveOut = wrongKey === 'decision' ? ' Leave "decision" out.' : '';
  if (stray) return `Claude Code takes "${stray}" only inside "hookSpecificOutput", with "hookEventName".${leaveOut}`;
  if (wrongKey === 'decision')
    return '"decision" takes only "block" or "approve". To let a call through, print nothing.';
  if (wrongKey === 'hookSpecificOutput.hookEventName') return `"hookSpecificOutput" needs "hookEventName": "${event}".`;
  if (wrongKey === 'hookSpecificOutput.permissionDecision')
    return '"permissionDecision" takes only "allow", "deny", "ask" or "defer".';
  return output ? undefined : `"${wrongKey}" has a value of the wrong type. Leave out a key that has no value.`;
}

function meansAllow(answer: Fields): boolean {
  return [answer, asFields(answer.hookSpecificOutput) ?? {}].every(
    (fields) =>
      fields.continue !== false &&
      !EFFECTS.some((key) => fields[key]) &&
      [fields.decision, fields.permissionDecision].every((word) => ALLOWS.test(String(word ?? ''))),
  );
}
