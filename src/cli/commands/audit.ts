import { Assessment } from '../../advice/assess.ts';
import { buildReport } from '../../advice/report.ts';
import { buildAuditReport } from '../../breakdown/audit-report.ts';
import { comparePeriods, periodsOf } from '../../breakdown/compare-periods.ts';
import type { Grouping } from '../../breakdown/groupings.ts';
import { auditPage } from '../../features/audit/audit-page.ts';
import { GROUPS_SHOWN } from '../../sections/audit/groups-page.ts';
import { findTranscripts } from '../../setup/open-history.ts';
import { planReport, reportOptions } from '../../setup/plan-report.ts';
import { failIfNeverRan } from '../assess-history.ts';
import type { ReplayFlags } from '../flags.ts';
import { printResult } from '../print.ts';
import { readHistory } from '../read-history.ts';
import { pageToShare } from '../share-page.ts';

interface AuditFlags extends ReplayFlags {
  by?: Grouping;
  details?: boolean;
  compare?: boolean;
}

export async function run(paths: string[], flags: AuditFlags): Promise<void> {
  const { by = 'session', top } = flags;
  const plan = await planReport(flags);
  const periods = flags.compare ? periodsOf(plan.selection, Date.now()) : undefined;
  const transcripts = await findTranscripts(paths, flags);
  const history = await readHistory(transcripts, plan);
  const assessment = new Assessment(history);
  const report = await buildReport(assessment, reportOptions(paths, flags, plan));
  const audit = await buildAuditReport(assessment, report, {
    by,
    top: top ?? 5,
    shown: flags.json ? undefined : Math.max(top ?? 0, GROUPS_SHOWN),
    paths: transcripts.sources,
  });
  const both = periods && (await history.selecting({ ...plan.selection, sinceMs: periods.previousMs }));
  if (both) audit.comparison = comparePeriods(both, periods);

  // Those of both periods take the place of the selected period's own.
  const warnings = new Map(
    [...history.warnings.list(), ...(both?.warnings.list() ?? [])].map((warning) => [warning.message, warning]),
  );
  // `--top` sizes the long lists, so it asks for them, unless there is a grouping for it to size.
  const details = flags.details === true || (top !== undefined && flags.by === undefined);
  await printResult(
    audit,
    [...warnings.values()],
    flags,
    (safe) => auditPage(safe, { regrouped: flags.by !== undefined, details, top }),
    flags.html === undefined ? undefined : await pageToShare(assessment, report, flags, audit),
  );
  failIfNeverRan(report.policies);
}
