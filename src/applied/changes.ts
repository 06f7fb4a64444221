import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { asFields, asList, type Fields, valueAt } from '../base/fields.ts';
import type { ClientSettings } from '../policy-contract/install.ts';
import { isRepeated, withoutValue, withValue } from './json-text.ts';
import { type Snapshot, settingsIn, unusable } from './settings-file.ts';

const place = {
  key: z.array(z.string()).min(1),
  /** How many of the key's names the file had already. The objects and lists below that were made for it. */
  existingDepth: z.int().nonnegative(),
};

/** One key given a value, or one list given entries. With no `from`, the key was not there. */
export const changeSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('set'), ...place, from: z.unknown().optional(), to: z.unknown() }),
  z.object({ kind: z.literal('add'), ...place, entries: z.array(z.string()) }),
]);
export type Change = z.infer<typeof changeSchema>;

/** One line of a difference: a value, or a list's entry, that comes or goes. */
export interface DiffLine {
  sign: '+' | '-';
  setting: string;
  value: unknown;
}

export function nameOf({ key }: Pick<Change, 'key'>): string {
  return key.join('.');
}

/** Each single value and list of some settings, with the names that lead to it. */
export function leavesOf(settings: ClientSettings, above: string[] = []): { key: string[]; value: unknown }[] {
  return Object.entries(settings).flatMap(([name, value]) =>
    asFields(value) ? leavesOf(value as ClientSettings, [...above, name]) : { key: [...above, name], value },
  );
}

/** What the file lacks of the wanted settings. */
export function changesFor(file: Snapshot, wanted: ClientSettings): Change[] {
  const settings = settingsIn(file);
  return leavesOf(wanted).flatMap(({ key, value }): Change[] => {
    const along = key.map((_, at) => valueAt(settings, key.slice(0, at + 1)));
    const existingDepth = along.filter((each) => each !== undefined).length;
    const from = along.at(-1);
    const blocked = along.slice(0, -1).findIndex((each) => each !== undefined && !asFields(each));
    if (blocked >= 0) throw unusable(file.path, `"${nameOf({ key: key.slice(0, blocked + 1) })}" is not an object`);
    checkSingle(file, key);
    if (!Array.isArray(value))
      return from === value
        ? []
        : [{ kind: 'set', key, existingDepth, ...(from !== undefined && { from }), to: value }];
    if (from !== undefined && !Array.isArray(from)) throw unusable(file.path, `"${nameOf({ key })}" is not a list`);
    const entries = [...new Set(value)].filter((entry) => !asList(from).includes(entry));
    return entries.length > 0 ? [{ kind: 'add', key, existingDepth, entries }] : [];
  });
}

function checkSingle({ path, text }: Snapshot, key: string[]): void {
  if (isRepeated(text ?? '', key)) throw unusable(path, `"${nameOf({ key })}" or its parent is in it twice`);
}

export function withChanges({ path, text: given }: Snapshot, changes: Change[]): string {
  let text = given?.trim() ? given : '{}\n';
  for (const change of changes) {
    if (change.kind === 'set') text = withValue(text, change.key, change.to);
    else
      for (const entry of change.entries) {
        const { length } = asList(valueAt(settingsIn({ path, text }), change.key));
        text = withValue(text, [...change.key, length], entry);
      }
  }
  return text;
}

/** The part of a change that the settings still hold. */
export function stillHeld(settings: Fields, change: Change): Change | undefined {
  const now = valueAt(settings, change.key);
  if (change.kind === 'set') return isDeepStrictEqual(now, change.to) ? change : undefined;
  const entries = change.entries.filter((entry) => asList(now).includes(entry));
  return entries.length > 0 ? { ...change, entries } : undefined;
}

/** Takes back changes that the file holds, and whatever was made for them and is now empty. */
export function withoutChanges(file: Snapshot, changes: Change[]): string {
  let text = file.text ?? '';
  const now = (key: string[]): unknown => valueAt(settingsIn({ path: file.path, text }), key);
  for (const change of changes.toReversed()) {
    const { key } = change;
    checkSingle(file, key);
    if (change.kind === 'add')
      for (const entry of change.entries) text = withoutValue(text, [...key, asList(now(key)).lastIndexOf(entry)]);
    else text = change.from === undefined ? withoutValue(text, key) : withValue(text, key, change.from);
    for (let depth = key.length; depth > change.existingDepth; depth--) {
      const made = key.slice(0, depth);
      if ([[], {}].some((empty) => isDeepStrictEqual(now(made), empty))) text = withoutValue(text, made);
    }
  }
  return text;
}

export function diffOf(changes: Change[], direction: 'apply' | 'undo'): DiffLine[] {
  return changes.flatMap((change) => {
    const setting = nameOf(change) + (change.kind === 'add' ? '[]' : '');
    const old = change.kind === 'set' && change.from !== undefined ? [change.from] : [];
    const fresh = change.kind === 'set' ? [change.to] : change.entries;
    const [going, coming] = direction === 'apply' ? [old, fresh] : [fresh, old];
    return [
      ...going.map((value): DiffLine => ({ sign: '-', setting, value })),
      ...coming.map((value): DiffLine => ({ sign: '+', setting, value })),
    ];
  });
}
