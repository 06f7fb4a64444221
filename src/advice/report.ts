import { breathe } from '../base/breathe.ts';
import type { LiveMeasurement } from '../live/measure-summaries.ts';
import type { ObservedHooks } from '../record/calls/tally-observed.ts';
import type { Assumptions } from '../simulator/assumptions.ts';
import { type About, describeHistory } from './actual.ts';
import type { Assessment, PageShare } from './assess.ts';
import { type PolicyResult, policyResult } from './policy-result.ts';
import { type Advice, recommend, recommendAmong } from './recommend.ts';

export interface Report extends About, Advice {
  /** The advice comes from a search of settings and hooks, and not from policies that the user named. */
  searched: boolean;
  policies: PolicyResult[];
  assumptions: Assumptions & PageShare;
  observed: ObservedHooks;
  live?: LiveMeasurement;
}

export interface ReportOptions {
  demo?: boolean;
  search?: boolean;
  /** `apply` with no arguments would read this same history. */
  plainApply?: boolean;
}

export async function buildReport(assessment: Assessment, options: ReportOptions): Promise<Report> {
  const { history, bill, pricer, share } = assessment;
  const about = describeHistory(assessment, options.demo === true);
  const policies: PolicyResult[] = [];
  for (const policy of history.policies) {
    await breathe();
    policies.push(await policyResult(assessment, policy));
  }
  return {
    ...about,
    policies,
    searched: options.search === true,
    ...(await (options.search
      ? recommend(assessment, options.plainApply === true)
      : recommendAmong(assessment, policies))),
    assumptions: { ...pricer.assumptions, ...share },
    observed: bill.observed,
  };
}

/** The simulated bill that leads a report, and the policy that it is of. */
export function simulatedBill({ baseline, policies, recommendation, searched }: Report): {
  costUsd: number;
  policy: string | null;
} {
  const { policy, savingUsd } = recommendation;
  if (searched || policy !== null) return { costUsd: baseline.costUsd - savingUsd, policy };
  const judged = policies.filter(({ verdict }) => verdict !== null);
  const [best] = (judged.length > 0 ? judged : policies).toSorted((a, b) => (b.savingUsd ?? 0) - (a.savingUsd ?? 0));
  return { costUsd: baseline.costUsd - (best?.savingUsd ?? 0), policy: best?.policy ?? null };
}
