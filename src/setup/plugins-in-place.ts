import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { asFields, asText, type Fields, valueAt } from '../base/fields.ts';
import { installOf } from '../policies/install-of.ts';
import { type BuiltInPart, parsePolicy } from '../policies/parse-policy.ts';
import { findBuiltIn } from '../policies/registry.ts';
import { EXPORT_DESCRIPTION } from '../session/marker.ts';

/** The built-in hooks that the user has exported as plugins, installed and enabled. */
export function pluginsInPlace({ enabledPlugins }: Fields, userFolder: string): BuiltInPart[] {
  const ids = Object.entries(asFields(enabledPlugins) ?? {}).flatMap(([id, enabled]) => (enabled ? id : []));
  const list = ids.length > 0 ? jsonAt(join(userFolder, 'plugins', 'installed_plugins.json')) : undefined;
  return ids.flatMap((id) => {
    const folder = asText(asFields([valueAt(list, ['plugins', id])].flat()[0])?.installPath);
    const description =
      folder && asText(valueAt(jsonAt(join(folder, '.claude-plugin', 'plugin.json')), ['description']));
    if (!description?.startsWith(EXPORT_DESCRIPTION)) return [];
    // A user's own policy file is not loaded unless they name it.
    const names = description.slice(EXPORT_DESCRIPTION.length).split('+');
    const builtIns = names.filter((name) => findBuiltIn(name.split(':')[0] ?? '') && !name.includes('.policy.'));
    return builtIns
      .flatMap((name) => parsePolicy(name).parts as BuiltInPart[])
      .filter((part) => installOf(part).kind === 'plugin');
  });
}

/** Claude Code loads no plugin from a file that cannot be read either. */
function jsonAt(path: string): unknown {
  try {
    return JSON.parse(readFileSync(path, 'utf8'));
  } catch {
    return undefined;
  }
}
