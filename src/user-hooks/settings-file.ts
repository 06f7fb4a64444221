import * as z from 'zod';
import { readJsonFile } from '../base/json-file.ts';
import { errorText, UsageError } from '../base/usage-error.ts';

const argument = z.string().refine((text) => !text.includes('\0'), 'No program can be given a NUL character');
const handlerSchema = z.object({
  type: z.string(),
  command: argument.optional(),
  args: z.array(argument).optional(),
  shell: z.string().optional(),
  if: z.string().optional(),
  timeout: z.number().positive().optional(),
  async: z.boolean().optional(),
  asyncRewake: z.boolean().optional(),
  onFailure: z.string().optional(),
});
const eventsSchema = z.record(
  z.string(),
  z.array(z.object({ matcher: z.string().nullish(), hooks: z.array(handlerSchema) })),
);
const settingsSchema = z.object({
  hooks: eventsSchema.default({}),
  env: z.record(z.string(), z.coerce.string()).default({}),
  disableAllHooks: z.boolean().optional(),
  permissions: z.object({ deny: z.array(z.string()).optional() }).optional(),
  enabledPlugins: z.record(z.string(), z.unknown()).optional(),
});
const declaredSchema = z.union([
  z.string(),
  z.object({ hooks: eventsSchema }).transform(({ hooks }) => hooks),
  eventsSchema,
]);
const manifestSchema = z.object({
  description: z.string().optional(),
  hooks: z.union([declaredSchema, z.array(declaredSchema)]).optional(),
  agents: z.unknown().optional(),
  mcpServers: z.unknown().optional(),
});

export type HandlerEntry = z.infer<typeof handlerSchema>;
export type Events = z.infer<typeof eventsSchema>;
export type SettingsFile = z.infer<typeof settingsSchema>;
export type Manifest = z.infer<typeof manifestSchema>;

export function readSettings(path: string): SettingsFile {
  return readClientJson(path, settingsSchema);
}

export function readManifest(path: string): Manifest {
  return readClientJson(path, manifestSchema);
}

export function readClientJson<T>(path: string, schema: z.ZodType<T>): T {
  try {
    return readJsonFile(path, schema);
  } catch (error) {
    throw new UsageError(
      `Cannot use ${path}, which must be UTF-8 JSON in the form of Claude Code's settings: ${errorText(error)}`,
    );
  }
}
