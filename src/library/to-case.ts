import * as z from 'zod';
import { UsageError } from '../base/usage-error.ts';
import { type Case, type CaseCall, type CaseDecision, DEFAULT_CWD, versionFor } from '../cases/case.ts';
import { CALL_EVENTS } from '../cases/case-events.ts';
import { checkCase } from '../cases/case-schema.ts';
import { homeOf, resolvePath, resolveToolPath } from '../shell/paths.ts';
import { checkKeys } from './check-options.ts';
import type { TestCall, TestCase, Tests } from './tester-options.ts';

export const OPTIONS: z.ZodType = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]));

// What a case file has too is checked by its schema, once the case is put together.
const later = z.unknown();
const CALL = {
  command: z.string(),
  read: z.string(),
  offset: z.int(),
  limit: z.int(),
  tool: later,
  input: later,
  files: later,
  cwd: z.string(),
  agent: later,
  output: later,
  exitCode: later,
} satisfies Record<keyof TestCall, z.ZodType>;
const CASE = {
  ...CALL,
  name: later,
  options: OPTIONS,
  earlier: z.array(later),
  repeat: later,
  reason: z.string(),
  message: z.union([z.string(), z.instanceof(RegExp)]),
  event: later,
  prompt: later,
  source: later,
  fields: later,
  branch: later,
  expectOutput: later,
  expectReason: later,
  expectContext: later,
  expectInput: later,
  expectApproved: later,
} satisfies Record<keyof TestCase, z.ZodType>;

export function asTestCall<Given>(given: string | Given): Given | { command: string } {
  return typeof given === 'string' ? { command: given } : given;
}

/** A case as a test writes it, in the form of a case file's line. */
export function toCase(test: TestCase, expect: CaseDecision, files: Tests['files'], place: string): Case {
  checkKeys(test, CASE, place);
  const { options, reason, message, earlier, ...own } = test;
  const project = resolvePath('/', own.cwd ?? DEFAULT_CWD);
  const before = earlier?.map(asTestCall).map((call: TestCall, at) => {
    checkKeys(call, { ...CALL, secondsBefore: later }, `${place}.earlier[${at}]`);
    return toCall(call, resolvePath(project, call.cwd ?? project), `${place}.earlier[${at}]`);
  });
  const isCall = own.event === undefined || CALL_EVENTS.includes(own.event) || (own.command ?? own.read) !== undefined;
  const call = isCall ? toCall(own, project, place) : own;
  const item = { ...call, files: { ...files, ...own.files }, earlier: before, expect } as Case;
  // As in a file, a case means what it did before its version: a question counts as a denial until version 3.
  return checkCase({ ...item, version: Math.max(2, versionFor(item)) }, place);
}

function toCall({ command, read, offset, limit, ...rest }: TestCall, cwd: string, place: string): Partial<CaseCall> {
  if ([command, read, rest.tool ?? rest.input].filter((way) => way !== undefined).length !== 1)
    throw new UsageError(`${place}: give one of command, read, or tool with input.`);
  if (read === undefined && (offset ?? limit) !== undefined)
    throw new UsageError(`${place}: offset and limit go with read.`);
  if (command !== undefined) return { ...rest, tool: 'Bash', input: { command } };
  if (read === undefined) return rest;
  // Claude Code always gives a hook the absolute path.
  const window = { ...(offset !== undefined && { offset }), ...(limit !== undefined && { limit }) };
  return { ...rest, tool: 'Read', input: { file_path: resolveToolPath(cwd, homeOf(cwd), read), ...window } };
}
