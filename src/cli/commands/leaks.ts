import { buildReport } from '../../advice/report.ts';
import { findLeaks } from '../../breakdown/find-leaks.ts';
import { buildLeaks, leaksPage } from '../../sections/leaks.ts';
import { choosePolicies, makePlan } from '../../setup/make-plan.ts';
import { assessHistory, failIfNeverRan } from '../assess-history.ts';
import type { ReplayFlags } from '../flags.ts';
import { printResult } from '../print.ts';
import type { QuickFlags } from '../usage/quick.ts';

export async function run(paths: string[], flags: ReplayFlags & QuickFlags): Promise<void> {
  const plan = await makePlan(flags, choosePolicies(flags, ['haiku-shunt', 'spotify-shunt']));
  if (flags.quick) return (await import('../run-quick.ts')).runQuick('leaks', paths, flags, plan);
  const assessment = await assessHistory(paths, flags, plan);
  const { history } = assessment;
  const report = await buildReport(assessment, flags);
  const leaks = buildLeaks(report, await findLeaks(history));
  await printResult(leaks, history.warnings.list(), flags, (safe) => leaksPage(safe, flags.top ?? Infinity));
  failIfNeverRan(report.policies);
}
