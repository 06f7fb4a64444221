import { SCHEMA_VERSION } from '../advice/actual.ts';
import { Assessment } from '../advice/assess.ts';
import { buildReport, type Report } from '../advice/report.ts';
import type { Warning } from '../base/warnings.ts';
import { findTranscripts, openHistory } from '../setup/open-history.ts';
import { planReport, reportOptions } from '../setup/plan-report.ts';
import { placeWarnings, scrubFor } from '../setup/privacy.ts';
import { checkKeys, REPLAY_OPTIONS } from './check-options.ts';
import { choosePolicy } from './choose-policy.ts';
import type { ReplayOptions } from './replay-options.ts';

/** What `hookreplay report --json` prints. */
export interface ReplayResult extends Report {
  schemaVersion: number;
  warnings: Warning[];
}

export async function replay(options: ReplayOptions): Promise<ReplayResult> {
  checkKeys(options, REPLAY_OPTIONS, 'replay()');
  const { paths = [], policies, ...asked } = options;
  const named = policies && [...new Set(policies)].map((policy, at) => choosePolicy(policy, `policies[${at}]`));
  const plan = await planReport(asked, named);
  // The caller's loaders and preloads are not for our workers, and --input-type would stop them.
  const history = await openHistory(await findTranscripts([...paths], asked), plan, {
    withCommands: false,
    workerFlags: [],
  });
  try {
    const report = await scrubFor(await buildReport(new Assessment(history), reportOptions(paths, asked, plan)), asked);
    const warnings = await placeWarnings(history.warnings.list(), asked);
    // As when printed: no undefined keys, and nothing shared with the next call.
    return JSON.parse(JSON.stringify({ schemaVersion: SCHEMA_VERSION, ...report, warnings }));
  } finally {
    history.saveCache();
  }
}
