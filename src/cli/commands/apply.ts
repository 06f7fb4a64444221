import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Assessment } from '../../advice/assess.ts';
import { recommend } from '../../advice/recommend.ts';
import { figuresBefore } from '../../applied/before.ts';
import { changesFor, deniedTools, diffOf } from '../../applied/changes.ts';
import { checkWritable, isLink, type Snapshot, settingsIn, takeSnapshot } from '../../applied/settings-file.ts';
import { dayOf } from '../../base/days.ts';
import { dataFolder } from '../../base/own-folders.ts';
import { EXIT_USAGE, UsageError } from '../../base/usage-error.ts';
import type { Warning } from '../../base/warnings.ts';
import { apply } from '../../features/apply/apply.ts';
import {
  applyPage,
  diffText,
  overrideText,
  type Shown,
  type ShownApply,
  type ShownUndo,
  undoPage,
} from '../../features/apply/apply-page.ts';
import { findOverrides, managedFolderOn } from '../../features/apply/overrides.ts';
import { checkApplicable, propose } from '../../features/apply/propose.ts';
import { planUndo, pluginSteps, undo } from '../../features/apply/undo.ts';
import { type PolicyChoice, parsePolicy } from '../../policies/parse-policy.ts';
import { DEFAULT_POLICIES } from '../../policies/registry.ts';
import { selectsAll } from '../../record/selection.ts';
import { counted } from '../../render/format.ts';
import type { Page } from '../../render/page.ts';
import { printable } from '../../render/printable.ts';
import { currentProject, hasClaudeFolder, userFolders } from '../../user-hooks/project-files.ts';
import { appliedRecord, scopeOf, userSettingsFile } from '../applied.ts';
import { assessHistory } from '../assess-history.ts';
import { confirm } from '../confirm.ts';
import type { ReplayFlags } from '../flags.ts';
import { chooseOnePolicy, choosePolicies, makePlan } from '../make-plan.ts';
import { packagePath } from '../package-path.ts';
import { printResult } from '../print.ts';

interface ApplyFlags extends ReplayFlags {
  settings?: string;
  out?: string;
  dryRun?: boolean;
  undo?: boolean;
}

/** What came of it. `lines` are for the terminal. */
interface Outcome {
  status: 'applied' | 'undone' | 'nothing-to-do' | 'dry-run' | 'not-confirmed';
  backup?: string | null;
  steps?: string[];
  lines: string[];
}

export async function run(paths: string[], flags: ApplyFlags): Promise<void> {
  if (!flags.undo) return runApply(paths, flags);
  if (paths.length > 0) throw new UsageError('--undo reads no transcripts. Name a settings file with --settings.');
  return runUndo(flags);
}

async function runApply(paths: string[], flags: ApplyFlags): Promise<void> {
  const [record, scope] = [appliedRecord(), scopeOf(flags)];
  const given = flags.policy && chooseOnePolicy(flags, 'apply');
  if (given) checkApplicable(given);
  // Both fail before a long history is read.
  settingsIn(takeSnapshot(scope.path));
  record.read();

  const assessment = await assess(paths, flags, given);
  const advice = given || !assessment ? undefined : (await recommend(assessment, false)).recommendation;
  const choice = given ?? (advice?.policy ? parsePolicy(advice.policy) : undefined);
  const proposal = choice && (await propose(choice, assessment));
  const file = takeSnapshot(scope.path);
  const settings = proposal?.settings ?? {};
  const changes = changesFor(file, settings);
  const pluginFolder = resolve(flags.out ?? join(dataFolder(), 'plugin'));
  const own = flags.demo ? undefined : assessment;
  const projects = own?.history.sessions.flatMap(({ head }) => head.sessions.map(({ project }) => project)) ?? [];
  const shown: ShownApply = {
    action: 'apply',
    policy: proposal?.policy ?? null,
    ...placeOf(file),
    file: changes.length === 0 ? 'untouched' : file.text === null ? 'created' : 'edited',
    diff: diffOf(changes, 'apply'),
    plugin: proposal?.plugin ? { policy: proposal.plugin.policy, folder: pluginFolder } : null,
    demo: flags.demo === true,
    why: advice?.why ?? null,
    settings,
    forecast: proposal?.forecast ?? null,
    overrides: findOverrides(file.path, settings, {
      env: process.env,
      userFile: userSettingsFile(),
      projects: [...new Set([currentProject(), ...projects])].filter(hasClaudeFolder),
      managedFolder: managedFolderOn(process.platform),
    }),
    olderClient: !flags.demo && proposal?.olderClient === true,
    byHand: proposal?.byHand ?? (advice && advice.updateSavingUsd > 0 ? [advice.step] : []),
  };

  await present(shown, assessment?.history.warnings.list() ?? [], flags, applyPage, async () => {
    if (!proposal || (changes.length === 0 && !proposal.plugin))
      return { status: 'nothing-to-do', lines: ['Nothing was changed.'] };
    const refusal = await askFirst(shown, shown.overrides.map(overrideText), file, flags);
    if (refusal) return refusal;
    const { backup, steps } = await apply(record, {
      proposal,
      file,
      named: scope.named,
      project: projectOf(file.path),
      changes,
      before: own ? figuresBefore(own, deniedTools(changes)) : null,
      pluginFolder,
      scriptsFolder: packagePath('dist/plugin'),
    });
    const lines = [
      ...(changes.length > 0 ? ['Applied. It holds for the Claude Code sessions that you start from now on.'] : []),
      ...(backup ? ['The file as it was:', `  ${backup}`] : []),
      ...(steps.length > 0 && changes.length > 0 ? [''] : []),
      ...steps,
      '',
      'After a few sessions, see if it worked:  hookreplay verify',
      'Take it back:                            hookreplay apply --undo',
    ];
    return { status: 'applied', backup, steps: steps.filter(Boolean), lines };
  });
}

/** A policy that the user names can be applied on a machine that has no history yet. */
async function assess(
  paths: string[],
  flags: ApplyFlags,
  given: PolicyChoice | undefined,
): Promise<Assessment | undefined> {
  const plan = await makePlan(flags, given ? [given] : choosePolicies(flags, DEFAULT_POLICIES));
  try {
    return await assessHistory(paths, flags, plan);
  } catch (error) {
    if (error instanceof UsageError && given && paths.length === 0 && selectsAll(plan.selection)) return undefined;
    throw error;
  }
}

/** The repository whose own settings file this is. */
function projectOf(path: string): string | null {
  const folder = dirname(dirname(path));
  const isRepository = basename(dirname(path)) === '.claude' && existsSync(join(folder, '.git'));
  return isRepository && !userFolders().includes(dirname(path)) ? folder : null;
}

async function runUndo(flags: ApplyFlags): Promise<void> {
  const [record, scope] = [appliedRecord(), scopeOf(flags)];
  const undoing = planUndo(record, scope);
  const { application, changes = [], kept = [], remaining = [] } = undoing ?? {};
  const shown: ShownUndo = {
    action: 'undo',
    policy: application?.policy ?? null,
    ...(undoing ? placeOf(undoing.file) : { path: scope.path, linkedTo: null }),
    file: changes.length === 0 ? 'untouched' : undoing?.text === null ? 'removed' : 'edited',
    diff: diffOf(changes, 'undo'),
    plugin: application?.plugin ? { policy: application.plugin.policy, folder: application.plugin.folder } : null,
    appliedOn: application ? dayOf(Date.parse(application.appliedAt)) : null,
    kept,
    remaining: remaining.length,
  };
  await present(shown, [], flags, undoPage, async () => {
    if (!undoing)
      return { status: 'nothing-to-do', lines: ['Nothing to undo: no change by apply is on record for', scope.path] };
    const refusal = await askFirst(shown, [], undoing.file, flags);
    if (refusal) return refusal;
    await undo(record, undoing);
    const steps = pluginSteps(undoing);
    const earlier = `${counted(remaining.length, 'earlier apply', 'earlier applies')} left. Each --undo takes back the latest.`;
    return { status: 'undone', steps, lines: ['Undone.', ...steps, ...(remaining.length > 0 ? [earlier] : [])] };
  });
}

function placeOf({ path, target }: Snapshot): Pick<Shown, 'path' | 'linkedTo'> {
  return { path, linkedTo: isLink(path) ? target : null };
}

/** A page comes before the deed and is followed by its outcome. JSON holds both. */
async function present<Model extends Shown>(
  shown: Model,
  warnings: Warning[],
  flags: ApplyFlags,
  pageOf: (model: Model) => Page,
  act: () => Promise<Outcome>,
): Promise<void> {
  if (!flags.json) {
    await printResult(shown, warnings, flags, pageOf);
    process.stdout.write('\n');
  }
  const { status, backup = null, steps = [], lines } = await act();
  if (flags.json) await printResult({ status, ...shown, backup, steps }, warnings, flags, pageOf);
  else writeLines(process.stdout, lines);
}

/** These hold commands to copy, so they are never wrapped. */
function writeLines(stream: NodeJS.WriteStream, lines: string[]): void {
  stream.write(lines.map((text) => `${text && ` ${printable(text)}`}\n`).join(''));
}

/** Undefined means: go ahead. */
async function askFirst(
  { action, path, diff, plugin }: Shown,
  cautions: string[],
  file: Snapshot,
  { dryRun, yes, json }: ApplyFlags,
): Promise<Outcome | undefined> {
  if (dryRun) return { status: 'dry-run', lines: ['Nothing was changed: this is a dry run.'] };
  if (diff.length > 0) checkWritable(file);
  if (yes) return undefined;
  if (!process.stdin.isTTY) {
    process.stderr.write('hookreplay: there is no terminal to ask at. To go ahead without being asked, pass --yes.\n');
    process.exitCode = EXIT_USAGE;
  } else {
    // Whoever is asked must see the change, also when the output goes elsewhere.
    if (json || !process.stdout.isTTY)
      writeLines(process.stderr, [
        path,
        ...diff.map(diffText),
        ...(plugin ? [`Plugin: ${plugin.folder}`] : []),
        ...cautions,
      ]);
    if (await confirm(action === 'apply' ? ' Make this change?' : ' Take it back?')) return undefined;
  }
  return { status: 'not-confirmed', lines: ['Nothing was changed.'] };
}
