import { buildReport } from '../../advice/report.ts';
import { UsageError } from '../../base/usage-error.ts';
import { exploreData } from '../../features/explore/explore-data.ts';
import type { ExploreData } from '../../features/explore/state.ts';
import { planReport, reportOptions } from '../../setup/plan-report.ts';
import { scrubFor } from '../../setup/privacy.ts';
import { assessHistory } from '../assess-history.ts';
import type { ReplayFlags } from '../flags.ts';
import { printWarnings, usesColour } from '../print.ts';

export async function run(paths: string[], flags: ReplayFlags): Promise<void> {
  if (!process.stdin.isTTY || !process.stdout.isTTY || flags.json) {
    throw new UsageError(
      'explore is interactive and needs a terminal. For the same figures as text or JSON, use: hookreplay audit',
    );
  }
  const plan = await planReport(flags);
  const assessment = await assessHistory(paths, flags, plan);
  await printWarnings(assessment.history.warnings.list(), flags);
  const { loadDetail, ...found } = await exploreData(
    assessment,
    await buildReport(assessment, reportOptions(paths, flags, plan)),
  );
  const data: ExploreData = {
    ...(await scrubFor(found, flags)),
    loadDetail: async (sessionId) => scrubFor(await loadDetail(sessionId), flags),
  };
  // Ink draws only its last frame when it believes it is in CI, and we know that this is a terminal.
  for (const name of ['CI', 'CONTINUOUS_INTEGRATION']) delete process.env[name];
  await (await import('../../features/explore/explore.tsx')).runExplore(data, usesColour());
}
