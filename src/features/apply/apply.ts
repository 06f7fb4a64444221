import { randomUUID } from 'node:crypto';
import type { Before } from '../../applied/before.ts';
import { type Change, withChanges } from '../../applied/changes.ts';
import { type Application, type AppliedRecord, digestOf, isSameFile } from '../../applied/record.ts';
import { checkUnchanged, replaceFile, type Snapshot } from '../../applied/settings-file.ts';
import { exportPlugin } from '../../plugin/export-plugin.ts';
import type { Proposal } from './propose.ts';

/** All that was shown, and agreed to. */
export interface Agreed {
  proposal: Proposal;
  file: Snapshot;
  named: boolean;
  project: string | null;
  changes: Change[];
  before: Before | null;
  pluginFolder: string;
  scriptsFolder: string;
  /** The reader's model, as it was priced. */
  worker: string;
}

export interface Applied {
  backup: string | null;
  /** How to install the plugin. */
  steps: string[];
}

/**
 * The backup comes first, then the record, then the settings, and each is whole or absent.
 * So wherever the process is killed, the settings are as they were or `undo` knows the way back.
 */
export function apply(record: AppliedRecord, agreed: Agreed): Promise<Applied> {
  const { proposal, file, named, project, changes, before, pluginFolder: folder, scriptsFolder, worker } = agreed;
  return record.locked(() => {
    checkUnchanged(file);
    const earlier = withoutUnfinished(record.read(), file);
    const { plugin } = proposal;
    const steps = plugin
      ? exportPlugin({ folder, policy: plugin.policy, parts: plugin.parts, scriptsFolder, worker })
      : [];
    const exported = earlier.findLast((each) => each.plugin)?.plugin;
    const isNew = plugin && (exported?.policy !== plugin.policy || exported.folder !== folder);
    if (changes.length === 0 && !isNew) return { backup: null, steps };

    const text = changes.length > 0 ? withChanges(file, changes) : file.text;
    const application: Application = {
      id: randomUUID(),
      appliedAt: new Date().toISOString(),
      policy: proposal.policy,
      file: { path: file.path, named, project, sha256Before: digestOf(file.text), sha256After: digestOf(text) },
      changes,
      plugin: isNew ? { policy: plugin.policy, folder, savingShare: plugin.savingShare } : null,
      compactionCosts: proposal.compactionCosts,
      before,
    };
    const original = changes.length > 0 ? file.text : null;
    if (original !== null) record.backUp(application.id, original);
    record.write([...earlier, application]);
    try {
      if (changes.length > 0) replaceFile(file, text);
    } catch (error) {
      record.write(earlier);
      record.dropBackup(application.id);
      throw error;
    }
    return { backup: original === null ? null : record.backupPath(application.id), steps };
  });
}

/** A file that is as its last apply found it was never written, or has been put back. */
function withoutUnfinished(all: Application[], file: Snapshot): Application[] {
  const last = all.findLast((each) => isSameFile(each.file.path, file.path));
  const unfinished = last && last.changes.length > 0 && last.file.sha256Before === digestOf(file.text);
  return unfinished ? all.filter((each) => each !== last) : all;
}
