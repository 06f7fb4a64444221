import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type Change, nameOf, stillHeld, withoutChanges } from '../../applied/changes.ts';
import { type Application, type AppliedRecord, digestOf, inScope, type Scope } from '../../applied/record.ts';
import { isLink, replaceFile, type Snapshot, settingsIn, takeSnapshot } from '../../applied/settings-file.ts';
import { valueAt } from '../../base/fields.ts';
import { UsageError } from '../../base/usage-error.ts';
import { PLUGIN_NAME } from '../../plugin/plugin-files.ts';
import { quoteWord } from '../../shell/quote.ts';

/** How the latest apply is taken back. */
export interface Undoing {
  application: Application;
  file: Snapshot;
  /** The changes that the file still holds. */
  changes: Change[];
  /** The keys that the user has changed since. */
  kept: string[];
  /** What the file becomes. Null removes it. */
  text: string | null;
  /** Earlier applies, oldest first. */
  remaining: Application[];
}

export function planUndo(record: AppliedRecord, scope: Scope): Undoing | undefined {
  const remaining = inScope(record.read(), scope);
  const application = remaining.pop();
  if (!application) return undefined;
  const file = takeSnapshot(application.file.path);
  const settings = application.changes.length > 0 ? settingsOrBackup(file, record, application) : {};
  const changes = application.changes.flatMap((change) => stillHeld(settings, change) ?? []);
  const kept = application.changes.filter((change) => {
    const now = valueAt(settings, change.key);
    return change.kind === 'set' && ![change.from, change.to].some((value) => isDeepStrictEqual(now, value));
  });

  let text = digestOf(file.text) === application.file.sha256After ? record.original(application) : undefined;
  // A file that apply made may have become a link since, and that is the user's.
  if (text === undefined || (text === null && isLink(file.path))) text = withoutChanges(file, changes);
  return { application, file, changes, kept: kept.map(nameOf), text: changes.length > 0 ? text : file.text, remaining };
}

function settingsOrBackup(
  file: Snapshot,
  record: AppliedRecord,
  application: Application,
): ReturnType<typeof settingsIn> {
  try {
    return settingsIn(file);
  } catch (error) {
    if (!(error instanceof UsageError) || !record.original(application)) throw error;
    throw new UsageError(`${error.message}\nA copy from before the change is ${record.backupPath(application.id)}`);
  }
}

/** The settings come first. If the process is killed after them, the next undo finds only the record to clear. */
export function undo(record: AppliedRecord, { application, file, text }: Undoing): Promise<void> {
  return record.locked(() => {
    const all = record.read();
    if (!all.some(({ id }) => id === application.id)) throw new UsageError('Another hookreplay has just undone this.');
    if (text !== file.text) replaceFile(file, text);
    removeDrafts(dirname(file.target), application);
    record.write(all.filter(({ id }) => id !== application.id));
    if (digestOf(text) === application.file.sha256Before) record.dropBackup(application.id);
  });
}

/** A killed write leaves its draft beside the file: a copy of the settings, with any keys in them. */
function removeDrafts(folder: string, { file }: Application): void {
  const drafts = (existsSync(folder) ? readdirSync(folder) : []).filter((name) => /^\.hookreplay-.*\.tmp$/.test(name));
  for (const path of drafts.map((name) => join(folder, name)))
    if ([file.sha256Before, file.sha256After].includes(digestOf(readFileSync(path, 'utf8')))) rmSync(path);
}

/** The user installed the plugin, so the user removes it. */
export function pluginSteps({ application, remaining }: Undoing): string[] {
  if (!application.plugin) return [];
  const earlier = remaining.findLast(({ plugin }) => plugin)?.plugin;
  return [
    'If you installed the plugin, remove it:',
    `  claude plugin uninstall ${PLUGIN_NAME}@${PLUGIN_NAME}`,
    `  claude plugin marketplace remove ${PLUGIN_NAME}`,
    ...(earlier
      ? [
          'To go back to the plugin before it:',
          `  hookreplay plugin --policy ${quoteWord(earlier.policy)} --out ${quoteWord(earlier.folder)}`,
        ]
      : []),
  ];
}
