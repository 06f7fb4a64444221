import { mergeAudit } from '../../analysis/audit.ts';
import { auditCollector } from '../../analysis/collect-audit.ts';
import type { Grouping } from '../../analysis/groupings.ts';
import { DEFAULT_POLICIES } from '../../policy/registry.ts';
import { auditPage } from '../../report/audit-page.ts';
import { nextSteps } from '../../report/next-steps.ts';
import { buildReport } from '../../report/report.ts';
import type { ReplayFlags } from '../flags.ts';
import { choosePolicies, makePlan } from '../make-plan.ts';
import { printResult } from '../print.ts';
import { findHistory, replayHistory } from '../read-history.ts';

export async function run(paths: string[], flags: ReplayFlags & { by?: Grouping }): Promise<void> {
  const plan = await makePlan(flags, choosePolicies(flags, DEFAULT_POLICIES));
  const args = { by: flags.by ?? 'session', top: flags.top ?? 5 };
  const replayed = await replayHistory(await findHistory(paths, flags), plan, auditCollector, args);
  const report = buildReport(replayed, flags);
  const audit = mergeAudit(
    replayed.groups.map(({ detail }) => detail),
    report.actual.costUsd,
    args,
  );
  const model = { demo: report.demo, actual: report.actual, ...audit, nextSteps: nextSteps(audit, report) };
  await printResult(model, replayed.warnings.list(), flags, (safe) =>
    auditPage(safe, flags.by !== undefined, flags.top),
  );
}
