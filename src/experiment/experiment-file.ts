// An experiment as people write it.

import { isAbsolute, normalize } from 'node:path';
import * as z from 'zod';
import { readJsonFile } from '../base/json-file.ts';
import { errorText, UsageError } from '../base/usage-error.ts';
import { EFFORTS } from '../policies/effort.ts';

const PERMISSION_MODES = ['acceptEdits', 'dontAsk', 'auto', 'bypassPermissions', 'manual', 'default'] as const;

const text = z.string().regex(/\S/, 'It is empty');
const name = z
  .string()
  .regex(/^[\p{L}\p{N}][^\p{Cc}]{0,59}$/u, 'A name starts with a letter or digit, and has up to 60 characters');
const place = z.string().refine((path) => !isAbsolute(path) && !/^(\.\.?|\.git)($|[\\/])/.test(normalize(path)));
const hasOwnNames = (items: { name: string }[]): boolean =>
  new Set(items.map((item) => item.name)).size === items.length;

const taskSchema = z
  .strictObject({
    name,
    prompt: text.optional(),
    prompts: z.array(text).min(1).optional(),
    ref: text.optional(),
    setup: text.optional(),
    hidden: z
      .record(place, text, {
        error: ({ code }) => (code === 'invalid_key' ? 'A hidden file goes to a place inside the copy' : undefined),
      })
      .optional(),
    check: text,
  })
  .refine(({ prompt, prompts }) => (prompt === undefined) !== (prompts === undefined), {
    error: 'A task takes either prompt or prompts',
    path: ['prompt'],
  });

const armSchema = z.strictObject({
  name,
  policy: text.optional(),
  model: text.optional(),
  effort: z.enum(EFFORTS).optional(),
  settings: z.record(z.string(), z.unknown()).optional(),
  claudeMd: text.optional(),
});

const fileSchema = z.strictObject({
  version: z.literal(1, 'This hookreplay reads version 1'),
  repo: text.default('.'),
  ref: text.default('HEAD'),
  runs: z.int().min(1).max(1000).default(5),
  budgetUsd: z.number().positive(),
  runBudgetUsd: z.number().positive().optional(),
  timeoutMinutes: z.number().positive().max(1440).default(20),
  permissionMode: z.enum(PERMISSION_MODES).default('acceptEdits'),
  allowedTools: z.array(text).default([]),
  tasks: z.array(taskSchema).min(1).refine(hasOwnNames, 'Two tasks have the same name'),
  arms: z
    .array(armSchema)
    .min(2, 'It takes a control and at least one more arm')
    .refine(hasOwnNames, 'Two arms have the same name'),
});

export type ExperimentFile = z.input<typeof fileSchema>;
export type TaskEntry = z.infer<typeof taskSchema>;
export type ArmEntry = z.infer<typeof armSchema>;

export function readExperimentFile(path: string): z.infer<typeof fileSchema> {
  try {
    return readJsonFile(path, fileSchema);
  } catch (error) {
    throw new UsageError(`Cannot use ${path} as an experiment:\n${errorText(error)}`);
  }
}

/** Whatever goes wrong in `work` is blamed on one field of the file. */
export async function inField<T>(field: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw new UsageError(`${field}: ${errorText(error)}`);
  }
}
