import type { Fields } from '../base/fields.ts';

/** What a text of an output model is. Any text that no key describes is `other`. */
export type TextKind =
  | 'command'
  | 'program'
  | 'title'
  | 'prompt'
  | 'text'
  | 'reason'
  | 'output'
  | 'message'
  | 'policy'
  | 'file'
  | 'project'
  | 'source'
  | 'origin'
  | 'branch'
  | 'skill'
  | 'pr'
  | 'server'
  | 'agent'
  | 'other';

/** The keys under which our outputs hold a user's own text. */
const BY_KEY = new Map<string, TextKind>([
  ['command', 'command'],
  ['caseName', 'text'],
  ['expectedLine', 'text'],
  ['actualLine', 'text'],
  ['title', 'title'],
  ['prompt', 'prompt'],
  ['hookReason', 'reason'],
  ['output', 'output'],
  ['stdout', 'output'],
  ['stderr', 'output'],
  ['stdin', 'output'],
  ['shown', 'output'],
  ['context', 'output'],
  ['message', 'message'],
  ['notGiven', 'message'],
  ['policy', 'policy'],
  ['path', 'file'],
  ['project', 'project'],
  ['source', 'source'],
  ['sources', 'source'],
  ['branch', 'branch'],
  ['mcpServer', 'server'],
  ['agentType', 'agent'],
]);
/** A `name` is described by the `kind` beside it. A tool's name shows by its form whether it is an MCP server's. */
const BY_KIND = new Map<unknown, TextKind>([
  ['claude-md', 'file'],
  ['mcp-server', 'server'],
]);
const BY_PREFIX = [
  ['Bash: ', 'program'],
  ['PowerShell: ', 'program'],
  ['MCP: ', 'server'],
] as const;

/** `holder` is the object in which the text stands. */
export type TextChange = (kind: TextKind, text: string, holder: Fields) => string;

/**
 * Changes every text of an output model. Parts in which nothing changes are not copied. A group's `key` is described by
 * the nearest `keyKind` above it.
 */
export function mapTexts<T>(value: T, change: TextChange, key = '', holder: Fields = {}, keyKind?: TextKind): T {
  if (typeof value === 'string') return changeText(value, change, key, holder, keyKind) as T;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) {
    const items = value.map((item) => mapTexts(item, change, key, holder, keyKind));
    return items.every((item, index) => item === value[index]) ? value : (items as T);
  }
  const fields = value as Fields;
  // A row of `calls` has its outcomes under the policies' names.
  const byPolicy = key === 'policies';
  let changed = false;
  const entries = Object.keys(fields).map((name) => {
    const entry = [
      name.includes(':') || name.includes('__') ? change(byPolicy ? 'policy' : 'other', name, fields) : name,
      mapTexts(fields[name], change, name, fields, (fields.keyKind as TextKind | undefined) ?? keyKind),
    ];
    changed ||= entry[0] !== name || entry[1] !== fields[name];
    return entry;
  });
  return changed ? Object.fromEntries(entries) : value;
}

function changeText(text: string, change: TextChange, key: string, holder: Fields, keyKind?: TextKind): string {
  const kind = key === 'key' ? keyKind : key === 'name' ? BY_KIND.get(holder.kind) : BY_KEY.get(key);
  if (kind && kind !== 'other') return change(kind, text, holder);
  if (key === 'key' || key === 'cause') {
    for (const [prefix, named] of BY_PREFIX)
      if (text.startsWith(prefix)) return prefix + change(named, text.slice(prefix.length), holder);
  }
  // The explorer names a subagent's thread by its type and the end of its id.
  if (key === 'thread') return text.replace(/^.+(?= \S+$)/s, (type) => change('agent', type, holder));
  return change('other', text, holder);
}

/** Replaces the account id and the resource of each AWS ARN. */
export function mapArns(text: string, change: (kind: 'account' | 'profile', text: string) => string): string {
  if (!text.includes('arn:')) return text;
  return text.replace(
    /\b(arn:[\w-]+:[\w-]*:[\w-]*:)(\d+)(?:(:[\w-]+\/)([\w.:-]+))?/g,
    (_, start: string, account: string, type = '', resource = '') =>
      start + change('account', account) + type + (/^$|claude/.test(resource) ? resource : change('profile', resource)),
  );
}
