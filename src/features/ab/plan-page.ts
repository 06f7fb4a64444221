import { allowanceUsd, slotsLeft } from '../../experiment/campaign.ts';
import type { Kit } from '../../experiment/launch.ts';
import type { Head, Run } from '../../experiment/ledger.ts';
import { compact, counted, usd } from '../../render/format.ts';
import { dim, GAP, labelled, line, type Page, strong, table, toned } from '../../render/page.ts';

/** What `ab run` is about to do. */
export interface RunPlan {
  /** Null while it may still go ahead. */
  status: 'dry-run' | 'not-confirmed' | null;
  spentUsd: number;
  budgetUsd: number;
  runBudgetUsd: number;
  /** The most that this command can still spend. */
  maxUsd: number;
  /** The same if no run is lost. */
  maxWithoutLossUsd: number;
  runs: number;
  runsLeft: number;
  tasks: Head['tasks'];
  arms: (Pick<Head['arms'][number], 'name' | 'model' | 'effort' | 'window' | 'levers'> & {
    policy: string | null;
    fast: boolean;
  })[];
  permissionMode: string;
  allowedTools: string[];
  keySource: string | null;
}

const LABEL_WIDTH = 9;

export function planOf(
  { experiment, present }: Kit,
  { tasks, arms, runs }: Head,
  made: Run[],
  spentUsd: number,
): RunPlan {
  const { budgetUsd, runBudgetUsd, permissionMode, allowedTools } = experiment;
  const [runUsd, runsLeft] = [allowanceUsd(experiment, made), slotsLeft(experiment, made).length];
  // A run that is lost is made again, so only the budget is a sure limit.
  const maxUsd = spentUsd + runUsd > budgetUsd + 1e-9 ? 0 : budgetUsd - spentUsd;
  return {
    status: null,
    spentUsd,
    budgetUsd,
    runBudgetUsd,
    maxUsd,
    maxWithoutLossUsd: Math.min(maxUsd, runsLeft * runUsd),
    runs,
    runsLeft,
    tasks,
    arms: arms.map(({ name, model, effort, window, levers }, at) => {
      const { entry, settings } = experiment.arms[at] ?? {};
      return { name, model, effort, window, levers, policy: entry?.policy ?? null, fast: settings?.fastMode === true };
    }),
    permissionMode,
    allowedTools,
    keySource: present.keySource,
  };
}

export function planPage(plan: RunPlan): Page {
  const { tasks, arms, runs, runsLeft, status, spentUsd, maxUsd } = plan;
  const all = runs * tasks.length * arms.length;
  const row = (label: string, text: Parameters<typeof labelled>[1]): Page[number] => labelled(label, text, LABEL_WIDTH);
  const same = arms.slice(1).filter(({ levers }) => levers.length === 0);
  const withoutLoss =
    plan.maxWithoutLossUsd < maxUsd ? `, or ${usd(plan.maxWithoutLossUsd)} if no run has to be redone` : '';
  const also = plan.allowedTools.length > 0 ? `, and ${plan.allowedTools.join(', ')}` : '';
  return [
    {
      kind: 'title',
      text: 'hookreplay ab run',
      detail: `${counted(tasks.length, 'task')} × ${arms.length} arms × ${counted(runs, 'run')} = ${counted(all, 'run')}`,
    },
    GAP,
    table(
      [
        { title: 'Arm', cut: 'end' },
        { title: 'Model' },
        { title: 'Effort' },
        { title: 'Window' },
        { title: 'Changes', wrap: true },
      ],
      arms.map(({ name, model, effort, window, policy, levers, fast }) => ({
        cells: [
          name,
          fast ? `${model}, fast` : model,
          effort ?? dim('default'),
          window === null ? dim('default') : compact(window),
          policy ?? levers.join(', '),
        ],
      })),
    ),
    GAP,
    row('Tasks', [
      tasks.map(({ name, commit }) => `${name} (at ${commit.slice(0, 7)})`).join(', '),
      '. Only what is committed is copied.',
    ]),
    row('Proved', 'Each arm loads what it should, and each check fails before the work.'),
    row(
      'Allowed',
      plan.permissionMode === 'bypassPermissions'
        ? toned('bad', 'Anything: the file bypasses permissions, and a copy is no sandbox.')
        : `${plan.permissionMode === 'acceptEdits' ? 'Edits in the copy' : `Mode ${plan.permissionMode}`}, reading commands, the check${also}`,
    ),
    row(
      'Paid by',
      plan.keySource === null
        ? 'Your login. On a plan, the dollars are list prices.'
        : `The API key from ${plan.keySource}`,
    ),
    spentUsd > 0 && row('Resuming', `${counted(runsLeft, 'run')} left, and ${usd(spentUsd)} spent`),
    row('At most', [
      strong(usd(maxUsd)),
      `${spentUsd > 0 ? ' more' : ''}${withoutLoss}. A run is stopped once it has passed ${usd(plan.runBudgetUsd)}.`,
    ]),
    GAP,
    ...same.map(({ name }) => line(toned('warn', `${name} is the same as the control, so it can get no verdict.`))),
    status === 'dry-run' && line('Nothing was spent.'),
    status === 'not-confirmed' && line('Nothing was spent. To run it without being asked, pass --yes.'),
  ];
}
