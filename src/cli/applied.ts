// What `apply` and `verify` both start from.
import { join, resolve } from 'node:path';
import { AppliedRecord, type Scope } from '../applied/record.ts';
import { dataFolder } from '../base/own-folders.ts';
import { userFolders } from '../user-hooks/project-files.ts';

export function appliedRecord(): AppliedRecord {
  return new AppliedRecord(dataFolder());
}

export function userSettingsFile(): string {
  return join(userFolders()[0] ?? '', 'settings.json');
}

export function scopeOf({ settings }: { settings?: string }): Scope {
  return settings === undefined ? { path: userSettingsFile(), named: false } : { path: resolve(settings), named: true };
}
