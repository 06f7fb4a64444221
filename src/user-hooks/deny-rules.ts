import { posix } from 'node:path';
import { asText } from '../base/fields.ts';
import { type Call, DENY_RULE, type Decision, NOT_ANALYSED } from '../policy-contract/policy.ts';
import type { CommandAnalysis, Operand } from '../shell/analysis.ts';
import { resolveToolPath } from '../shell/paths.ts';
import {
  coversTool,
  EDITING_TOOLS,
  matchesInput,
  matchesWords,
  ownCommands,
  type PermissionRule,
} from './matches-call.ts';
import { denyingRule } from './path-rules.ts';

type Refusal = [rule: PermissionRule, message: string];

/** The client takes a path under these names too, and never consults it. */
const INERT = ['Write', 'MultiEdit', 'NotebookEdit', 'Grep', 'Glob'];
/** Readers that the client's rules do not know. `<` is a redirection of the shell's own. */
const UNKNOWN_READERS = /^(<|zcat|gzcat|gzip|gunzip|bzcat|xzcat|zstdcat|dd|xmllint|python[\d.]*)$/;
/** Programs that it knows, whatever they print, with how many of their words come before the files. */
const FILES_FROM = new Map([
  ['grep', 2],
  ['rg', 2],
  ['jq', 2],
  ['wc', 1],
]);

const failure = (text: string): string => `<tool_use_error>${text}</tool_use_error>`;

/** What `permissions.deny` makes of a call, in the client's words; undefined when no rule fits. Each file has a list. */
export function applyDenyRules(lists: PermissionRule[][], call: Call): Decision | undefined {
  for (const rules of lists) {
    const [rule, message] = byTool(rules, call) ?? byPath(rules, call) ?? [];
    if (!rule) continue;
    const why = `${DENY_RULE} ${rule.tool}${rule.pattern === undefined ? '' : `(${rule.pattern})`}`;
    return { decision: 'deny', reason: 'deny-rule', message, bare: true, why };
  }
  return call.command?.problem && lists.flat().some(({ tool }) => tool === 'Bash') ? NOT_ANALYSED : undefined;
}

/** Whether a rule has a path that the client never looks at. */
export function isInert({ tool, pattern }: PermissionRule): boolean {
  return pattern !== undefined && INERT.includes(tool);
}

function commandRefused({ input }: Call): string {
  return `Permission to use Bash with command ${input.command} has been denied.`;
}

function byTool(rules: PermissionRule[], call: Call): Refusal | undefined {
  const { tool, command } = call;
  const whole = rules.find((rule) => rule.pattern === undefined && coversTool(rule, tool));
  if (whole) {
    const text = `Error: No such tool available: ${tool}. ${tool} is disabled for this session, in subagents as well as here.`;
    return [whole, failure(text)];
  }
  const rule = rules.find(({ pattern, ...rest }) => {
    if (pattern === undefined || [...INERT, 'Read', 'Edit'].includes(rest.tool)) return false;
    if (!command) return coversTool({ pattern, ...rest }, tool) && matchesInput(pattern, call);
    return rest.tool === 'Bash' && withBareNames(ownCommands(command)).some((words) => matchesWords(pattern, words));
  });
  return rule && [rule, command ? commandRefused(call) : `Permission to use ${tool} has been denied.`];
}

function byPath(rules: PermissionRule[], call: Call): Refusal | undefined {
  const { tool, command, path, input, cwd, home } = call;
  const refuse = (access: string, paths: () => string[], message: string): Refusal | undefined => {
    const own = rules.flatMap(({ pattern, ...rest }) => (rest.tool === access && pattern ? { pattern, ...rest } : []));
    const rule = (own.length > 0 ? paths() : []).map((each) => denyingRule(own, each, call)).find(Boolean);
    return rule && [rule, message];
  };
  if (command)
    return (
      refuse('Read', () => readBy(command, call), commandRefused(call)) ??
      refuse('Edit', () => pathsOf(command.writes), commandRefused(call))
    );
  if (tool === 'Grep' || tool === 'Glob') {
    const searched = resolveToolPath(cwd, home, asText(input.path) ?? '.');
    // It may be a folder.
    return refuse('Read', () => [searched, `${searched}/`], `Permission to read ${searched} has been denied.`);
  }
  if (path === undefined) return undefined;
  const inDeniedFolder = failure('File is in a directory that is denied by your permission settings.');
  if (!EDITING_TOOLS.includes(tool)) return refuse('Read', () => [path], inDeniedFolder);
  const verb = tool === 'Write' ? 'written' : 'edited';
  const unreadable = failure(`File is covered by a Read deny rule in your permission settings and cannot be ${verb}.`);
  return refuse('Edit', () => [path], inDeniedFolder) ?? refuse('Read', () => [path], unreadable);
}

/** Unlike an `if`, a deny rule knows a program under any path. */
function withBareNames(commands: string[][]): string[][] {
  return commands.flatMap(([program = '', ...args]) =>
    [program, posix.basename(program)].map((name) => [name, ...args]),
  );
}

function pathsOf(operands: Operand[]): string[] {
  return operands.flatMap((item) => (item.kind === 'dynamic' ? [] : [item.path]));
}

/** The files that a command plainly reads. */
function readBy({ reads, commands }: CommandAnalysis, { cwd, home }: Call): string[] {
  const known = reads.filter(({ wrapped, program }) => !wrapped && !UNKNOWN_READERS.test(program));
  const named = commands.flatMap((words) =>
    words.filter((word) => !word.startsWith('-')).slice(FILES_FROM.get(words[0] ?? '') ?? Infinity),
  );
  return [
    ...pathsOf(known.flatMap(({ operands }) => operands)),
    ...named.map((word) => resolveToolPath(cwd, home, word)),
  ];
}
