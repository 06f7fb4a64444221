// Claude Code 2.1.358 ignores a whole settings file over one key of the wrong type. For some keys it drops only the value.
import { asFields, type Fields, valueAt } from '../base/fields.ts';

const KEYS_BY_TYPE: Record<string, string> = {
  'true or false': 'includeGitInstructions autoCompactEnabled',
  'a number': 'cleanupPeriodDays',
  'a list': 'permissions.deny hooks.PreToolUse',
  'an object': 'statusLine enabledPlugins',
};

function typeOf(value: unknown): string | undefined {
  if (Array.isArray(value)) return 'a list';
  if (asFields(value)) return 'an object';
  return { boolean: 'true or false', number: 'a number', string: 'a text' }[typeof value as string];
}

/** Why the client would ignore these settings. It quotes no value, since the file may hold a key. */
export function whyIgnored(settings: Fields): string | undefined {
  for (const [type, keys] of Object.entries(KEYS_BY_TYPE)) {
    const wrong = keys.split(/\s+/).find((key) => {
      const value = valueAt(settings, key.split('.'));
      return value !== undefined && typeOf(value) !== type;
    });
    if (wrong) return `"${wrong}" must be ${type}`;
  }
  return undefined;
}
