import * as z from 'zod';
import { asFields, asList, type Fields } from '../base/fields.ts';
import { UsageError } from '../base/usage-error.ts';
import { type Case, DEFAULT_EVENT, LATEST_VERSION } from './case.ts';
import { CALL_EVENTS, SESSION_EVENTS, SESSION_SOURCES } from './case-events.ts';

const MAX_CALLS = 100;
const REQUIRED_INPUT = new Map([
  ['Bash', 'command'],
  ['Read', 'file_path'],
]);
const fields = z.record(z.string(), z.unknown());
const size = {
  lines: z.int().min(0).max(1e8),
  bytes: z.int().min(0).optional(),
  finalNewline: z.boolean().optional(),
  binary: z.boolean().optional(),
};
const printed = { output: z.string().optional(), exitCode: z.int().min(0).max(255).optional() };
const secondsBefore = z.number().min(0).max(1e9).optional();

function callWith(file: z.ZodType): z.ZodRawShape {
  const files = z.record(z.string(), file).optional();
  return { tool: z.string().min(1), input: fields, cwd: z.string().optional(), agent: z.string().optional(), files };
}

function earlierWith(file: z.ZodType): z.ZodType {
  const call = z.looseObject({ ...callWith(file), ...printed, secondsBefore });
  return z.array(call).max(MAX_CALLS).optional();
}

const sized = z.looseObject(size);
const twoWays = z.enum(['allow', 'deny']);
const version1 = z.looseObject({
  ...callWith(sized),
  version: z.literal([1, 2, 3]),
  id: z.string().optional(),
  name: z.string().optional(),
  repeat: z.int().min(1).max(MAX_CALLS).optional(),
  kind: z.string().optional(),
  shape: z.string().optional(),
  expect: twoWays,
  ideal: twoWays.optional(),
});

const version2 = version1.extend({
  ...printed,
  earlier: earlierWith(sized),
  expect: twoWays.optional(),
  expectOutput: z.string().optional(),
});

// Strict, or contents under a wrong name would leave the hook looking at filler.
const file = z.strictObject({ ...size, estimated: z.boolean(), text: z.string() }).partial();
const fourWays = z.enum(['allow', 'deny', 'ask', 'block']).optional();
const someText = z.string().min(1, 'is empty, so any answer would hold it');
const version3 = version2.extend({
  ...z.object(callWith(file)).partial().shape,
  earlier: earlierWith(file),
  event: z.enum([...CALL_EVENTS, ...Object.keys(SESSION_EVENTS)]).optional(),
  prompt: z.string().optional(),
  source: z.enum(SESSION_SOURCES).optional(),
  fields: fields.optional(),
  branch: z
    .string()
    .regex(/^[^\s~^:?*[\\]+$/, 'is not a name that git takes')
    .optional(),
  expect: fourWays,
  ideal: fourWays,
  expectReason: someText.optional(),
  expectContext: z.union([someText, z.literal(false)]).optional(),
  expectInput: fields.optional(),
  expectApproved: z.boolean().optional(),
});

const VERSIONS = [version1, version2, version3];
const isExpectation = (field: string): boolean => /^expect/i.test(field);

/** Checks a case. `place` starts the error message. */
export function checkCase(value: unknown, place: string): Case {
  const given = asFields(value) ?? {};
  const { version } = given;
  if (typeof version === 'number' && version > LATEST_VERSION) {
    throw new UsageError(
      `${place}: this case has version ${version}, and this hookreplay reads up to version ${LATEST_VERSION}. Upgrade hookreplay.`,
    );
  }
  if (!Object.keys(given).some((field) => ['tool', 'input', 'event'].includes(field) || isExpectation(field)))
    throw new UsageError(`${place}: this is not a test case, which has "version", "tool", "input" and "expect".`);

  const schema = VERSIONS[Number(version) - 1] ?? version3;
  const problems = [() => uncheckedIn(given, schema), () => misfitsIn(given, schema), () => conflictsIn(value as Case)];
  for (const find of problems) {
    const found = find();
    if (found.length > 0) throw new UsageError(`${place}: ${found.join('; ')}`);
  }
  return value as Case;
}

/** Fields of the user's own are kept, but one that reads as an expectation would pass without being checked. */
function uncheckedIn(given: Fields, schema: z.ZodObject): string[] {
  const stated = (holder: unknown): string[] =>
    Object.entries(asFields(holder) ?? {}).flatMap(([field, value]) =>
      isExpectation(field) && value !== undefined ? field : [],
    );
  const own = stated(given).flatMap((field) => {
    if (field in schema.shape) return [];
    const since = VERSIONS.findIndex(({ shape }) => field in shape) + 1;
    const known = Object.keys(version3.shape).filter(isExpectation).join(', ');
    return since > 0 ? `"${field}" needs "version":${since}` : `there is no "${field}". A case can have ${known}`;
  });
  const earlier = schema === version1 ? [] : asList(given.earlier).flatMap(stated);
  return [...own, ...earlier.map((field) => `"${field}" is not checked in an earlier call. Give that call a case`)];
}

function misfitsIn(given: Fields, schema: z.ZodObject): string[] {
  const issues = schema.safeParse(given).error?.issues ?? [];
  const misfits = issues.map(({ path, message }) => (path.length > 0 ? `"${path.join('.')}": ${message}` : message));
  const isNewer = misfits.length > 0 && given.expect !== undefined && version3.safeParse(given).success;
  return isNewer ? [...misfits, 'as it stands, it needs "version":3'] : misfits;
}

/** What each field allows alone, but not beside the others. */
function conflictsIn(item: Case): string[] {
  const { version, expect, expectOutput, expectInput, expectApproved } = item;
  const calls = [item, ...(version > 1 ? (item.earlier ?? []) : [])];
  const files = calls.flatMap((call) => Object.values(call.files ?? {}));
  const rules: [broken: boolean, message: string][] = [
    ...calls.map(({ tool = '', input }, at): [boolean, string] => {
      const field = REQUIRED_INPUT.get(tool);
      const place = at > 0 ? `"earlier.${at - 1}": ` : '';
      return [field !== undefined && typeof input?.[field] !== 'string', `${place}a ${tool} case needs input.${field}`];
    }),
    [files.some(({ lines = 0, bytes = lines }) => bytes < lines), 'a file cannot have fewer bytes than lines'],
    [
      !Object.entries(item).some(([field, value]) => isExpectation(field) && value !== undefined),
      'a case needs expect, or a field such as expectOutput',
    ],
    [expectOutput !== undefined && item.output === undefined, 'expectOutput needs output'],
    [expectOutput !== undefined && expect === 'deny', 'a denied call has no output to expect'],
  ];
  if (version === 3) {
    const { event = DEFAULT_EVENT, tool, input, exitCode } = item;
    const isCall = CALL_EVENTS.includes(event);
    const isAfter = event.startsWith('PostToolUse');
    const before = event === DEFAULT_EVENT;
    rules.push(
      [
        files.some(({ lines, text }) => (lines === undefined) === (text === undefined)),
        'a file has either lines or text',
      ],
      [
        isCall && (tool === undefined || input === undefined),
        `a ${event} case needs tool and input. For another event, give event`,
      ],
      [!isCall && (tool ?? input) !== undefined, `a ${event} case has no tool or input. Put calls in earlier`],
      [item.output !== undefined && !before && !isAfter, `a ${event} case has no output`],
      [item.prompt !== undefined && event !== 'UserPromptSubmit', 'prompt needs "event":"UserPromptSubmit"'],
      [item.source !== undefined && event !== 'SessionStart', 'source needs "event":"SessionStart"'],
      [
        isAfter && exitCode !== undefined && (exitCode === 0) !== (event === 'PostToolUse'),
        'a call that fails fires PostToolUseFailure, and any other PostToolUse',
      ],
      [
        (before || isAfter) && Object.keys(item.fields ?? {}).some((field) => !isAfter || field !== 'tool_response'),
        'fields can give a tool call only its tool_response, in PostToolUse',
      ],
      [
        !before && (expect === 'ask' || expectInput !== undefined),
        'only a PreToolUse hook can ask, or rewrite the input',
      ],
      [expectApproved !== undefined && !before && event !== 'PermissionRequest', `a ${event} hook approves nothing`],
    );
  }
  return rules.flatMap(([broken, message]) => (broken ? message : []));
}
