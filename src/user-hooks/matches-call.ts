import { asText } from '../base/fields.ts';
import { errorText, UsageError } from '../base/usage-error.ts';
import type { Call } from '../policy-contract/policy.ts';
import { AGENT_TOOLS } from '../session/session.ts';
import type { CommandAnalysis } from '../shell/analysis.ts';
import { SHELLS } from '../shell/programs.ts';
import { matchesPath } from './path-rules.ts';

export const EDITING_TOOLS: readonly string[] = ['Edit', 'Write', 'MultiEdit', 'NotebookEdit'];

/** A hook's `matcher`: everything, a list of exact names, or an unanchored regular expression. */
export function nameMatcher(matcher: string, file: string): (tool: string) => boolean {
  if (matcher === '' || matcher === '*') return () => true;
  if (/^[\w\- ,|]+$/.test(matcher)) {
    const names = matcher.split(/[,|]/).map((name) => name.trim());
    return (tool) => namesOf(tool).some((name) => names.includes(name));
  }
  try {
    const pattern = new RegExp(matcher);
    return (tool) => namesOf(tool).some((name) => pattern.test(name));
  } catch (error) {
    throw new UsageError(
      `${file}: the matcher is neither a list of tools nor a regular expression. ${errorText(error)}`,
    );
  }
}

/** The subagent tool was renamed, and both names still match it. */
function namesOf(tool: string): readonly string[] {
  return AGENT_TOOLS.includes(tool) ? AGENT_TOOLS : [tool];
}

/** A permission rule, such as `Bash(cat *)` or `Read(src/**)`. The pattern is absent when it takes every call. */
export interface PermissionRule {
  tool: string;
  pattern: string | undefined;
  /** It is of the user's own settings, where a leading `/` means their Claude Code folder. */
  ofUser?: boolean;
}

export function parseRule(text: string): PermissionRule {
  const [, tool = text.trim(), pattern] = /^([^(]+)\((.*)\)$/s.exec(text.trim()) ?? [];
  return { tool, pattern: pattern === '*' || pattern === '' ? undefined : pattern?.replace(/\\([()])/g, '$1') };
}

export function coversTool({ tool }: PermissionRule, used: string): boolean {
  return namesOf(used).some((name) => matchesWildcards(tool, name) || name.startsWith(`${tool}__`));
}

/** A hook's `if`. In doubt the client runs the hook. */
export function matchesIf(text: string, call: Call): boolean {
  const rule = parseRule(text);
  const { pattern } = rule;
  if (!coversTool(rule, call.tool)) return false;
  if (pattern === undefined) return true;
  const { command, path, input } = call;
  if (command) {
    // A substitution could supply any argument, though not the program's name.
    const unsure = /\$\(|`/.test(String(input.command).replace(/'[^']*'/g, '')) && /\s(?!\*$)/.test(pattern);
    if (unsure || command.malformed || command.problem !== undefined) return true;
    return ownCommands(command).some((words) => matchesWords(pattern, words));
  }
  return path === undefined ? matchesInput(pattern, call) : matchesPath(pattern, path, call);
}

/** The simple commands that a rule is tried on. The client does not look into the text given to `bash -c`. */
export function ownCommands({ commands }: CommandAnalysis): string[][] {
  // The commands of such a text follow their shell in the list, in its order.
  let nested = '';
  return commands.filter((words) => {
    const [program = '', flag = '', script = ''] = words;
    const text = words.join(' ');
    const at = nested.indexOf(text);
    if (at >= 0) nested = nested.slice(at + text.length);
    else if (SHELLS.has(program) && /^-\w*c/.test(flag)) nested = script;
    return at < 0;
  });
}

export function matchesWords(pattern: string, words: string[]): boolean {
  const prefix = pattern.replace(/:\*$/, ' *');
  // A trailing ` *` also matches the bare command.
  return [prefix, prefix.replace(/ \*$/, '')].some((form) => matchesWildcards(form, words.join(' ')));
}

export function matchesInput(pattern: string, { input }: Call): boolean {
  if (pattern.startsWith('domain:'))
    return matchesWildcards(pattern.slice(7), /^\w+:\/\/([^/:]+)/.exec(asText(input.url) ?? '')?.[1] ?? '');
  return Object.values(input).some((value) => typeof value === 'string' && matchesWildcards(pattern, value));
}

function matchesWildcards(pattern: string, text: string): boolean {
  const [first = '', ...rest] = pattern.split('*');
  const last = rest.pop();
  if (last === undefined) return text === first;
  let at = text.startsWith(first) ? first.length : -1;
  for (const piece of rest) {
    const found = at < 0 ? -1 : text.indexOf(piece, at);
    at = found < 0 ? -1 : found + piece.length;
  }
  return at >= 0 && text.length - last.length >= at && text.endsWith(last);
}
