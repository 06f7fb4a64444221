import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { Warnings } from '../base/warnings.ts';
import type { HistoryOptions } from '../history/history.ts';
import { partsInPlace, readUserSettings } from '../policies/in-place.ts';
import type { Plan } from '../record/plan.ts';
import { findFiles } from '../transcript/find-files.ts';
import { historyFolders } from '../transcript/history-folders.ts';
import { userFolders } from '../user-hooks/project-files.ts';
import type { Transcripts } from './open-history.ts';
import { pluginsInPlace } from './plugins-in-place.ts';

export function userSettingsFile(): string {
  return join(userFolders()[0] ?? '', 'settings.json');
}

/** The settings that savings are counted from: those of a named file, or the user's own for their own history. */
export function userSettings(
  { files, named, asked }: Transcripts,
  warnings: Warnings,
): Pick<Plan, 'inPlace'> & Pick<HistoryOptions, 'governed'> {
  if (asked.demo && asked.settings === undefined) return {};
  const ownFolders = named
    ? historyFolders(process.env, new Warnings())
        .filter(existsSync)
        .map((folder) => realpathSync(folder))
    : [];
  const ownHistory = !named || files.every(({ path }) => ownFolders.some((folder) => path.startsWith(folder + sep)));
  if (asked.settings === undefined && !ownHistory) return {};

  const path = resolve(asked.settings ?? userSettingsFile());
  const isUsers = path === resolve(userSettingsFile());
  // The shell's variables hold for the user's own client, and say nothing of another's file.
  const found = readUserSettings(path, ownHistory || isUsers ? process.env : {});
  if (found.ignored) warnings.add('ignored-settings', path, found.ignored);
  const folder = isUsers || !ownHistory ? null : projectOfSettings(path);
  const more = (isUsers || folder !== null) && !asked.demo && ownFolders.length > 0;
  const governed = {
    moreFiles: more ? () => findFiles(ownFolders, new Warnings()) : undefined,
    project: folder === null ? undefined : { folder },
  };
  return {
    inPlace: [...partsInPlace(found), ...pluginsInPlace(found.values, userFolders()[0] ?? '')],
    governed: more || folder !== null ? governed : undefined,
  };
}

/** The repository whose own settings file this is. */
export function projectOfSettings(path: string): string | null {
  const folder = dirname(dirname(path));
  const isRepository = basename(dirname(path)) === '.claude' && existsSync(join(folder, '.git'));
  return isRepository && !userFolders().includes(dirname(path)) ? folder : null;
}
