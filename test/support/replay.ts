import { mergeAudit } from '../../src/analysis/audit.ts';
import { callsCollector } from '../../src/analysis/calls.ts';
import { auditCollector } from '../../src/analysis/collect-audit.ts';
import { DEFAULT_ASSUMPTIONS } from '../../src/cost/assumptions.ts';
import { BUILT_IN_PRICES } from '../../src/cost/prices.ts';
import { parsePolicy } from '../../src/replay/parse-policy.ts';
import { replayFiles } from '../../src/replay/replay-files.ts';
import { buildReport } from '../../src/report/report.ts';
import { Warnings } from '../../src/session/warnings.ts';
import { findFiles } from '../../src/transcript/find-files.ts';

export async function collect(
  paths,
  collector,
  args,
  policies = [],
  { selection = {}, hookEnv = {}, ...assumptions } = {},
) {
  const warnings = new Warnings();
  const plan = {
    policies: policies.map(parsePolicy),
    assumptions: { ...DEFAULT_ASSUMPTIONS, ...assumptions },
    prices: BUILT_IN_PRICES,
    selection,
    hookEnv,
    summaryTokens: {},
  };
  const replayed = await replayFiles(await findFiles([paths].flat(), warnings), plan, collector, args, warnings);
  return { ...replayed, details: replayed.groups.map(({ detail }) => detail), warnings: warnings.list() };
}

/** The report and every call, in this process. */
export async function replay(paths, policies = [], options = {}) {
  const replayed = await collect(paths, callsCollector, undefined, policies, options);
  const calls = replayed.details.flatMap((rows) => JSON.parse(rows));
  return { ...buildReport(replayed, {}), calls, warnings: replayed.warnings };
}

export async function audit(paths, by = 'session', options = {}) {
  const args = { by, top: 5 };
  const { details, tally } = await collect(paths, auditCollector, args, [], options);
  return mergeAudit(details, tally.bill.sums.costUsd, args);
}

export function total(items) {
  return items.reduce((sum, { costUsd }) => sum + costUsd, 0);
}
