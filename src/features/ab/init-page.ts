import type { Drafted } from '../../experiment/from-commits.ts';
import { type ArmSize, type Sizing, TASK_REQUESTS } from '../../experiment/sizing.ts';
import { count, counted, money, percent, signedPercent, usd } from '../../render/format.ts';
import { dim, GAP, labelled, line, type Page, right, strong, type Text, table, toned } from '../../render/page.ts';
import { commandLine } from './command-line.ts';

export interface Draft extends Sizing {
  path: string;
  /** What was made beside the file. */
  folders: string[];
  tasksFrom: 'commits' | 'starter' | 'flags' | 'blank';
  armsFrom: 'flags' | 'report' | 'default';
  controlModel: string;
  tasks: string[];
  dropped: Drafted['dropped'];
  runs: number;
  budgetUsd: number;
  /** Arms that act only in a long context. */
  windowArms: string[];
  step: string;
  /** The same command, for drafting tasks in place of a blank one. */
  again: string;
}

const LABEL_WIDTH = 10;
const ARMS_FROM = { flags: 'Those that you named', report: 'From the report', default: 'The usual first tries' };

export function initPage(draft: Draft): Page {
  const { tasks, arms, runs, smallestChange, tasksFrom } = draft;
  const row = (label: string, text: Text): Page[number] => labelled(label, text, LABEL_WIDTH);
  const basis =
    draft.runCostFrom === 'history'
      ? `as the first ${TASK_REQUESTS} requests of your sessions cost`
      : 'which is an assumption';
  return [
    {
      kind: 'title',
      text: 'hookreplay ab init',
      detail: `${counted(tasks.length, 'task')} × ${arms.length + 1} arms × ${counted(runs, 'run')}`,
    },
    GAP,
    row('Wrote', [draft.path, ...draft.folders.map((folder) => `${folder}/`)].join(', ')),
    row('Tasks', tasksText(draft)),
    row('Arms', `${ARMS_FROM[draft.armsFrom]}, each against a control on ${draft.controlModel}`),
    row('Likely', [
      strong(`About ${money(draft.likelyUsd)}`),
      `, at ${usd(draft.runCostUsd)} a run, ${basis}. The budget is ${money(draft.budgetUsd)}.`,
    ]),
    row(
      'Can show',
      smallestChange === null
        ? toned('warn', 'Nothing: so few runs can get no verdict.')
        : `A change in cost of about ${percent(smallestChange)} or more, if a task's cost varies by ${percent(draft.noise)} from run to run, as in a published test. Open tasks vary more.`,
    ),
    GAP,
    table(
      [{ title: 'Arm', cut: 'end' }, right('Predicted'), { title: 'Worth running?', wrap: true }],
      arms.map((arm) => ({
        cells: [
          arm.name,
          arm.predictedChange === null ? dim('unknown') : signedPercent(arm.predictedChange),
          adviceOn(arm, draft),
        ],
      })),
    ),
    ...draft.windowArms.map((name) =>
      line(toned('warn', `${name}: a window acts only in a task long enough to fill it.`)),
    ),
    GAP,
    line(
      tasksFrom === 'blank'
        ? "Fill in the task's prompt, and a check that fails until the work is done. Then:"
        : 'Read the file. Then run it, which asks before it spends:',
    ),
    commandLine(draft.step),
    ...(tasksFrom === 'blank'
      ? [
          GAP,
          line('Or remove the file, and have tasks drafted from your commits, or a sample made:'),
          commandLine(`${draft.again} --from-commits 3 --check 'npm test'`),
          commandLine(`${draft.again} --starter`),
        ]
      : []),
  ];
}

function tasksText({ tasksFrom, tasks, dropped }: Draft): string {
  if (tasksFrom === 'blank') return 'One, still blank';
  if (tasksFrom === 'flags') return 'One, from --prompt';
  if (tasksFrom === 'starter')
    return 'One, in a made-up project. It tries the setup, and says little of your own work.';
  const left =
    dropped.length > 0 ? ` Left out: ${dropped.map(({ commit, why }) => `${commit} (${why})`).join(', ')}.` : '';
  return `From the commits ${tasks.join(', ')}. See that each prompt says enough to pass its tests.${left}`;
}

function adviceOn({ advice, runsNeeded, whyNotPredicted }: ArmSize, { runs, likelyUsd }: Draft): Text {
  if (advice === 'run')
    return [toned('good', 'Yes'), whyNotPredicted !== null && `. No prediction: ${whyNotPredicted}.`];
  const needs =
    runsNeeded === null
      ? 'no number of runs would show it'
      : `it would take about ${count(runsNeeded)} runs a task, ${money((likelyUsd * runsNeeded) / runs)} in all`;
  return [toned('warn', advice === 'more-runs' ? 'Not at this size' : 'Do not bother'), `: ${needs}`];
}
