import * as z from 'zod';
import { asFields } from '../base/fields.ts';
import { UsageError } from '../base/usage-error.ts';
import { type Case, LATEST_VERSION } from './case.ts';

const MAX_CALLS = 100;
const decision = z.enum(['allow', 'deny']);
const file = z
  .looseObject({
    lines: z.int().min(0).max(1e8),
    bytes: z.int().min(0).optional(),
    finalNewline: z.boolean().optional(),
    binary: z.boolean().optional(),
  })
  .refine(({ lines, bytes }) => bytes === undefined || bytes >= lines, 'a file cannot have fewer bytes than lines');
const call = z
  .looseObject({
    tool: z.string().min(1),
    input: z.record(z.string(), z.unknown()),
    cwd: z.string().optional(),
    agent: z.string().optional(),
    files: z.record(z.string(), file).optional(),
  })
  .refine(({ tool, input }) => tool !== 'Bash' || typeof input.command === 'string', 'a Bash case needs input.command')
  .refine(
    ({ tool, input }) => tool !== 'Read' || typeof input.file_path === 'string',
    'a Read case needs input.file_path',
  );
const tested = {
  id: z.string().optional(),
  name: z.string().optional(),
  repeat: z.int().min(1).max(MAX_CALLS).optional(),
  ideal: decision.optional(),
  kind: z.string().optional(),
  shape: z.string().optional(),
};
const printed = { output: z.string().optional(), exitCode: z.int().min(0).max(255).optional() };

const version1 = call.safeExtend({ ...tested, version: z.literal([1, 2]), expect: decision });
const version2 = call
  .safeExtend({
    ...tested,
    ...printed,
    earlier: z
      .array(call.safeExtend({ ...printed, secondsBefore: z.number().min(0).max(1e9).optional() }))
      .max(MAX_CALLS)
      .optional(),
    expect: decision.optional(),
    expectOutput: z.string().optional(),
  })
  .refine((item) => item.expect !== undefined || item.expectOutput !== undefined, 'a case needs expect or expectOutput')
  .refine((item) => item.expectOutput === undefined || item.output !== undefined, 'expectOutput needs output')
  .refine((item) => item.expectOutput === undefined || item.expect !== 'deny', 'a denied call has no output to expect');

/** Checks a case. `place` starts the error message. */
export function checkCase(value: unknown, place: string): Case {
  const version = asFields(value)?.version;
  if (typeof version === 'number' && version > LATEST_VERSION) {
    throw new UsageError(
      `${place}: this case has version ${version}, and this hookreplay reads up to version ${LATEST_VERSION}. Upgrade hookreplay.`,
    );
  }
  if (!['tool', 'input', 'expect'].some((field) => asFields(value)?.[field] !== undefined))
    throw new UsageError(`${place}: this is not a test case, which has "version", "tool", "input" and "expect".`);
  const { error } = (version === 2 ? version2 : version1).safeParse(value);
  if (!error) return value as Case;
  const issues = error.issues.map(({ path, message }) =>
    path.length > 0 ? `"${path.join('.')}": ${message}` : message,
  );
  throw new UsageError(`${place}: ${issues.join('; ')}`);
}
