import { type Actual, lowerBoundNote, titleOf } from '../../advice/actual.ts';
import type { AuditReport } from '../../breakdown/audit-report.ts';
import { wordHole } from '../../pricing/holes.ts';
import { usd } from '../../render/format.ts';
import { dim, GAP, labelled, line, oneLine, type Page, type Section, strong, toned } from '../../render/page.ts';
import { LABEL_WIDTH } from '../report/headline.ts';
import { doThis } from '../report/report-page.ts';
import { allCauses, mainCauses } from './causes-page.ts';
import { comparisonSections } from './compare-page.ts';
import { detailSections } from './details-page.ts';
import { groupSections } from './groups-page.ts';
import { sessionsTable } from './sessions-page.ts';
import { storySections, storyTitle } from './story-page.ts';
import { whySentences } from './why.ts';

export interface AuditLayout {
  /** The user asked for a grouping, which then stands in place of the explanation. */
  regrouped: boolean;
  details: boolean;
  top: number | undefined;
}

// With the rest of the screen, this many keep it to 30 lines.
const SESSIONS_SHOWN = 3;
const SESSIONS_IN_DETAIL = 10;

export function auditPage(audit: AuditReport, { regrouped, details, top }: AuditLayout): Page {
  const { actual, comparison } = audit;
  const explains = !regrouped && !comparison;
  const story = explains ? audit.story : undefined;
  const sessions = audit.dearestSessions.slice(0, details ? (top ?? SESSIONS_IN_DETAIL) : SESSIONS_SHOWN);
  return [
    ...titleOf('audit', audit),
    GAP,
    ...(story ? storyTitle(audit) : []),
    billLine(actual),
    ...(explains ? whySentences(audit).map((text, at) => labelled(at === 0 ? 'Why' : '', text, LABEL_WIDTH)) : []),
    details && lowerBoundNote(actual),
    GAP,
    ...(comparison ? comparisonSections(comparison) : []),
    GAP,
    ...(regrouped ? groupSections(audit, top) : []),
    ...(story ? storySections(story) : []),
    GAP,
    details ? allCauses(audit) : explains && mainCauses(audit),
    GAP,
    explains && !story && sessionsTable(sessions, audit.totalUsd, 'Dearest sessions'),
    ...(details ? detailSections(audit, top) : []),
    GAP,
    ...stepLines(audit),
    !details &&
      line(
        dim(
          story
            ? 'For its calls and prompt parts, add --details.'
            : 'For more, add --details, --by day or --session ID.',
        ),
      ),
  ];
}

function billLine({ costUsd, holes: [hole] }: Actual): Section {
  const bound = hole && toned('warn', `, at least: ${wordHole(hole)}`);
  return oneLine(labelled('Actual', [strong(usd(costUsd)), dim(' at API list prices'), bound], LABEL_WIDTH));
}

export function stepLines({ recommendation }: AuditReport): Page {
  return doThis(recommendation, LABEL_WIDTH, 'Next steps');
}
