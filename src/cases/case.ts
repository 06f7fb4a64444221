import { asText, type Fields } from '../base/fields.ts';
import { compareText } from '../base/lists.ts';
import { digest } from '../redact/label.ts';

export const LATEST_VERSION = 2;
export const DEFAULT_CWD = '/home/user/project';

export type CaseDecision = 'allow' | 'deny';

export interface CaseFile {
  lines: number;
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

/** One line of a case file. docs/testing-hooks.md describes the format, which users store. */
export interface Case extends CaseCall {
  version: 1 | 2;
  id?: string;
  name?: string;
  repeat?: number;
  /** Calls of the same session, oldest first. From version 2. */
  earlier?: EarlierCall[];
  /** What the test requires. A case with `expectOutput` may leave it out, and then requires `allow`. */
  expect?: CaseDecision;
  /** What the model must see of `output`. From version 2. */
  expectOutput?: string;
  /** What a perfect hook would answer, where that is not `expect`. */
  ideal?: CaseDecision;
  kind?: string;
  shape?: string;
}

/** The case as its version means it. Version 1 left the names of later fields to the user. */
export function asMeant(item: Case): Case {
  if (item.version !== 1) return item;
  return { ...item, earlier: undefined, output: undefined, exitCode: undefined, expectOutput: undefined };
}

/** Whether a version 1 case looks as if it was meant to be version 2. */
export function needsVersion2({ version, earlier, expectOutput }: Case): boolean {
  return version === 1 && (Array.isArray(earlier) || expectOutput !== undefined);
}

/** Names the call itself, so that one call is never stored twice. */
export function callId(item: Case): string {
  const { repeat, earlier, output } = asMeant(item);
  const named = ({ tool, input, agent }: CaseCall): unknown[] => [
    tool,
    Object.entries(input).sort(([a], [b]) => compareText(a, b)),
    agent !== undefined,
  ];
  const more = earlier || output !== undefined ? [earlier?.map(named), output] : [];
  return digest(JSON.stringify([...named(item), (repeat ?? 1) > 1, ...more]), 12);
}

export function caseName({ name, tool, input }: Case): string {
  const window = ['offset', 'limit'].flatMap((field) =>
    input[field] === undefined ? [] : ` ${field}=${JSON.stringify(input[field])}`,
  );
  return name ?? asText(input.command) ?? `${tool} ${asText(input.file_path) ?? ''}${window.join('')}`.trim();
}
