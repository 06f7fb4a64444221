import { SCHEMA_VERSION } from '../advice/actual.ts';
import { Assessment } from '../advice/assess.ts';
import { buildReport, type Report } from '../advice/report.ts';
import { cacheFolder } from '../base/own-folders.ts';
import { UsageError } from '../base/usage-error.ts';
import type { Warning } from '../base/warnings.ts';
import { reportOptions } from '../cli/assess-history.ts';
import { makePlan } from '../cli/make-plan.ts';
import { packagePath } from '../cli/package-path.ts';
import { placeWarnings } from '../cli/print.ts';
import { scrubFor } from '../cli/privacy.ts';
import { findTranscripts } from '../cli/read-history.ts';
import { loadHistory } from '../history/load-history.ts';
import { DEFAULT_POLICIES } from '../policies/registry.ts';
import { selectsAll } from '../record/selection.ts';
import { choosePolicy } from './choose-policy.ts';
import type { ReplayOptions } from './replay-options.ts';
import { checkKeys, REPLAY_OPTIONS, toFlags } from './to-flags.ts';

/** What `hookreplay report --json` prints. */
export interface ReplayResult extends Report {
  schemaVersion: number;
  warnings: Warning[];
}

/** `report` without what only a command may do: draw progress, tune V8, and save the cache at exit. */
export async function replay(options: ReplayOptions): Promise<ReplayResult> {
  checkKeys(options, REPLAY_OPTIONS, 'replay()');
  const paths = [...(options.paths ?? [])];
  const choices = [...new Set(options.policies ?? DEFAULT_POLICIES)].map((policy, at) =>
    choosePolicy(policy, `policies[${at}]`),
  );
  const flags = { ...toFlags(options), policy: options.policies && choices.map(({ name }) => name) };
  const plan = await makePlan(flags, choices);
  const { files, warnings } = await findTranscripts(paths, flags);
  const history = await loadHistory(files, plan, warnings, {
    jobs: flags.jobs,
    withCommands: false,
    searches: flags.policy === undefined,
    cacheFolder: flags.cache && !flags.demo ? cacheFolder() : undefined,
    workerScript: packagePath('dist/worker.js'),
    // The caller's loaders and preloads are not for our workers, and --input-type would stop them.
    workerFlags: [],
  });
  try {
    const assessment = new Assessment(history);
    if (assessment.bill.sums.sessions === 0) {
      const causes = (await placeWarnings(warnings.list(), flags)).map(({ message }) => `\n  ${message}`);
      const selected = selectsAll(plan.selection) ? '' : ' match the dates, project and session asked for';
      throw new UsageError(`No requests in the transcripts${selected}.${causes.join('')}`);
    }
    const report = await scrubFor(await buildReport(assessment, reportOptions(paths, flags, plan)), flags);
    const result = { schemaVersion: SCHEMA_VERSION, ...report, warnings: await placeWarnings(warnings.list(), flags) };
    // As when printed: no undefined keys, and nothing shared with the next call.
    return JSON.parse(JSON.stringify(result));
  } finally {
    history.saveCache();
  }
}
