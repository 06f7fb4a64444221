import { buildReport } from '../../advice/report.ts';
import { findLeaks } from '../../breakdown/find-leaks.ts';
import { buildLeaks, leaksPage } from '../../sections/leaks.ts';
import { assessHistory, failIfNeverRan } from '../assess-history.ts';
import type { ReplayFlags } from '../flags.ts';
import { choosePolicies, makePlan } from '../make-plan.ts';
import { printResult } from '../print.ts';

export async function run(paths: string[], flags: ReplayFlags): Promise<void> {
  const plan = await makePlan(flags, choosePolicies(flags, ['haiku-shunt', 'spotify-shunt']));
  const assessment = await assessHistory(paths, flags, plan);
  const { history } = assessment;
  const report = await buildReport(assessment, flags);
  const leaks = buildLeaks(report, await findLeaks(history));
  await printResult(leaks, history.warnings.list(), flags, (safe) => leaksPage(safe, flags.top ?? Infinity));
  failIfNeverRan(report.policies);
}
