import { asText, type Fields } from '../base/fields.ts';
import type { CommandAnalysis } from './analysis.ts';
import { onlyPrepares, WRAPPERS } from './programs.ts';

const MAX_CHARS = 200;
const MAX_STARTS = 40;
const QUOTED = String.raw`'[^']*'|"[^"\\]*(?:\\.[^"\\]*)*"`;
const BEFORE_NAME = String.raw`(?:(?:do|then|else|if|env(?! -)|\w+=(?:[\w./:~-]*|${QUOTED}))[ \t]+)*`;
// The first word of each simple command. Quotes and comments are matched only to be passed over.
const FIRST_WORD = new RegExp(
  String.raw`(?:^|[;&|\n]|\$\()[ \t]*${BEFORE_NAME}(\w+=|[^\s;&|)#][^\s;&|()]*)( *\()?|${QUOTED}|\\.|(?<!\S)#[^\n]*`,
  'gs',
);
const NO_PROGRAM = /^(?:\w+=|for|do|then|else|done|fi|\d)$/;
const PLAIN_NAME = /^(?:[\w.-]*\/)*(?!(?:while|until|case|select|function|coproc|elif)$)([a-z][\w.-]*)$/;

/** The program that a call's command is about. Most need no parse. */
export function programOf(call: { tool: string; input: Fields; command?: CommandAnalysis }): string | undefined {
  if (!call.command) return undefined;
  const name = call.tool === 'Bash' ? firstProgram(asText(call.input.command) ?? '') : undefined;
  return (name ?? call.command.program)?.slice(0, MAX_CHARS) ?? 'echo';
}

/** Undefined where only a parse can tell. */
function firstProgram(text: string): string | undefined {
  let starts = 0;
  for (const [, word, defines] of text.matchAll(FIRST_WORD)) {
    if (++starts > MAX_STARTS) break;
    if (word === undefined || onlyPrepares(word) || NO_PROGRAM.test(word)) continue;
    const name = defines ? undefined : PLAIN_NAME.exec(word)?.[1];
    return name === undefined || WRAPPERS.has(name) || onlyPrepares(name) ? undefined : name;
  }
  return undefined;
}
