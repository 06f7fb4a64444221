import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Warnings } from '../base/warnings.ts';
import { partsInPlace, readUserSettings } from '../policies/in-place.ts';
import type { Plan } from '../record/plan.ts';
import { userFolders } from '../user-hooks/project-files.ts';

export function userSettingsFile(): string {
  return join(userFolders()[0] ?? '', 'settings.json');
}

/** The settings that savings are counted from: those of a named file, or the user's own for their own history. */
export function userSettings(
  { settings }: { settings?: string },
  ownHistory: boolean,
  warnings: Warnings,
): Pick<Plan, 'inPlace' | 'governed'> {
  if (settings === undefined && !ownHistory) return {};
  const path = resolve(settings ?? userSettingsFile());
  const isUsers = path === resolve(userSettingsFile());
  // The shell's variables hold for the user's own client, and say nothing of another's file.
  const found = readUserSettings(path, ownHistory || isUsers ? process.env : {});
  if (found.ignored) warnings.add('ignored-settings', path, found.ignored);
  const folder = isUsers ? null : projectOfSettings(path);
  return { inPlace: partsInPlace(found), ...(folder !== null && ownHistory && { governed: { project: { folder } } }) };
}

/** The repository whose own settings file this is. */
export function projectOfSettings(path: string): string | null {
  const folder = dirname(dirname(path));
  const isRepository = basename(dirname(path)) === '.claude' && existsSync(join(folder, '.git'));
  return isRepository && !userFolders().includes(dirname(path)) ? folder : null;
}
