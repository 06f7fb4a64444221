import { lowerBoundNote, titleOf } from '../../advice/actual.ts';
import type { AuditReport } from '../../breakdown/audit-report.ts';
import { wordHole } from '../../pricing/holes.ts';
import { fitScreen } from '../../render/fit-screen.ts';
import { counted, money, usd } from '../../render/format.ts';
import {
  code,
  dim,
  GAP,
  labelled,
  line,
  oneLine,
  type Page,
  type Section,
  strong,
  type Text,
  toned,
} from '../../render/page.ts';
import { comparisonSections } from '../../sections/audit/compare-page.ts';
import { groupSections } from '../../sections/audit/groups-page.ts';
import { promptsTable, promptText } from '../../sections/audit/prompts-page.ts';
import { whySentences } from '../../sections/audit/why.ts';
import { LABEL_WIDTH } from '../../sections/report/headline.ts';
import { doThis } from '../../sections/report/report-page.ts';
import { allCauses, mainCauses } from './causes-page.ts';
import { detailSections } from './details-page.ts';
import { habitLines, thinkingLines } from './habits-page.ts';
import { sessionsTable } from './sessions-table.ts';
import { storySections, storyTitle } from './story-page.ts';

export interface AuditLayout {
  /** The user asked for a grouping, which then stands in place of the explanation. */
  regrouped: boolean;
  details: boolean;
  top: number | undefined;
}

const ROWS_SHOWN = 3;
const ROWS_IN_DETAIL = 10;
const NOTABLE_SHARE = 0.05;

export function auditPage(audit: AuditReport, { regrouped, details, top }: AuditLayout): Page {
  const { comparison, story, dearestSessions, dearestPrompts, totalUsd } = audit;
  const explains = !regrouped && !comparison;
  if (explains && !details && !story) return firstScreen(audit);
  const rows = top ?? ROWS_IN_DETAIL;
  return [
    ...titleOf('audit', audit),
    GAP,
    ...(explains && story ? storyTitle(audit) : []),
    ...billLines(audit),
    ...(explains ? [...whyLines(whySentences(audit)), limitLine(audit)] : []),
    details && lowerBoundNote(audit.actual),
    GAP,
    ...(comparison ? comparisonSections(comparison) : []),
    GAP,
    ...(regrouped ? groupSections(audit, top) : []),
    ...(explains && story ? storySections(story, top) : []),
    GAP,
    details ? allCauses(audit) : explains && mainCauses(audit),
    GAP,
    explains && !story && sessionsTable(dearestSessions.slice(0, rows), totalUsd, 'Dearest sessions'),
    GAP,
    explains && !story && promptsTable(dearestPrompts.slice(0, rows), totalUsd, 'Dearest prompts'),
    ...(details ? detailSections(audit, top) : []),
    GAP,
    // Each source has had its own.
    ...(regrouped && audit.by === 'source' && audit.groups.length > 1 ? [] : stepLines(audit)),
    ...(explains ? [...habitLines(audit), ...(details || thinksMuch(audit) ? thinkingLines(audit) : [])] : []),
    !details && line(dim(story ? 'For its calls and prompt parts, add --details.' : 'For more, add --details.')),
  ];
}

/** The bill, its causes and the next steps always show. What can be acted on comes next, dearest first, then what explains. */
function firstScreen(audit: AuditReport): Page {
  const { habits, thinking, actual, dearestSessions, dearestPrompts, totalUsd } = audit;
  const sentences = whySentences(audit);
  const dearest =
    actual.sessions === 1 && dearestPrompts.length > 1
      ? promptsTable(dearestPrompts.slice(0, ROWS_SHOWN), totalUsd, 'Dearest prompts')
      : sessionsTable(dearestSessions.slice(0, ROWS_SHOWN), totalUsd, 'Dearest sessions');
  const prompt = dearestPromptLine(audit);
  const stakes = new Map<unknown, number>(habits.map((habit) => [habit, habit.savingUsd]));
  if (thinksMuch(audit)) stakes.set(thinking, thinking.costUsd);
  const levers = [...stakes].sort(([, a], [, b]) => b - a).map(([lever]) => lever);
  return fitScreen([sentences[0], ...levers, dearest, prompt, ...sentences.slice(1)], (kept) => [
    ...titleOf('audit', audit),
    GAP,
    ...billLines(audit),
    ...whyLines(sentences.filter((sentence) => kept.includes(sentence))),
    kept.includes(prompt) && prompt,
    limitLine(audit),
    GAP,
    mainCauses(audit),
    GAP,
    kept.includes(dearest) && dearest,
    GAP,
    ...stepLines(audit),
    ...habitLines({ actual, habits: habits.filter((habit) => kept.includes(habit)) }),
    ...(kept.includes(thinking) ? thinkingLines(audit) : []),
    line(dim('For more, add --details, --by prompt or --session ID.')),
  ]);
}

function billLines({
  actual: {
    costUsd,
    holes: [hole],
  },
  baseline,
}: AuditReport): Page {
  const bound = hole && toned('warn', `, at least: ${wordHole(hole)}`);
  return [
    oneLine(labelled('Actual', [strong(usd(costUsd)), dim(' at API list prices'), bound], LABEL_WIDTH)),
    baseline.why !== null &&
      oneLine(labelled('Today', [`About ${money(baseline.costUsd)}`, dim(`: ${baseline.why}`)], LABEL_WIDTH)),
  ];
}

function whyLines(sentences: Text[]): Page {
  return sentences.map((text, at) => labelled(at === 0 ? 'Why' : '', text, LABEL_WIDTH));
}

function dearestPromptLine({ dearestPrompts: [first, second], actual, totalUsd }: AuditReport): Section | false {
  if (!first || !second || actual.sessions === 1 || first.costUsd < totalUsd * NOTABLE_SHARE) return false;
  return oneLine(labelled('', [`One prompt cost ${money(first.costUsd)}: `, promptText(first)], LABEL_WIDTH));
}

function limitLine({ refusals }: AuditReport): Section | false {
  const text: Text = [
    `A usage limit refused ${counted(refusals, 'request')}. To see why, add `,
    code('--by block'),
    '.',
  ];
  return refusals > 0 && labelled('Limit', text, LABEL_WIDTH);
}

function thinksMuch({ thinking, totalUsd }: AuditReport): boolean {
  return thinking.costUsd > totalUsd * NOTABLE_SHARE;
}

function stepLines(audit: AuditReport): Page {
  return doThis(audit.recommendation, LABEL_WIDTH, 'Next steps');
}
