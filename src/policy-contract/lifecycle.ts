// The life of a setting outside the simulator: how the user's own files are read for it.
import type { Fields } from '../base/fields.ts';
import type { PolicyDefinition } from './define-policy.ts';
import type { Options } from './options.ts';

/** A settings file as the client takes it. */
export interface UserSettings {
  values: Fields;
  /** The environment, with the file's own `env` on top. */
  env: Record<string, string | undefined>;
  /** When the file was last written. */
  writtenMs?: number;
  /** Why the client ignores the whole file. */
  ignored?: string;
}

export interface Lifecycle<Own extends Options = Options> {
  /** The options that these settings amount to, if any. Those that it does not declare stay out of its name. */
  read(settings: UserSettings): Partial<Own> | undefined;
  /** The options of a later part on top of an earlier one. By default the later replaces it. */
  merge?(earlier: Own, later: Own): Partial<Own>;
}

/** A built-in that is a key of Claude Code's settings. */
export interface ClientSetting<Own extends Options = Options> extends PolicyDefinition<Own> {
  lifecycle: Lifecycle<Own>;
}

export function isOn(variable: string | undefined): boolean {
  return /^(1|true|yes|on)$/i.test(variable ?? '');
}
