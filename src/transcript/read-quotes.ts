import { asFields, asList, asText, type Fields } from '../base/fields.ts';
import { isInjected } from './read-added-text.ts';

const QUOTE_CHARS = 200;
const NOT_TYPED = /^(\[Request interrupted|Caveat: The messages below|<bash-input>)/;
const LIMIT = /(?<!context |token )limit reached|\b(hit|reached) your [^.\n]{0,40}limit|out of (extra )?usage/i;

/** The text of a row's message, without its other blocks. */
export function textOf(row: Fields): string {
  const content = asFields(row.message)?.content;
  return asText(content) ?? textsIn(content).join('\n');
}

function textsIn(content: unknown): string[] {
  return asList(content).flatMap((block) => asText(asFields(block)?.text) ?? []);
}

/** What the user typed, if this user row is a prompt. */
export function promptIn(row: Fields): string | undefined {
  const content = asFields(row.message)?.content;
  if (row.isCompactSummary === true || asList(content).some((block) => asFields(block)?.type === 'tool_result')) {
    return undefined;
  }
  const texts = typeof content === 'string' ? [content] : textsIn(content);
  // A skill's row starts with its message. That of a command the client answers itself starts with its name.
  const skill = texts.find((text) => text.startsWith('<command-message>'));
  if (skill !== undefined) return commandIn(skill);
  return texts.filter((text) => !isInjected(row, text) && !NOT_TYPED.test(text)).join('\n') || undefined;
}

/** A slash command as it was typed. */
export function commandIn(text: string): string | undefined {
  return `${tagged(text, 'command-name')} ${tagged(text, 'command-args')}`.trim() || undefined;
}

/** What the user typed while the model was working, if this attachment row holds that. */
export function queuedPromptIn(row: Fields): string | undefined {
  const { type, commandMode = 'prompt', prompt, isMeta } = asFields(row.attachment) ?? {};
  if (type !== 'queued_command' || commandMode !== 'prompt') return undefined;
  return promptIn({ isMeta, message: { content: prompt } });
}

/** What stands inside the first `<tag>`, or nothing. */
export function tagged(text: string, tag: string): string {
  const start = text.indexOf(`<${tag}>`);
  const end = start < 0 ? -1 : text.indexOf(`</${tag}>`, start);
  return end < 0 ? '' : text.slice(start + tag.length + 2, end);
}

/** The title, prompt or limit message that a row holds, on one short line. */
export function quoteInRow(row: Fields): string | undefined {
  const text = wholeQuote(row)?.trimStart();
  const line = text?.slice(0, QUOTE_CHARS * 10).replace(/\s+/g, ' ');
  // The cut must not fall inside a character.
  const clipped = line?.slice(0, QUOTE_CHARS).replace(/[\ud800-\udbff]$/, '');
  return clipped?.trimEnd() || undefined;
}

function wholeQuote(row: Fields): string | undefined {
  if (row.type === 'user') return promptIn(row) ?? commandIn(textOf(row))?.replace(/^\/goal /, '');
  if (row.type === 'attachment') return queuedPromptIn(row);
  if (row.type !== 'assistant') return asText(row.customTitle ?? row.aiTitle ?? row.summary);
  const text = asFields(row.message)?.model === '<synthetic>' ? textOf(row) : '';
  return LIMIT.test(text.slice(0, QUOTE_CHARS)) ? text : undefined;
}
