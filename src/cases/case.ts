import { asText, type Fields } from '../base/fields.ts';
import { compareText } from '../base/lists.ts';
import { digest } from '../redact/label.ts';

export const LATEST_VERSION = 3;
export const DEFAULT_CWD = '/home/user/project';
export const DEFAULT_EVENT = 'PreToolUse';

/** `ask` and `block` are from version 3. `block` is `deny`, as the events other than PreToolUse call it. */
export type CaseDecision = 'allow' | 'deny' | 'ask' | 'block';

export interface CaseFile {
  lines?: number;
  /** Its contents, in place of a size. From version 3. */
  text?: string;
  bytes?: number;
  finalNewline?: boolean;
  binary?: boolean;
  /** The transcript gave only the call's total, or a bound. */
  estimated?: boolean;
}

/** A call of a case: the one that it tests, or one made before it. */
export interface CaseCall {
  tool: string;
  input: Fields;
  cwd?: string;
  agent?: string;
  files?: Record<string, CaseFile>;
  /** What the call printed. From version 2. */
  output?: string;
  exitCode?: number;
}

export interface EarlierCall extends CaseCall {
  secondsBefore?: number;
}

/** What a case requires. It states at least one. */
export interface Expectations {
  /** The decision. By default `allow`, or with `expectReason` any. */
  expect?: CaseDecision;
  /** What the model must see of `output`. From version 2. */
  expectOutput?: string;
  /** Text that the hook's reason must hold. This and the rest are from version 3. */
  expectReason?: string;
  /** Text that must reach the model's context, or false where none may. */
  expectContext?: string | false;
  /** The call's input as the hooks leave it. A field that is left out must not have changed. */
  expectInput?: Fields;
  /** Whether a hook approves the call, so that the user is not asked. */
  expectApproved?: boolean;
}

/** Where and on what occasion the hooks run. From version 3. */
export interface Circumstances {
  /** By default, PreToolUse. */
  event?: string;
  /** What the user typed, for UserPromptSubmit. */
  prompt?: string;
  /** How the session began, for SessionStart. */
  source?: string;
  /** Any other fields of the event's input, such as `last_assistant_message`. */
  fields?: Fields;
  /** The project is a git repository on this branch. */
  branch?: string;
}

/** One line of a case file. docs/testing-hooks.md describes the format, which users store. */
export interface Case extends Partial<CaseCall>, Expectations, Circumstances {
  version: 1 | 2 | 3;
  id?: string;
  name?: string;
  repeat?: number;
  /** Calls of the same session, oldest first. From version 2. */
  earlier?: EarlierCall[];
  /** What a perfect hook would answer, where that is not `expect`. */
  ideal?: CaseDecision;
  kind?: string;
  shape?: string;
}

const SINCE_2: (keyof Case)[] = ['earlier', 'output', 'exitCode', 'expectOutput'];
const SINCE_3: (keyof Case)[] = [
  'event',
  'prompt',
  'source',
  'fields',
  'branch',
  'expectReason',
  'expectContext',
  'expectInput',
  'expectApproved',
];

/** The case as its version means it. Each version left the names of later fields to the user. */
export function asMeant(item: Case): Case {
  const later = [...(item.version < 2 ? SINCE_2 : []), ...(item.version < 3 ? SINCE_3 : [])];
  const taken = later.filter((field) => field in item);
  return taken.length === 0 ? item : { ...item, ...Object.fromEntries(taken.map((field) => [field, undefined])) };
}

/** The oldest version that can say all that a case says. */
export function versionFor(item: Omit<Case, 'version'>): Case['version'] {
  const has = (field: keyof Case): boolean => (item as Case)[field] !== undefined;
  const files = [item, ...(item.earlier ?? [])].flatMap((call) => Object.values(call.files ?? {}));
  const asks = [item.expect, item.ideal].some((decision) => decision === 'ask' || decision === 'block');
  if (asks || SINCE_3.some(has) || files.some((file) => file?.text !== undefined)) return 3;
  return SINCE_2.some(has) ? 2 : 1;
}

/** What to say of a case whose version looks too old for its fields. */
export function versionTrouble({ version, earlier, event, branch }: Case): string | undefined {
  if (version < 3 && (typeof branch === 'string' || /^[A-Z][a-z]+[A-Z]|^Stop$/.test(asText(event) ?? '')))
    return '"event" and "branch" are ignored without "version":3';
  return version < 2 && Array.isArray(earlier) ? '"earlier" is ignored without "version":2' : undefined;
}

export function eventOf(item: Case): string {
  return asMeant(item).event ?? DEFAULT_EVENT;
}

/** Names the call or the event itself, so that none is stored twice. */
export function callId(item: Case): string {
  const { repeat, earlier, output, event, prompt, source, fields, branch } = asMeant(item);
  const named = ({ tool, input = {}, agent }: Partial<CaseCall>): unknown[] => [
    tool,
    Object.entries(input).sort(([a], [b]) => compareText(a, b)),
    agent !== undefined,
  ];
  // An id that an earlier release stored must stay what it was.
  const ifAny = (...values: unknown[]): unknown[] => (values.some((value) => value !== undefined) ? values : []);
  const more = [...ifAny(earlier?.map(named), output), ...ifAny(event, prompt, source, fields, branch)];
  return digest(JSON.stringify([...named(item), (repeat ?? 1) > 1, ...more]), 12);
}

/** It holds no prompt, since names go into shared output. */
export function caseName(item: Case): string {
  const { name, tool, input = {}, event, source } = asMeant(item);
  const window = ['offset', 'limit'].map((field) => field in input && `${field}=${JSON.stringify(input[field])}`);
  const words = tool === undefined ? [event, source] : [tool, asText(input.file_path), ...window];
  return name ?? asText(input.command) ?? words.filter(Boolean).join(' ');
}
