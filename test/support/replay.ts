import { Assessment } from '../../src/advice/assess.ts';
import { buildReport } from '../../src/advice/report.ts';
import { Warnings } from '../../src/base/warnings.ts';
import { buildAudit } from '../../src/breakdown/audit.ts';
import { streamCalls } from '../../src/features/calls/stream-calls.ts';
import { loadHistory } from '../../src/history/load-history.ts';
import { parsePolicy } from '../../src/policies/parse-policy.ts';
import { BUILT_IN_PRICES } from '../../src/pricing/prices.ts';
import { DEFAULT_ASSUMPTIONS } from '../../src/simulator/assumptions.ts';
import { findFiles } from '../../src/transcript/find-files.ts';

export function planOf(
  policies,
  { selection = {}, hookEnv = {}, hooks = {}, pageShare, search, inPlace = [], summaryCostUsd, ...assumptions } = {},
) {
  return {
    policies: policies.map(parsePolicy),
    assumptions: { ...DEFAULT_ASSUMPTIONS, ...assumptions },
    prices: BUILT_IN_PRICES,
    selection,
    hooks: { env: hookEnv, leakLines: assumptions.leakLines ?? 350, ...hooks },
    summaryTokens: {},
    pageShare,
    summaryCostUsd,
    inPlace: inPlace.flatMap((policy) => parsePolicy(policy).parts),
  };
}

export async function assess(paths, policies = [], options = {}, reading = {}) {
  const warnings = new Warnings();
  const files = await findFiles([paths].flat(), warnings);
  return new Assessment(await loadHistory(files, planOf(policies, options), warnings, reading));
}

/** What a collector takes from each session's text. */
export async function collect(paths, collector, args, policies) {
  const { history } = await assess(paths, policies, {}, { collector, args });
  return { details: history.sessions.map(({ collected }) => collected) };
}

/** The report and every call, in this process. */
export async function replay(paths, policies = [], options = {}) {
  const assessment = await assess(paths, policies, options);
  const report = await buildReport(assessment, options);
  const calls = [];
  for await (const batch of streamCalls(assessment.history)) calls.push(...batch);
  return { ...report, calls, warnings: assessment.history.warnings.list() };
}

export async function audit(paths, by = 'session', options = {}) {
  return buildAudit(await assess(paths, [], options), { by, top: 5 });
}

export function total(items) {
  return items.reduce((sum, { costUsd }) => sum + costUsd, 0);
}
