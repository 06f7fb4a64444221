import type { Assessment } from '../../advice/assess.ts';
import { compare } from '../../advice/compare.ts';
import type { Report } from '../../advice/report.ts';
import { headlinePolicy } from '../../breakdown/headline-policy.ts';
import { nameSessions } from '../../breakdown/sessions.ts';
import { parsePolicy } from '../../policies/parse-policy.ts';
import type { LoadedPolicy } from '../../record/load-policy.ts';
import { byReaction } from '../../simulator/assumptions.ts';
import { loadDetail } from './session-detail.ts';
import type { ExploreData } from './state.ts';

/** What `explore` shows, before secrets are masked. It opens on the policy that leads the report. */
export async function exploreData(assessment: Assessment, report: Report): Promise<ExploreData> {
  const { history, pricer } = assessment;
  const all: LoadedPolicy[] = [await headlinePolicy(assessment, report), ...history.policies];
  for (const { policy } of report.settings) all.push(await history.load(parsePolicy(policy)));
  const policies = [...new Map(all.map((policy) => [policy.choice.name, policy])).values()];

  const comparisons = await Promise.all(policies.map(({ choice }) => compare(assessment, choice.parts)));
  const savings = comparisons.map((comparison) => ({
    expected: comparison.bySession,
    reactions: byReaction((reaction) => comparison.bySessionUnder(reaction)),
  }));
  return {
    demo: report.demo,
    advice: report.recommendation.why,
    defaultsSavingUsd: report.recommendation.defaultsSavingUsd,
    policies: policies.map(({ choice }) => ({ policy: choice.name })),
    sessions: (await nameSessions(history)).map((session) => ({
      ...session,
      deltaUsd: savings.map(({ expected, reactions }) => ({
        expected: -(expected.get(session.sessionId) ?? 0),
        ...byReaction((reaction) => -(reactions[reaction].get(session.sessionId) ?? 0)),
      })),
    })),
    loadDetail: (sessionId) => loadDetail(pricer, policies, sessionId),
  };
}
