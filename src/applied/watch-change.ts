import { valueAt } from '../base/fields.ts';
import { keyOf } from '../base/hash.ts';
import { findKey } from '../policies/registry.ts';
import type { ClientSetting, SettingKey, UserSettings, Watch } from '../policy-contract/lifecycle.ts';
import type { Prices } from '../pricing/prices.ts';
import { type Change, nameOf } from './changes.ts';

/** A change to one of a setting's keys, with the means to see it in sessions. */
export interface WatchedChange {
  definition: ClientSetting;
  key: SettingKey;
  to: unknown;
  from: unknown;
  watch: Watch;
  /** Names all that the watch depends on. */
  identity: string;
}

/** Undefined for a key that only a user's own policy writes. `all` are the changes that were made together. */
export function watchChange(
  change: Change,
  all: Change[],
  settings: UserSettings,
  prices: Prices,
): WatchedChange | undefined {
  const found = findKey(nameOf(change));
  if (!found) return undefined;
  const { name } = found.key;
  // A companion that was set later stands for the key anew.
  const own = all.find((each) => nameOf(each) === name);
  const to = own ? (own.kind === 'set' ? own.to : own.entries) : valueAt(settings.values, name.split('.'));
  if (to === undefined) return undefined;
  const from = own?.kind === 'set' ? own.from : undefined;
  const set = all.flatMap((each) => (each.kind === 'set' && each.key[0] === 'env' ? [[each.key[1], each.to]] : []));
  const watch = found.key.watch({ to, from, env: { ...settings.env, ...Object.fromEntries(set) } }, prices);
  return { ...found, to, from, watch, identity: keyOf([name, to, from ?? null, watch.dependsOn ?? null]) };
}
