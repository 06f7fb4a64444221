// A campaign while it runs: a page for a terminal, and a line a run for a pipe.
import type { Progress } from '../../experiment/campaign.ts';
import { hasPassed, isJudged, type Ledger, type Run } from '../../experiment/ledger.ts';
import type { Experiment } from '../../experiment/load-experiment.ts';
import { count, duration, usd } from '../../render/format.ts';
import { dim, GAP, line, type Page, type Span, strong, table, toned } from '../../render/page.ts';
import { mean } from '../../stats/describe.ts';

export interface Scene extends Progress {
  experiment: Experiment;
  ledger: Ledger;
  stopping: boolean;
  /** Of this process. */
  elapsedMs: number;
  finishedHere: number;
}

// More runs than this are counted, and not drawn one by one.
const MAX_MARKS = 10;

export function runLine(run: Run, { experiment, ledger }: Pick<Scene, 'experiment' | 'ledger'>): string {
  const { runs, tasks, arms, budgetUsd } = experiment;
  const { ending = '', costUsd = 0, seconds = null } = run.ended ?? {};
  let outcome = `lost (${ending === 'completed' ? 'its copy is gone' : ending}), to be redone`;
  if (isJudged(run)) outcome = hasPassed(run) ? 'passed' : `failed (${ending === 'completed' ? 'check' : ending})`;
  return [
    `${ledger.runs.filter(isJudged).length}/${runs * tasks.length * arms.length}`,
    run.task,
    run.arm,
    outcome,
    usd(costUsd),
    ...(seconds === null ? [] : [duration(seconds)]),
    `spent ${usd(ledger.spentUsd)} of ${usd(budgetUsd)}`,
  ].join('  ');
}

export function pauseLine(untilMs: number): string {
  return `Paused for ${duration(Math.max(1, (untilMs - Date.now()) / 1000))} after a lost run.`;
}

/** `rows` is the terminal's height: a frame that is taller cannot be drawn over. */
export function progressPage(scene: Scene, rows: number): Page {
  const { experiment, ledger, running, pausedUntilMs } = scene;
  const { tasks, arms, runs, budgetUsd } = experiment;
  const judged = ledger.runs.filter(isJudged);
  const cell = (task: string, arm: string): Span[] => {
    const own = judged.filter((run) => run.task === task && run.arm === arm);
    const busy = running.filter((slot) => slot.task.name === task && slot.arm.name === arm).length;
    if (runs > MAX_MARKS)
      return [toned(undefined, `${own.filter(hasPassed).length} of ${own.length} `), toned('accent', busy ? '▸' : '')];
    return [
      ...own.map((run) => (hasPassed(run) ? toned('good', '✓') : toned('bad', '×'))),
      toned('accent', '▸'.repeat(busy)),
      dim('·'.repeat(Math.max(0, runs - own.length - busy))),
    ];
  };
  const room = Math.max(1, rows - 10);
  const busyAt = running[0] ? tasks.indexOf(running[0].task) : 0;
  const from = Math.max(0, Math.min(busyAt, tasks.length - room));
  const byArm = arms.map(({ name }) => judged.filter(({ arm }) => arm === name));
  return [
    table(
      [{ title: 'Task', cut: 'end' }, ...arms.map(({ name }) => ({ title: name, cut: 'end' as const }))],
      [
        ...tasks
          .slice(from, from + room)
          .map((task) => ({ cells: [task.name, ...arms.map((arm) => cell(task.name, arm.name))] })),
        { cells: [dim('Passed'), ...byArm.map((own) => `${own.filter(hasPassed).length} of ${own.length}`)] },
        {
          cells: [
            dim('A run'),
            ...byArm.map((own) => (own.length > 0 ? usd(mean(own.map(({ ended }) => ended.costUsd))) : '')),
          ],
        },
      ],
    ),
    GAP,
    line([
      strong(`${count(judged.length)} of ${count(runs * tasks.length * arms.length)} runs`),
      ` · spent ${usd(ledger.spentUsd)} of ${usd(budgetUsd)} · ${timeLeft(scene)}`,
    ]),
    pausedUntilMs > Date.now() && line(toned('warn', pauseLine(pausedUntilMs))),
    line(dim(scene.stopping ? 'Stopping…' : 'Ctrl-C stops. The same command resumes.')),
  ];
}

function timeLeft({ elapsedMs, finishedHere, waiting, running }: Scene): string {
  if (finishedHere === 0) return 'time left: known after a run';
  const underWay = running.length / 2;
  return `about ${duration(Math.max(1, (elapsedMs / 1000 / (finishedHere + underWay)) * (waiting + underWay)))} left`;
}
