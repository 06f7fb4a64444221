// What the user's settings amount to, as parts of a policy. Every report loads this, so it uses no schema library.
import { readFileSync, statSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { asFields } from '../base/fields.ts';
import { errorText } from '../base/usage-error.ts';
import type { ClientSettings } from '../policy-contract/install.ts';
import type { UserSettings } from '../policy-contract/lifecycle.ts';
import { mergeSettings } from '../policy-contract/merge-settings.ts';
import type { Options } from '../policy-contract/options.ts';
import { whyIgnored } from './ignored-settings.ts';
import { type BuiltInPart, builtInPart, definitionOf } from './parse-policy.ts';
import { CLIENT_SETTINGS } from './registry.ts';

/** A missing or empty file has no settings. Nor has one that the client ignores, and `ignored` then says why. */
export function readUserSettings(path: string, env: UserSettings['env'] = {}): UserSettings {
  const none = (ignored?: string): UserSettings => ({ values: {}, env, ignored });
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile()) return none(stats && 'it is not a regular file');
    const values = asFields(JSON.parse(new TextDecoder().decode(readFileSync(path)).trim() || '{}'));
    if (!values) return none('it does not hold a JSON object');
    const ignored = whyIgnored(values);
    if (ignored) return none(ignored);
    const own = Object.entries(asFields(values.env) ?? {}).map(([name, value]) => [name, String(value)]);
    return { values, env: { ...env, ...Object.fromEntries(own) }, writtenMs: Math.floor(stats.mtimeMs) };
  } catch (error) {
    // The parser's own message would quote the file.
    return none(error instanceof SyntaxError ? 'it is not valid JSON' : errorText(error));
  }
}

/** Each of them changes nothing in a session that already ran with it. */
export function partsInPlace(settings: UserSettings): BuiltInPart[] {
  return CLIENT_SETTINGS.flatMap((definition) => {
    const options = definition.lifecycle.read(settings);
    return options ? builtInPart(definition, options as Options) : [];
  });
}

/** Whether installing it would add nothing to what the user has. */
export function isInPlace(part: BuiltInPart, inPlace: BuiltInPart[]): boolean {
  const own = inPlace.find(({ name }) => name === part.name);
  return own !== undefined && isDeepStrictEqual(mergeSettings(keysOf(own), keysOf(part)), keysOf(own));
}

function keysOf(part: BuiltInPart): ClientSettings {
  const install = definitionOf(part).install?.(part.options);
  return install?.kind === 'settings' ? install.settings : {};
}
