import type { Answer, ArmAnswer } from '../../experiment/answer.ts';
import type { Acted } from '../../experiment/levers.ts';
import { axis, stripPlot } from '../../render/drawings.ts';
import { count, counted, duration, percent, signedPercent, usd } from '../../render/format.ts';
import {
  dim,
  GAP,
  labelled,
  line,
  type Page,
  right,
  type Span,
  strong,
  type Text,
  table,
  toned,
} from '../../render/page.ts';
import { commandLine } from './command-line.ts';
import { heldBackText, intervalText, passFallText } from './verdict-words.ts';

const STATUS = { complete: 'complete', budget: 'ended by its budget', stopped: 'not finished' };
const TERMS =
  "An arm is one way to set up Claude Code, and each is compared with the first, the control, on the same tasks. A run passes when its task's check does. Replay predicts from the control's transcripts alone.";
const NONE = dim('–');

export function answerPage(answer: Answer): Page {
  const { arms, runs, tasks, plannedRuns, spentUsd, status, step } = answer;
  const others = arms.slice(1);
  const labelWidth = Math.max(7, ...arms.map(({ name }) => Math.min(name.length, 16)));
  const made =
    runs.length < plannedRuns ? `${count(runs.length)} of ${counted(plannedRuns, 'run')}` : counted(runs.length, 'run');
  return [
    {
      kind: 'title',
      text: 'hookreplay ab',
      detail: `${made} · ${counted(tasks.length, 'task')} · cost ${usd(spentUsd)} · ${STATUS[status]}`,
    },
    GAP,
    line(sentence(answer), 'lead'),
    ...(step?.split('\n') ?? []).map((each) => (each.startsWith('hookreplay ') ? commandLine(each) : line(`${each}.`))),
    GAP,
    armsTable(arms),
    GAP,
    others.some(({ change }) => change) && changesTable(others),
    GAP,
    ...others.map((arm) => labelled(arm.name, notesOn(arm).filter(Boolean).join(' '), labelWidth)),
    GAP,
    ...cautions(answer).map((text) => text !== false && line(toned('warn', text))),
  ];
}

/** A page has room for every run. */
export function answerHtmlPage(answer: Answer): Page {
  const { runs, tasks, arms } = answer;
  const costs = runs.map(({ costUsd }) => costUsd);
  const [min, max] = [Math.min(...costs), Math.max(...costs)];
  const rows = tasks.flatMap((task) =>
    arms.map(({ name }, at) => {
      const own = runs.filter((run) => run.task === task && run.arm === name);
      const marks = own.map(({ costUsd, passed }) => ({ value: costUsd, failed: !passed }));
      return { cells: [at === 0 ? task : '', name, stripPlot(marks, min, max, at === 0 ? 'dim' : 'accent')] };
    }),
  );
  const columns = [{ title: 'Task' }, { title: 'Arm' }, { title: 'Cost of each run (× failed)', drawingWidth: 100 }];
  return [
    ...answerPage(answer),
    runs.length > 0 && table(columns, [...rows, { cells: ['', '', axis(usd(min), usd(max))] }]),
    line(TERMS, 'small'),
  ];
}

function sentence({ arms, best, runs }: Answer): Text {
  const winner = arms.find(({ name }) => name === best);
  if (winner?.change) {
    const { estimate, low, high } = winner.change;
    const interval = `95% interval ${percent(-(high ?? 0))} to ${percent(-(low ?? 0))}`;
    const saving = `${winner.name} saves a measured ${percent(-estimate)} a run`;
    return [toned('good', saving), ` (${interval}), and ${passFallText(winner.passFall ?? 1).replace(/^T/, 't')}`];
  }
  if (runs.length === 0) return strong('No run has finished yet.');
  if (!runs.some(({ passed }) => passed)) return [strong('No verdict:'), ' no run passed its check, in any arm.'];
  const isOpen = arms.some(({ conclusion }) => conclusion === 'not-enough-data');
  return isOpen
    ? [strong('Change nothing yet:'), ' these runs show no arm to save.']
    : [strong('Change nothing:'), ' each arm costs more than the control, or does worse work.'];
}

function verdictOf({ conclusion, heldBack }: ArmAnswer): Span {
  if (heldBack === 'never-acted') return toned('warn', 'never acted');
  if (conclusion === 'not-enough-data') return toned('warn', 'cannot tell');
  if (conclusion === 'control') return dim('');
  return toned(conclusion === 'saves' ? 'good' : 'bad', conclusion.replace('-', ' '));
}

function armsTable(arms: ArmAnswer[]): Page[number] {
  return table(
    [
      { title: 'Arm', cut: 'end' },
      ...['Passed', 'Cost a run', 'A passed run', 'Requests', 'Time'].map(right),
      { title: 'Verdict' },
    ],
    arms.map((arm) => ({
      cells: [
        arm.name,
        `${arm.passed} of ${arm.runs}`,
        arm.runs > 0 ? usd(arm.costUsd / arm.runs) : NONE,
        arm.costPerPassUsd === null ? NONE : strong(usd(arm.costPerPassUsd)),
        arm.requests === null ? NONE : count(arm.requests),
        arm.seconds === null ? NONE : duration(arm.seconds),
        verdictOf(arm),
      ],
    })),
  );
}

function changesTable(arms: ArmAnswer[]): Page[number] {
  return table(
    [{ title: 'Change in cost', cut: 'end' }, ...['Measured', '95% interval', 'Predicted by replay'].map(right)],
    arms.map(({ name, change, predictedChange }) => ({
      cells: [
        name,
        change ? strong(signedPercent(change.estimate)) : NONE,
        change ? intervalText(change) : NONE,
        predictedChange === null ? NONE : signedPercent(predictedChange),
      ],
    })),
  );
}

function actedText({ label, times, runs: inRuns, everyRequest }: Acted, runs: number): string {
  const subject = label.replace(/^i/, 'I');
  if (times === null) return `Transcripts do not show whether ${label} acted.`;
  if (times === 0) return `${subject} never acted.`;
  return everyRequest
    ? `${subject} acted on every request.`
    : `${subject} acted ${counted(times, 'time')}, in ${inRuns} of ${counted(runs, 'run')}.`;
}

function notesOn(arm: ArmAnswer): (string | false)[] {
  const { conclusion, heldBack, change, predictedChange, replayAgrees, runsNeeded, runs } = arm;
  if (change === null && arm.passFall === null) return ['It has no run to set against one of the control.'];
  const isOpen = conclusion === 'not-enough-data';
  return [
    ...arm.acted.map((acted) => actedText(acted, runs)),
    arm.acted.length === 0 && 'It is the same as the control.',
    heldBack === 'never-acted' && 'So it gets no verdict.',
    heldBack === 'lower-bound' && "Part of some runs' cost is unknown, and could change the verdict.",
    conclusion === 'worse-work' && 'It passes clearly less often, whatever it costs.',
    conclusion === 'saves' && passFallText(arm.passFall ?? 1),
    isOpen && (heldBack === null || heldBack === 'cheaper-but-failing') && heldBackText(change, heldBack !== null),
    runsNeeded !== null && `A change of this size needs about ${counted(runsNeeded, 'run')} a task.`,
    replayAgrees === true && "Replay's prediction agrees.",
    replayAgrees === false &&
      `Replay disagrees: its ${signedPercent(predictedChange ?? 0)} is outside the interval. Trust the measurement.`,
    arm.whyNotPredicted !== null && `No prediction: ${arm.whyNotPredicted}.`,
  ];
}

function cautions({ arms, lostRuns, clientVersions, status }: Answer): (string | false)[] {
  const byArm = (key: 'cutOff' | 'hookErrors' | 'refusedCalls'): string =>
    arms.flatMap((arm) => (arm[key] > 0 ? `${count(arm[key])} in ${arm.name}` : [])).join(', ');
  const [cutOff, hookErrors, refused] = [byArm('cutOff'), byArm('hookErrors'), byArm('refusedCalls')];
  return [
    cutOff !== '' && `Runs that were cut off count as failed, and would have cost more: ${cutOff}.`,
    hookErrors !== '' && `Hooks that crashed: ${hookErrors}.`,
    refused !== '' && `Calls refused for want of permission (see allowedTools): ${refused}.`,
    lostRuns > 0 && `${counted(lostRuns, 'run')} lost to the API or to a stop: in the total cost, and in no arm.`,
    clientVersions.length > 1 && `Claude Code changed during the runs: ${clientVersions.join(', ')}.`,
    status === 'stopped' && 'The same ab run command goes on from here.',
    status === 'budget' && 'To make the rest, raise budgetUsd and give the same ab run command.',
  ];
}
