import { type Campaign, judgeExperiment } from '../../analysis/ab.ts';
import { type SessionSummary, sessionsCollector } from '../../analysis/sessions.ts';
import { abPage } from '../../report/ab-page.ts';
import { UsageError } from '../../session/usage-error.ts';
import { Warnings } from '../../session/warnings.ts';
import type { ReplayFlags } from '../flags.ts';
import { makePlan } from '../make-plan.ts';
import { printResult } from '../print.ts';
import { findHistory, replayHistory } from '../read-history.ts';

export async function run(flags: ReplayFlags & { control: string[]; treatment: string[] }): Promise<void> {
  if (flags.control.length !== flags.treatment.length) {
    throw new UsageError(
      '--control and --treatment come in pairs, one pair for each campaign. To pool runs, put them in one folder.',
    );
  }
  const plan = await makePlan(flags, []);
  const warnings = new Warnings();
  const runsIn = async (path: string): Promise<SessionSummary[]> => {
    const replayed = await replayHistory(await findHistory([path], flags, true), plan, sessionsCollector, undefined);
    warnings.merge(replayed.warnings.list());
    return replayed.groups.flatMap(({ detail }) => detail);
  };
  const campaigns: Campaign[] = [];
  for (const [index, control] of flags.control.entries()) {
    campaigns.push({ control: await runsIn(control), treatment: await runsIn(flags.treatment[index] as string) });
  }
  await printResult(judgeExperiment(campaigns), warnings.list(), flags, abPage);
}
