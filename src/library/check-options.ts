import { existsSync } from 'node:fs';
import * as z from 'zod';
import { UsageError } from '../base/usage-error.ts';
import { OPTIONAL_EVENTS } from '../user-hooks/hook-source.ts';
import type { HookOptions, ReplayOptions } from './replay-options.ts';

const text = z.string().min(1);
const share = z.number().min(0).max(1);

export const HOOK_OPTIONS = {
  env: z.record(z.string().regex(/^[A-Za-z_]\w*$/), z.string()),
  events: z.array(z.enum(OPTIONAL_EVENTS)),
  matcher: text,
  projectFiles: z.array(text),
  sandbox: z.boolean(),
} satisfies Record<keyof HookOptions, z.ZodType>;

export const REPLAY_OPTIONS = {
  // An empty list is most likely a search that found nothing. It must not stand for the user's whole history.
  paths: z.array(text).min(1, "is empty. Leave it out to read Claude Code's own history"),
  policies: z.array(z.unknown()),
  demo: z.boolean(),
  since: text,
  until: text,
  last: text,
  project: text,
  session: text,
  prices: text,
  settings: text.refine(existsSync, 'there is no such file'),
  summaryCost: z.number().min(0),
  redact: z.boolean(),
  cache: z.boolean(),
  jobs: z.int().min(1).max(256),
  guard: z.boolean(),
  leakLines: z.int().min(1),
  leakBytes: z.int().min(1),
  yes: z.boolean(),
  pageShare: share,
  refetch: share,
  windowLines: z.int().min(1),
  worker: text,
  workerFloor: z.int().min(0),
  answerTokens: z.int().min(0),
  ...HOOK_OPTIONS,
} satisfies Record<keyof ReplayOptions, z.ZodType>;

/** Every key is optional, and no other is allowed. `place` starts the error message. */
export function checkKeys(value: unknown, shape: Record<string, z.ZodType>, place: string): void {
  const problems = z
    .strictObject(shape)
    .partial()
    .safeParse(value)
    .error?.issues.map((issue) => {
      if (issue.code === 'unrecognized_keys')
        return `there is no "${issue.keys.join('", "')}". It takes ${Object.keys(shape).join(', ')}`;
      const message = issue.message.replace(/^Invalid input: /, '');
      return issue.path.length > 0 ? `${issue.path.join('.')}: ${message}` : message;
    });
  if (problems) throw new UsageError(`${place}: ${problems.join('; ')}.`);
}
