import { buildReport } from '../../advice/report.ts';
import { findChangedCalls, sortDifferences } from '../../features/diff/diff.ts';
import { buildDiff, diffPage } from '../../features/diff/diff-page.ts';
import { parsePolicy } from '../../policies/parse-policy.ts';
import { makePlan } from '../../setup/make-plan.ts';
import { assessHistory, failIfNeverRan } from '../assess-history.ts';
import type { ReplayFlags } from '../flags.ts';
import { printResult } from '../print.ts';
import type { QuickFlags } from '../usage/quick.ts';

export async function run(
  before: string,
  after: string,
  paths: string[],
  flags: ReplayFlags & QuickFlags,
): Promise<void> {
  const plan = await makePlan(flags, [before, after].map(parsePolicy));
  if (flags.quick) return (await import('../run-quick.ts')).runQuick('diff', paths, flags, plan);
  const assessment = await assessHistory(paths, flags, plan);
  const { history } = assessment;
  const diff = buildDiff(await buildReport(assessment, flags), sortDifferences(await findChangedCalls(history)));
  if (diff.differs) process.exitCode = 1;
  await printResult(diff, history.warnings.list(), flags, (safe) => diffPage(safe, flags.top ?? Infinity));
  failIfNeverRan([diff.old, diff.new]);
}
