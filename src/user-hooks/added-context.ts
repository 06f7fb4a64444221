import { asClientShows } from '../policy-contract/client-limits.ts';
import type { Call } from '../policy-contract/policy.ts';
import type { Answer } from './read-answer.ts';

const MAX_CONTEXT_CHARS = 10_000;

export function reminder(text: string): string {
  return `<system-reminder>\n${text}\n</system-reminder>`;
}

/** Long text goes to a file, and the model gets its start. */
export function previewIfLong(call: Call, hookName: string, text: string): string {
  if (text.length <= MAX_CONTEXT_CHARS) return text;
  const file = `hook-${call.id}-${hookName.split(':')[0]}-${'0'.repeat(32)}-additionalContext.txt`;
  return asClientShows(call, text, text.length, undefined, 0).text.replace(/[^/]+\.txt$/m, () => file);
}

/** Each `additionalContext`, as the model gets it. */
export function addedContext(call: Call, answers: Answer[], hookName: string): string[] {
  return answers.flatMap(({ context }) =>
    context ? [reminder(`${hookName} hook additional context: ${previewIfLong(call, hookName, context)}`)] : [],
  );
}
