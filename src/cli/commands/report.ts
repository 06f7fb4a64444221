import { Assessment } from '../../advice/assess.ts';
import { buildReport } from '../../advice/report.ts';
import { reportPage } from '../../sections/report/report-page.ts';
import { findTranscripts } from '../../setup/open-history.ts';
import { planReport, reportOptions } from '../../setup/plan-report.ts';
import { failIfNeverRan } from '../assess-history.ts';
import type { ReplayFlags } from '../flags.ts';
import type { LiveFlags } from '../measure-live.ts';
import { printResult } from '../print.ts';
import { readHistory } from '../read-history.ts';
import type { QuickFlags } from '../usage/quick.ts';

export async function run(
  paths: string[],
  flags: ReplayFlags & LiveFlags & QuickFlags & { live?: boolean; details?: boolean },
): Promise<void> {
  const plan = await planReport(flags);
  if (flags.quick) return (await import('../run-quick.ts')).runQuick('report', paths, flags, plan);
  const transcripts = await findTranscripts(paths, flags);
  const live = flags.live
    ? await (await import('../measure-live.ts')).measureLive(transcripts, plan, flags)
    : undefined;
  const history = await readHistory(
    transcripts,
    { ...plan, summaryTokens: live?.summaryTokens ?? {} },
    { withCommands: flags.html !== undefined },
  );
  const assessment = new Assessment(history);
  const report = { ...(await buildReport(assessment, reportOptions(paths, flags, plan))), live };
  await printResult(
    report,
    history.warnings.list(),
    flags,
    (safe) => reportPage(safe, flags.details === true),
    flags.html === undefined
      ? undefined
      : await (await import('../share-page.ts')).pageToShare(assessment, report, flags),
  );
  failIfNeverRan(report.policies);
}
