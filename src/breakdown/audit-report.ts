import type { About } from '../advice/actual.ts';
import type { Assessment } from '../advice/assess.ts';
import type { Recommendation } from '../advice/recommend.ts';
import type { Report } from '../advice/report.ts';
import { type Audit, type AuditArgs, buildAudit } from './audit.ts';
import type { Comparison } from './compare.ts';
import { headlinePolicy } from './headline-policy.ts';
import { type NextStep, nextSteps } from './next-steps.ts';
import { type Story, tellStory } from './story.ts';

/** All that `audit` prints. */
export type AuditReport = About &
  Audit & {
    recommendation: Recommendation;
    nextSteps: NextStep[];
    /** When `--session` selects just one. */
    story?: Story;
    comparison?: Comparison;
  };

/** The advice is that of `report`, so the two commands cannot disagree. */
export async function buildAuditReport(assessment: Assessment, report: Report, args: AuditArgs): Promise<AuditReport> {
  const { demo, actual, recommendation } = report;
  const audit = await buildAudit(assessment, args);
  const [only] =
    assessment.history.plan.selection.session !== undefined && actual.sessions === 1 ? audit.dearestSessions : [];
  const story = only && tellStory(assessment.pricer, await headlinePolicy(assessment, report), only.sessionId);
  return { demo, actual, ...audit, recommendation, nextSteps: nextSteps(report), story };
}
