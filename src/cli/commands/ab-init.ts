import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Assessment } from '../../advice/assess.ts';
import { errorText, UsageError } from '../../base/usage-error.ts';
import { type Arm, resolveArm } from '../../experiment/arm.ts';
import {
  armsFromReport,
  nameArms,
  onTopOf,
  pickedByHand,
  predictFromHistory,
  type UnnamedArm,
} from '../../experiment/draft-arms.ts';
import { inField } from '../../experiment/experiment-file.ts';
import { type Drafted, draftFromCommits } from '../../experiment/from-commits.ts';
import { repositoryOf } from '../../experiment/git.ts';
import { OVERSHOOT } from '../../experiment/load-experiment.ts';
import { orUnknown, type Prediction } from '../../experiment/predict.ts';
import { sizeUp, taskCostIn } from '../../experiment/sizing.ts';
import { STARTER_TASK } from '../../experiment/starter.ts';
import { besideFile, policyFrom, refuseExisting, writeDraft } from '../../experiment/write-draft.ts';
import { type Draft, initPage } from '../../features/ab/init-page.ts';
import { EFFORTS } from '../../policies/effort.ts';
import { readUserSettings } from '../../policies/in-place.ts';
import { chosenModel, DEFAULT_MODEL, modelMeant } from '../../policies/models.ts';
import { choiceOf } from '../../policies/parse-policy.ts';
import { makePlan } from '../../setup/make-plan.ts';
import { planReport } from '../../setup/plan-report.ts';
import { userSettingsFile } from '../../setup/user-settings.ts';
import { quoteWord } from '../../shell/quote.ts';
import { assessHistory } from '../assess-history.ts';
import { onSite } from '../experiment-site.ts';
import type { ReplayFlags } from '../flags.ts';
import { printResult } from '../print.ts';

interface InitFlags extends ReplayFlags {
  out: string;
  runs: number;
  budget?: number;
  model?: string[];
  effort?: string[];
  fromCommits?: number;
  prompt?: string;
  check?: string;
  setup?: string;
  repo?: string;
  starter?: boolean;
}

const TIMEOUT_MINUTES = 20;
// A cap that ordinary runs reach would cut off the dearer arm.
const CAP_IN_RUNS = 4;

export async function run(paths: string[], flags: InitFlags): Promise<void> {
  const file = statSync(flags.out, { throwIfNoEntry: false })?.isDirectory()
    ? join(flags.out, 'experiment.json')
    : flags.out;
  refuseExisting(file, ...(flags.fromCommits ? [besideFile(file, 'hidden')] : []));
  const repo = await repoFor(flags);
  const plan = await makePlan(flags, []);
  const resolveAll = (unnamed: UnnamedArm[]): Promise<Arm[]> =>
    Promise.all(
      nameArms(unnamed)
        .slice(1)
        .map((entry) => resolveArm(entry, 'arm', plan.prices)),
    );
  let arms = await resolveAll(armsOf(flags)).catch((error) => {
    throw new UsageError(errorText(error).replace(/^arm\./, '--'));
  });
  let armsFrom: Draft['armsFrom'] = 'flags';

  // A history is a help, and only one that was asked for has to be there.
  const isAsked =
    paths.length > 0 || (flags.since ?? flags.until ?? flags.last ?? flags.project ?? flags.session) !== undefined;
  const reading = arms.length === 0 ? await planReport(flags) : plan;
  const assessment = await assessHistory(paths, flags, reading, { withCommands: false }).catch(
    (error): Assessment | undefined => {
      if (isAsked || !(error instanceof UsageError)) throw error;
      return undefined;
    },
  );
  if (arms.length === 0) {
    const advised = assessment ? await armsFromReport(assessment, repo === undefined) : [];
    const usual: UnnamedArm[] = flags.starter
      ? [{ policy: 'haiku-shunt' }, { model: 'sonnet' }]
      : [{ model: 'sonnet' }, { effort: 'low' }];
    [arms, armsFrom] =
      advised.length > 0 ? [await resolveAll(advised), 'report'] : [await resolveAll(usual), 'default'];
  }

  const { tasks, dropped, tasksFrom } = await tasksFor(flags, repo);
  const defaultModel = modelMeant(chosenModel(readUserSettings(userSettingsFile(), process.env)) ?? DEFAULT_MODEL);
  const picked = pickedByHand(arms, defaultModel, assessment);
  const controlModel = picked.model ?? defaultModel;
  const predicted: { name: string; prediction: Prediction }[] = [];
  for (const arm of arms) {
    const prediction = await orUnknown(async () => {
      // This asks first, where replaying a hook needs a yes.
      if (assessment && arm.parts.length > 0) await makePlan(flags, [choiceOf(arm.parts)]);
      return predictFromHistory(assessment, arm, controlModel);
    });
    predicted.push({ name: arm.name, prediction });
  }
  const sizing = sizeUp(
    tasks.length,
    flags.runs,
    predicted,
    assessment && repo ? taskCostIn(assessment.history) : undefined,
  );
  const usualCapUsd = Math.ceil(sizing.runCostUsd * CAP_IN_RUNS);
  const budgetUsd = flags.budget ?? Math.ceil(2 * sizing.likelyUsd + usualCapUsd * (1 + OVERSHOOT));
  const runBudgetUsd = Math.min(usualCapUsd, budgetUsd / 2);
  const entries = arms.map((arm) => ({
    ...onTopOf(picked, arm),
    policy: arm.entry.policy && policyFrom(file, arm.parts),
  }));
  const limits = { runs: flags.runs, budgetUsd, runBudgetUsd, timeoutMinutes: TIMEOUT_MINUTES };
  const folders = await writeDraft(file, repo, tasks, {
    ...limits,
    arms: [{ name: 'control', ...picked }, ...entries],
  });

  const armFlags = (['policy', 'model', 'effort'] as const).flatMap((key) =>
    (flags[key] ?? []).flatMap((value) => [`--${key}`, quoteWord(value)]),
  );
  const draft: Draft = {
    path: file,
    folders,
    tasksFrom,
    armsFrom,
    controlModel,
    tasks: tasks.map(({ name }) => name),
    dropped,
    runs: flags.runs,
    budgetUsd,
    ...sizing,
    windowArms: arms.filter(({ settings }) => settings.autoCompactWindow).map(({ name }) => name),
    step: `hookreplay ab run ${quoteWord(file)} --out ${quoteWord(besideFile(file, 'results'))}`,
    again: ['hookreplay ab init', ...armFlags].join(' '),
  };
  await printResult(draft, assessment?.history.warnings.list() ?? [], flags, initPage);
}

/** Undefined means the starter's: it was asked for, or there is neither a task nor a repository. */
async function repoFor({ starter, repo, fromCommits, prompt, check, budget }: InitFlags): Promise<string | undefined> {
  if (budget === 0) throw new UsageError('--budget takes more than 0.');
  const hasTask = (fromCommits ?? prompt) !== undefined;
  if (hasTask && !check?.trim())
    throw new UsageError("A task needs --check, the command that passes once the work is done: --check 'npm test'");
  if (starter) return undefined;
  if (hasTask || (repo ?? check) !== undefined) return inField('--repo', () => repositoryOf(repo ?? '.'));
  return repositoryOf('.').catch(() => undefined);
}

function armsOf({ policy = [], model = [], effort = [] }: InitFlags): UnnamedArm[] {
  const levels = [...new Set(effort)].map((level) => {
    const known = EFFORTS.find((each) => each === level);
    if (!known) throw new UsageError(`--effort takes ${EFFORTS.join(', ')}, and not "${level}".`);
    return { effort: known };
  });
  return [
    ...[...new Set(policy)].map((each) => ({ policy: each })),
    ...[...new Set(model)].map((each) => ({ model: each })),
    ...levels,
  ];
}

async function tasksFor(flags: InitFlags, repo: string | undefined): Promise<Drafted & Pick<Draft, 'tasksFrom'>> {
  const { fromCommits, prompt = '', check = '', setup } = flags;
  if (repo === undefined) return { tasks: [STARTER_TASK], dropped: [], tasksFrom: 'starter' };
  if (fromCommits === undefined)
    return {
      tasks: [{ name: 'task', prompt, setup, check, hidden: [] }],
      dropped: [],
      tasksFrom: prompt ? 'flags' : 'blank',
    };
  const drafted = await onSite({ repo, timeoutMinutes: TIMEOUT_MINUTES }, (site) =>
    inField('--from-commits', () =>
      draftFromCommits(site, fromCommits, { setup, check }, (commit) =>
        process.stderr.write(`Trying the commit ${commit}\n`),
      ),
    ),
  );
  const [first] = drafted.dropped;
  if (drafted.tasks.length > 0) return { ...drafted, tasksFrom: 'commits' };
  throw new UsageError(
    first
      ? `No commit makes a task, so nothing was written. Of the ${drafted.dropped.length} tried, the latest is ${first.commit}: ${first.why}.\n${first.output}\nA fresh copy has only what is committed. If the check needs more, give --setup.`
      : 'No recent commit changed both code and tests, so nothing was written. Give --prompt, or try --starter.',
  );
}
