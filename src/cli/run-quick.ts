import { Warnings } from '../base/warnings.ts';
import { quickReport } from '../features/quick/quick.ts';
import { type QuickView, quickPage } from '../features/quick/quick-page.ts';
import type { Plan } from '../record/plan.ts';
import { findTranscripts } from '../setup/open-history.ts';
import { failIfNeverRan } from './assess-history.ts';
import type { ReplayFlags } from './flags.ts';
import { printResult } from './print.ts';
import type { QuickFlags } from './usage/quick.ts';

const CALLS_LISTED = 3;

/** What `report`, `leaks` and `diff` do under `--quick`. */
export async function runQuick(
  command: QuickView['command'],
  paths: string[],
  flags: ReplayFlags & QuickFlags,
  plan: Plan,
): Promise<void> {
  const transcripts = await findTranscripts(paths, flags);
  const warnings = Warnings.of(transcripts.warnings.list());
  const { seed, sample, jobs, demo = false, policy } = flags;
  // With no hook named, the report has many built-ins, and their counts are enough.
  const top = flags.top ?? (command !== 'report' ? Infinity : policy ? CALLS_LISTED : 0);
  const report = await quickReport(
    transcripts.files,
    plan,
    { seed, sample, jobs, compares: command === 'diff' },
    warnings,
  );
  if (report.differs) process.exitCode = 1;
  await printResult({ demo, ...report }, warnings.list(), flags, (safe) => quickPage(safe, { command, top }));
  failIfNeverRan(report.policies);
}
