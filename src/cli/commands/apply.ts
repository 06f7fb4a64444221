import { join, resolve } from 'node:path';
import type { Assessment } from '../../advice/assess.ts';
import { recommend } from '../../advice/recommend.ts';
import { figuresBefore } from '../../applied/before.ts';
import { changesFor, diffOf } from '../../applied/changes.ts';
import { checkObeyed, checkWritable, isLink, type Snapshot, takeSnapshot } from '../../applied/settings-file.ts';
import { watchChange } from '../../applied/watch-change.ts';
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
import { findOverrides } from '../../features/apply/overrides.ts';
import { checkApplicable, propose } from '../../features/apply/propose.ts';
import { managedFolderOn } from '../../features/apply/ranked-files.ts';
import { planUndo, pluginSteps, undo } from '../../features/apply/undo.ts';
import { UPDATE_STEP } from '../../policies/client-update.ts';
import { readUserSettings } from '../../policies/in-place.ts';
import { parsePolicy } from '../../policies/parse-policy.ts';
import { Prices } from '../../pricing/prices.ts';
import type { Plan } from '../../record/plan.ts';
import { selectsAll } from '../../record/selection.ts';
import { counted } from '../../render/format.ts';
import type { Page } from '../../render/page.ts';
import { printable } from '../../render/printable.ts';
import { confirm } from '../../setup/confirm.ts';
import { chooseOnePolicy } from '../../setup/make-plan.ts';
import { packagePath } from '../../setup/package-path.ts';
import { planReport } from '../../setup/plan-report.ts';
import { projectOfSettings, userSettingsFile } from '../../setup/user-settings.ts';
import { currentProject } from '../../user-hooks/project-files.ts';
import { appliedRecord, scopeOf } from '../applied.ts';
import { assessHistory } from '../assess-history.ts';
import type { ReplayFlags } from '../flags.ts';
import { printResult } from '../print.ts';

interface ApplyFlags extends ReplayFlags {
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
  /** What was asked for could not be done. */
  failed?: boolean;
}

const EXIT_UNSHOWN = 3;
const RESTART = 'Restart any open Claude Code: it keeps the old values, even after /clear.';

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
  checkObeyed(takeSnapshot(scope.path));
  record.read();

  const plan = await planReport(flags, given && [given]);
  const assessment = await assess(paths, { ...flags, settings: scope.path }, plan);
  const [user, prices] = [readUserSettings(scope.path, process.env), new Prices(plan.prices)];
  const advice = given || !assessment ? undefined : (await recommend(assessment, false)).recommendation;
  const choice = given ?? (advice?.policy ? parsePolicy(advice.policy) : undefined);
  const proposal = choice && (await propose(choice, assessment, user, prices));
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
    inPlace: proposal?.inPlace === true,
    forecast: proposal?.forecast ?? null,
    overrides: findOverrides(file.path, settings, {
      env: process.env,
      userFile: userSettingsFile(),
      projects: [process.cwd(), currentProject(), ...projects],
      managedFolder: managedFolderOn(process.platform),
    }),
    olderClient: !flags.demo && proposal?.olderClient === true,
    byHand: proposal?.byHand ?? (advice && advice.updateSavingUsd > 0 ? [UPDATE_STEP] : []),
  };

  await present(shown, assessment?.history.warnings.list() ?? [], flags, applyPage, async () => {
    if (!proposal || (changes.length === 0 && !proposal.plugin))
      return { status: 'nothing-to-do', lines: ['Nothing was changed.'] };
    if (flags.demo && !scope.named && !flags.dryRun) return refuseDemo(flags);
    const refusal = await askFirst(shown, shown.overrides.map(overrideText), file, flags);
    if (refusal) return refusal;
    const project = projectOfSettings(file.path);
    const watched = changes.flatMap((change) => watchChange(change, changes, user, prices) ?? []);
    const { backup, steps } = await apply(record, {
      proposal,
      file,
      named: scope.named,
      project,
      changes,
      before: own ? await figuresBefore(own, project, watched) : null,
      pluginFolder,
      worker: plan.assumptions.worker,
      scriptsFolder: packagePath('dist/plugin'),
    });
    const lines = [
      ...(changes.length > 0 ? ['Applied.', RESTART] : []),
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

function refuseDemo({ yes }: ApplyFlags): Outcome {
  const lines = [
    'Nothing was changed: the sample says nothing about your own work.',
    'To try it on another file, name one with --settings.',
  ];
  return { status: 'not-confirmed', lines, failed: yes };
}

/** A policy that the user names can be applied on a machine that has no history yet. */
async function assess(paths: string[], flags: ApplyFlags, plan: Plan): Promise<Assessment | undefined> {
  try {
    return await assessHistory(paths, flags, plan, { withCommands: false });
  } catch (error) {
    if (error instanceof UsageError && flags.policy && paths.length === 0 && selectsAll(plan.selection))
      return undefined;
    throw error;
  }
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
    return {
      status: 'undone',
      steps,
      lines: [
        'Undone.',
        ...(changes.length > 0 ? [RESTART] : []),
        ...steps,
        ...(remaining.length > 0 ? [earlier] : []),
      ],
    };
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
    // A closed output ends the process with this code. Nothing has been changed by then, since the write is waited for.
    if (!flags.dryRun) process.exitCode = EXIT_UNSHOWN;
    await printResult(shown, warnings, flags, pageOf);
    if (await new Promise((done) => process.stdout.write('\n', done))) return;
  }
  const { status, backup = null, steps = [], lines, failed } = await act();
  process.exitCode = failed ? EXIT_USAGE : 0;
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
  return { status: 'not-confirmed', lines: ['Nothing was changed.'], failed: !process.stdin.isTTY };
}
