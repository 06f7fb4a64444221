// What `apply` and `verify` both start from.
import { resolve } from 'node:path';
import { AppliedRecord, type Scope } from '../applied/record.ts';
import { dataFolder } from '../base/own-folders.ts';
import { userSettingsFile } from '../setup/user-settings.ts';

export function appliedRecord(): AppliedRecord {
  return new AppliedRecord(dataFolder());
}

export function scopeOf({ settings }: { settings?: string }): Scope {
  return settings === undefined ? { path: userSettingsFile(), named: false } : { path: resolve(settings), named: true };
}
