import { buildReport } from '../../advice/report.ts';
import { UsageError } from '../../base/usage-error.ts';
import { varyPolicy } from '../../features/sweep/sweep.ts';
import { buildSweep, sweepPage } from '../../features/sweep/sweep-page.ts';
import { chooseOnePolicy, makePlan, redactName } from '../../setup/make-plan.ts';
import { assessHistory, failIfNeverRan } from '../assess-history.ts';
import type { ReplayFlags } from '../flags.ts';
import { printResult } from '../print.ts';

export async function run(paths: string[], flags: ReplayFlags & { vary?: string[] }): Promise<void> {
  const base = chooseOnePolicy(flags, 'sweep', 'haiku-shunt');
  const [vary, second] = flags.vary ?? [];
  if (second !== undefined)
    throw new UsageError('sweep varies one option. Fix the others in --policy, as name:key=value.');
  const variation = varyPolicy(base, vary);
  const plan = await makePlan(
    flags,
    variation.points.map(({ choice }) => choice),
  );
  const assessment = await assessHistory(paths, flags, plan, { withCommands: false });
  const { name } = flags.redact ? await redactName(base) : base;
  const sweep = buildSweep(await buildReport(assessment, flags), name, variation);
  await printResult(sweep, assessment.history.warnings.list(), flags, sweepPage);
  failIfNeverRan(sweep.points);
}
