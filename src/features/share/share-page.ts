import { DEMO_NOTICE, lowerBoundNote, titleOf } from '../../advice/actual.ts';
import type { Report } from '../../advice/report.ts';
import { dayChart } from '../../render/drawings.ts';
import { dayRange, dayStartMs } from '../../render/format.ts';
import { fold, heading, line, type Page, strong, toned } from '../../render/page.ts';
import { comparisonSections } from '../../sections/audit/compare-page.ts';
import { commonFileSections, promptSections as promptPartSections } from '../../sections/audit/details-page.ts';
import { groupSections } from '../../sections/audit/groups-page.ts';
import { answer } from './answer.ts';
import { causeSections } from './causes.ts';
import { changeSections } from './changes.ts';
import { promptSections, sessionSections } from './dearest.ts';
import { leakSections } from './leak-list.ts';
import type { SharedReport } from './shared-report.ts';
import { habitSections, nextSteps } from './steps.ts';

/** One page for someone who did not run the command: the answer, the step, the evidence, and then the small print. */
export function sharePage(shared: SharedReport, { by, top }: { by?: string; top?: number }): Page {
  const { report, audit, days, rows } = shared;
  const [title] = titleOf('', report);
  const changes = [...changeSections(report), ...leakSections(shared.leaks)];
  const spending = [
    ...habitSections(audit),
    ...causeSections(audit, rows),
    folded(promptPartSections(audit, rows)),
    folded(commonFileSections(audit, rows)),
    ...daySections(days),
    ...sessionSections(shared),
    ...promptSections(shared),
  ];
  return [
    title && title.kind === 'title' && { ...title, text: 'What Claude Code cost' },
    report.demo && line(toned('warn', DEMO_NOTICE)),
    ...answer(report),
    ...nextSteps(report),
    // What the command was asked for comes first.
    ...(audit.comparison ? [heading('Against the period before'), ...comparisonSections(audit.comparison)] : []),
    ...(by === undefined ? [] : [heading(`By ${by}`), ...groupSections(audit, top)]),
    ...(report.searched ? [...spending, ...changes] : [...changes, ...spending]),
    ...method(report),
  ];
}

/** A part of a terminal's screen, folded under its own heading. */
function folded(sections: Page): Page[number] {
  const at = sections.findIndex((section) => section && section.kind === 'heading');
  const title = sections[at];
  return (
    title &&
    title.kind === 'heading' &&
    fold([title.text, title.detail].filter(Boolean).join(': '), sections.slice(at + 1))
  );
}

function daySections(days: SharedReport['days']): Page {
  if (days.filter(({ key, costUsd }) => costUsd > 0 && !Number.isNaN(dayStartMs(key))).length < 2) return [];
  return [
    heading('Cost by day'),
    dayChart(
      '',
      days.map(({ key, costUsd }) => ({ label: key, value: costUsd })),
    ),
  ];
}

function method({ actual, settings }: Report): Page {
  const bases = new Map(settings.toReversed().map(({ basis, label }) => [basis, label]));
  return [
    heading('About these figures'),
    line(
      'hookreplay made this page from the transcripts that Claude Code keeps. Amounts are at API list prices: a subscription is billed differently, and its limits may weigh requests differently.',
      'small',
    ),
    fold('Method', [
      line(
        `Each recorded request is priced from its own token counts, at the prices of ${Number.isNaN(dayStartMs(actual.pricesDate)) ? actual.pricesDate : dayRange(actual.pricesDate, actual.pricesDate)}.`,
      ),
      lowerBoundNote(actual),
      line(
        'A saving is an estimate. The same work is replayed twice, once under today’s Claude Code and settings, and once with the change. Replay cannot judge the quality of the work.',
      ),
      ...[...bases].reverse().map(([basis, label]) => basis !== null && line([strong(`${label}. `), `${basis}.`])),
    ]),
  ];
}
