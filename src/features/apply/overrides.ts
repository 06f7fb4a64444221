// What would keep a setting from taking effect. Each setting names its own rivals, and this looks for them.
import { leavesOf, nameOf } from '../../applied/changes.ts';
import { asFields, valueAt } from '../../base/fields.ts';
import { readUserSettings } from '../../policies/in-place.ts';
import { findKey } from '../../policies/registry.ts';
import type { ClientSettings } from '../../policy-contract/install.ts';
import type { UserSettings } from '../../policy-contract/lifecycle.ts';
import { mergeSettings } from '../../policy-contract/merge-settings.ts';
import { rankedFiles, type Surroundings } from './ranked-files.ts';

export interface Override {
  /** The setting that would not hold. */
  setting: string;
  /** The variable or key that wins. */
  by: string;
  /** The file that holds it. Null for the environment. */
  path: string | null;
  /** It wins only on this model. */
  model?: string;
}

type Layer = UserSettings & { path: string | null };

/** It names variables and keys, and never their values. */
export function findOverrides(target: string, wanted: ClientSettings, around: Surroundings): Override[] {
  // Lists are merged across files, so nothing overrides an entry.
  const leaves = leavesOf(wanted).filter(({ value }) => !Array.isArray(value));
  const found = new Map<string, Override>();
  for (const paths of leaves.length > 0 ? rankedFiles(target, around) : []) {
    const files = paths.map((path): Layer => {
      const { values, env } = readUserSettings(path);
      return { path, env, values: path === target ? mergeSettings(values as ClientSettings, wanted) : values };
    });
    const layers = [{ path: null, values: {}, env: around.env }, ...files];
    for (const { key, value } of leaves)
      for (const override of rivals(key, value, layers, files.slice(paths.indexOf(target))))
        found.set(JSON.stringify(override), override);
  }
  return [...found.values()];
}

/** Both lists are lowest first. `ranking` starts with the target. */
function rivals(key: string[], wanted: unknown, layers: Layer[], ranking: Layer[]): Override[] {
  const setting = nameOf({ key });
  const own = findKey(setting)?.key;
  const { variables = {}, needs, perModel } = own?.name === setting ? own : {};
  const found: Override[] = [];
  const add = (by: string, { path }: Layer, model?: string): unknown =>
    found.push({ setting, by, path, ...(model && { model }) });
  for (const [name, clashes] of Object.entries(variables)) {
    const layer = layers.findLast(({ env }) => env[name] !== undefined);
    const clash = layer?.env[name] && clashes(layer.env[name], wanted);
    if (layer && clash) add(name, layer, clash === true ? undefined : clash);
  }
  const switched = layers.findLast(({ values }) => needs && values[needs] !== undefined);
  if (needs && switched?.values[needs] === false) add(needs, switched);
  // The highest file that has the key hides all below it.
  const decides = Math.max(
    0,
    ranking.findLastIndex(({ values }) => valueAt(values, key) !== undefined),
  );
  for (const layer of ranking.slice(decides)) {
    if ((valueAt(layer.values, key) ?? wanted) !== wanted) add(setting, layer);
    for (const [model, its] of Object.entries((perModel && asFields(layer.values.modelSettings)) || {}))
      if ((valueAt(its, key) ?? wanted) !== wanted) add(`modelSettings.${model}.${setting}`, layer);
  }
  return found;
}
