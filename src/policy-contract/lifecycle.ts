// The life of a setting beside its simulation: how it is read from the user's files, overridden, seen and reversed.
import type { Fields } from '../base/fields.ts';
import type { Prices } from '../pricing/prices.ts';
import type { Facts } from '../simulator/facts.ts';
import type { Trace, Turn } from '../simulator/trace.ts';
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

/** A built-in that is a key of Claude Code's settings. */
export interface ClientSetting<Own extends Options = Options> extends PolicyDefinition<Own> {
  lifecycle: Lifecycle<Own>;
}

export interface Lifecycle<Own extends Options = Options> {
  /** The options that these settings amount to, if any. Those that it does not declare stay out of its name. */
  read(settings: UserSettings): Partial<Own> | undefined;
  /** The options of a later part on top of an earlier one. By default the later replaces it. */
  merge?(earlier: Own, later: Own): Partial<Own>;
  /** The options to install for this user. It throws a UsageError where they would do harm. */
  settle?(options: Own, user: { settings: UserSettings; history: Facts; prices: Prices }): Own;
  keys: SettingKey<Own>[];
}

/** One key that it writes. */
export interface SettingKey<Own extends Options = Options> {
  /** With dots, as in `permissions.deny`. */
  name: string;
  /** Further keys that it writes, which belong to the same change. */
  companions?: RegExp;
  /** An open client takes it up. Otherwise it holds only after a restart, and not after `/clear`. */
  reloads?: boolean;
  /** The variables that beat it. Each says whether its value gets in the way, or names the one model for which it does. */
  variables?: Record<string, (variable: string, wanted: unknown) => boolean | string>;
  /** The key of this name under `modelSettings` beats it, from the same file or a higher one. */
  perModel?: boolean;
  /** A key that makes it void by being false. */
  needs?: string;
  watch(change: KeyChange, prices: Prices): Watch<Own>;
}

export interface KeyChange {
  /** For a list, the entries that it gained. */
  to: unknown;
  from: unknown;
  /** The variables that hold beside it. */
  env: UserSettings['env'];
}

/** How often sessions showed each value of a setting. */
export type Tally = Record<string, number>;

/** How a change shows in sessions, before and after it, and how to simulate them without it. */
export interface Watch<Own extends Options = Options> {
  label: string;
  /** What `shows` depends on, beside the key's two values. */
  dependsOn?: unknown;
  /** The value that each request shows, if any. It is stored, so it holds nothing private. */
  shows?(session: Watched): (turn: Turn, index: number) => string | undefined;
  /** For a setting that acts on calls: its two values. A call that one of them would change shows the other. */
  replays?: [now: string, earlier: string];
  /** Whether a value is the one that was set. Undefined for one that is no sign either way. */
  follows(value: string): boolean | undefined;
  /** What is counted, and what is said of those: `['request', 'wrote a 1-hour cache']`. */
  inForce: [noun: string, rest: string];
  against: [noun: string, rest: string];
  /** Why sessions may show nothing. */
  unseen: string;
  /** It acts on every request, so sessions that show nothing do not prove that it did nothing. */
  actsUnseen?: boolean;
  /** An earlier value in words. */
  describe(value: string): string;
  /** The options that put what follows the change back on an earlier value. Undefined where that has no price. */
  reverse?(value: string, beside: Reversing): Partial<Own> | undefined;
  /** What its estimate leaves out. */
  caveat?: string;
}

export interface Watched {
  trace: Trace;
  details: { requests: { effort?: string }[] };
}

export interface Reversing {
  /** All that the sessions before it showed. */
  before: Tally;
  /** The keys that are reversed with it. */
  others: Record<string, { to: unknown; earlier: string }>;
}

export function isOn(variable: string | undefined): boolean {
  return /^(1|true|yes|on)$/i.test(variable ?? '');
}

export function differs(variable: string, wanted: unknown): boolean {
  return variable !== String(wanted);
}
