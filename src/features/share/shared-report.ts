import type { Assessment } from '../../advice/assess.ts';
import type { Report } from '../../advice/report.ts';
import { type AuditReport, buildAuditReport } from '../../breakdown/audit-report.ts';
import { findLeaks } from '../../breakdown/find-leaks.ts';
import { costByDay, type Group } from '../../breakdown/groups.ts';
import { type Story, storiesOf } from '../../breakdown/story.ts';
import { type LeakList, listLeaks } from './leak-list.ts';

/** What the page of `--html` shows, before it is made safe to share. */
export interface SharedReport {
  report: Report;
  audit: AuditReport;
  days: Group[];
  /** Of the dearest sessions. */
  stories: Story[];
  leaks: LeakList;
  /** The most rows in a list. */
  rows: number;
}

const ROWS = 5;
const STORIES = 3;

export async function buildSharedReport(
  assessment: Assessment,
  report: Report,
  rows = ROWS,
  given?: AuditReport,
): Promise<SharedReport> {
  const audit =
    given ??
    (await buildAuditReport(assessment, report, {
      by: 'session',
      top: rows,
      shown: rows,
    }));
  const { history } = assessment;
  const dearest = audit.dearestSessions.slice(0, Math.min(rows, STORIES)).map(({ sessionId }) => sessionId);
  return {
    report,
    audit,
    days: costByDay(history),
    stories: await storiesOf(assessment, report, dearest),
    leaks: listLeaks(report.policies.some(({ leaks }) => leaks > 0) ? await findLeaks(history) : [], rows),
    rows,
  };
}
