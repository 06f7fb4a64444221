import { nameOf, stillHeld } from '../../applied/changes.ts';
import type { Application } from '../../applied/record.ts';
import { type WatchedChange, watchChange } from '../../applied/watch-change.ts';
import { readUserSettings } from '../../policies/in-place.ts';
import type { UserSettings } from '../../policy-contract/lifecycle.ts';
import type { Prices } from '../../pricing/prices.ts';

/** A change that no later apply has replaced. */
export interface StandingChange {
  /** Its key in settings.json, or `plugin`. */
  setting: string;
  application: Application;
  /** Absent for a plugin, and for a key that only a user's own policy writes. */
  watched?: WatchedChange;
  /** Whether its settings file still has it. Null for a plugin, and for a file that the client ignores. */
  inSettings: boolean | null;
}

export const PLUGIN = 'plugin';

export function standingChanges(
  applications: Application[],
  env: UserSettings['env'],
  prices: Prices,
): StandingChange[] {
  const standing = new Map<string, StandingChange>();
  for (const application of applications) {
    const { id, file, plugin, changes } = application;
    const settings = readUserSettings(file.path, env);
    for (const change of changes) {
      const watched = watchChange(change, changes, settings, prices);
      const setting = watched?.key.name ?? nameOf(change);
      const inSettings = settings.ignored ? null : stillHeld(settings.values, change) !== undefined;
      // A later value replaces an earlier one, but a list keeps both applies' entries.
      standing.set(`${change.kind === 'add' ? id : file.path} ${setting}`, {
        setting,
        application,
        watched,
        inSettings,
      });
    }
    if (plugin) standing.set(PLUGIN, { setting: PLUGIN, application, inSettings: null });
  }
  return [...standing.values()];
}

export function appliedMs({ application }: StandingChange): number {
  return Date.parse(application.appliedAt);
}
