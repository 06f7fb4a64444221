import type { About } from '../advice/actual.ts';
import type { Assessment } from '../advice/assess.ts';
import type { Report } from '../advice/report.ts';
import { type Audit, type AuditArgs, buildAudit } from './audit.ts';
import type { PeriodComparison } from './compare-periods.ts';
import { type HabitCost, priceHabits } from './habits.ts';
import { type NextStep, nextSteps, partsNamed } from './next-steps.ts';
import { type Story, storiesOf } from './story.ts';

/** All that `audit` prints. */
export type AuditReport = About &
  Audit &
  Pick<Report, 'baseline' | 'recommendation'> & {
    nextSteps: NextStep[];
    habits: HabitCost[];
    /** When `--session` selects just one. */
    story?: Story;
    comparison?: PeriodComparison;
  };

/** The advice is that of `report`, so the two commands cannot disagree. */
export async function buildAuditReport(assessment: Assessment, report: Report, args: AuditArgs): Promise<AuditReport> {
  const { demo, actual, baseline, recommendation, searched } = report;
  const audit = await buildAudit(assessment, { ...args, namedPolicies: !searched });
  const habits = await priceHabits(assessment, partsNamed(assessment, recommendation.policy));
  const isOne = assessment.history.plan.selection.session !== undefined && actual.sessions === 1;
  const [story] = isOne
    ? await storiesOf(
        assessment,
        report,
        audit.dearestSessions.map(({ sessionId }) => sessionId),
      )
    : [];
  return { demo, actual, baseline, ...audit, recommendation, nextSteps: nextSteps(report), habits, story };
}
