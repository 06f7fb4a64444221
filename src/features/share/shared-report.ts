import type { Assessment } from '../../advice/assess.ts';
import type { Report } from '../../advice/report.ts';
import { type AuditReport, buildAuditReport } from '../../breakdown/audit-report.ts';
import { findLeaks } from '../../breakdown/find-leaks.ts';
import { type Group, groupsQuestion, mergeGroups } from '../../breakdown/groups.ts';
import { headlinePolicy } from '../../breakdown/headline-policy.ts';
import { type Story, tellStory } from '../../breakdown/story.ts';
import { GROUPS_SHOWN } from '../../sections/audit/groups-page.ts';
import { buildLeaks, type LeaksReport } from '../../sections/leaks.ts';

/** What the page of `--html` shows, before it is made safe to share. */
export interface SharedReport {
  report: Report;
  audit: AuditReport;
  days: Group[];
  /** Of the dearest sessions. */
  stories: Story[];
  leaks: LeaksReport['policies'];
}

const STORIES = 3;
const LEAKS_LISTED = 10;

export async function buildSharedReport(
  assessment: Assessment,
  report: Report,
  given?: AuditReport,
): Promise<SharedReport> {
  const audit = given ?? (await buildAuditReport(assessment, report, { by: 'session', top: 0, shown: GROUPS_SHOWN }));
  const { history, pricer } = assessment;
  const policy = await headlinePolicy(assessment, report);
  const { policies } = buildLeaks(
    report,
    report.policies.some(({ leaks }) => leaks > 0) ? await findLeaks(history) : [],
  );
  return {
    report,
    audit,
    days: mergeGroups(history.ask(groupsQuestion('day')).flat()),
    stories: audit.dearestSessions
      .slice(0, STORIES)
      .flatMap(({ sessionId }) => tellStory(pricer, policy, sessionId) ?? []),
    leaks: policies
      .filter(({ blocksReads }) => blocksReads)
      .map((each) => ({ ...each, leaks: each.leaks.slice(0, LEAKS_LISTED), possibleLeaks: [], needlessDenials: [] })),
  };
}
