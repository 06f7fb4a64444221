import { posix } from 'node:path';
import { asText } from '../base/fields.ts';
import { type Call, DENY_RULE, type Decision, NOT_ANALYSED } from '../policy-contract/policy.ts';
import type { CommandAnalysis, Operand } from '../shell/analysis.ts';
import { resolveToolPath } from '../shell/paths.ts';
import {
  coversTool,
  EDITING_TOOLS,
  matchesInput,
  matchesPath,
  matchesWords,
  ownCommands,
  type PermissionRule,
} from './matches-call.ts';

const failure = (text: string): string => `<tool_use_error>${text}</tool_use_error>`;

/** What `permissions.deny` makes of a call, in the client's words; undefined when no rule fits. */
export function applyDenyRules(rules: PermissionRule[], call: Call): Decision | undefined {
  for (const rule of rules) {
    const message = refusal(rule, call);
    if (message === undefined) continue;
    const why = `${DENY_RULE} ${rule.tool}${rule.pattern === undefined ? '' : `(${rule.pattern})`}`;
    return { decision: 'deny', reason: 'deny-rule', message, bare: true, why };
  }
  return call.command?.problem && rules.some(({ tool }) => tool === 'Bash') ? NOT_ANALYSED : undefined;
}

function refusal(rule: PermissionRule, call: Call): string | undefined {
  const { tool, command, input, cwd, home } = call;
  const { pattern } = rule;
  if (pattern === undefined) {
    const text = `Error: No such tool available: ${tool}. ${tool} is disabled for this session, in subagents as well as here.`;
    return coversTool(rule, tool) ? failure(text) : undefined;
  }
  // Unlike an `if`, a deny rule takes `secrets/**` at any depth.
  const covers = (path: string): boolean =>
    [call.project, cwd].some((base) => matchesPath(pattern.replace(/^([^/~]+)\/\*\*$/, '$1'), path, base, call));
  if (command) {
    const denied =
      rule.tool === 'Bash'
        ? withBareNames(ownCommands(command)).some((words) => matchesWords(pattern, words))
        : touchedBy(command, rule.tool, call).some(covers);
    return denied ? `Permission to use Bash with command ${input.command} has been denied.` : undefined;
  }
  if (call.path !== undefined) {
    const edits = EDITING_TOOLS.includes(tool);
    if ((coversTool(rule, tool) || (edits && rule.tool === 'Edit')) && covers(call.path))
      return failure('File is in a directory that is denied by your permission settings.');
    if (rule.tool !== 'Read' || !edits || !covers(call.path)) return undefined;
    const verb = tool === 'Write' ? 'written' : 'edited';
    return failure(`File is covered by a Read deny rule in your permission settings and cannot be ${verb}.`);
  }
  if (rule.tool === 'Read' && (tool === 'Grep' || tool === 'Glob')) {
    const path = resolveToolPath(cwd, home, asText(input.path) ?? '.');
    return covers(path) ? `Permission to read ${path} has been denied.` : undefined;
  }
  return coversTool(rule, tool) && matchesInput(pattern, call)
    ? `Permission to use ${tool} has been denied.`
    : undefined;
}

/** Unlike an `if`, a deny rule knows a program under any path. */
function withBareNames(commands: string[][]): string[][] {
  return commands.flatMap(([program = '', ...args]) =>
    [program, posix.basename(program)].map((name) => [name, ...args]),
  );
}

/** The files that a command plainly reads or writes. */
function touchedBy({ reads, writes, commands }: CommandAnalysis, access: string, { cwd, home }: Call): string[] {
  const paths = (operands: Operand[]): string[] =>
    operands.flatMap((item) => (item.kind === 'dynamic' ? [] : [item.path]));
  if (access !== 'Read') return access === 'Edit' ? paths(writes) : [];
  const searched = commands
    .filter(([program]) => program === 'grep' || program === 'rg')
    .flatMap((words) => words.filter((word) => !word.startsWith('-')).slice(2));
  return [
    ...paths(reads.flatMap(({ operands }) => operands)),
    ...searched.map((word) => resolveToolPath(cwd, home, word)),
  ];
}
