import type { Assessment } from '../../advice/assess.ts';
import { compare } from '../../advice/compare.ts';
import { type Report, simulatedBill } from '../../advice/report.ts';
import { partsNamed } from '../../breakdown/next-steps.ts';
import { nameSessions } from '../../breakdown/sessions.ts';
import { byReaction } from '../../simulator/assumptions.ts';
import { loadDetail, type Tried } from './session-detail.ts';
import type { ExploreData } from './state.ts';

/** What `explore` shows, before secrets are masked. It opens on the policy that leads the report. */
export async function exploreData(assessment: Assessment, report: Report): Promise<ExploreData> {
  const { history } = assessment;
  const settings = report.settings.filter(({ status }) => status !== 'default');
  const tried: Tried[] = [];
  for (const policy of new Set([simulatedBill(report), ...report.policies, ...settings].map((row) => row.policy)))
    tried.push({ policy: policy ?? '', comparison: await compare(assessment, partsNamed(assessment, policy)) });

  const toBaseline = (await compare(assessment, [])).baselineDeltaBySession;
  const savings = tried.map(({ comparison }) => ({
    expected: comparison.bySession,
    ...byReaction((reaction) => comparison.bySessionUnder(reaction)),
  }));
  return {
    demo: report.demo,
    advice: report.recommendation.why,
    baselineWhy: report.baseline.why,
    policies: tried.map(({ policy }) => ({ policy })),
    sessions: (await nameSessions(history)).map((session) => ({
      ...session,
      baselineUsd: session.costUsd + (toBaseline.get(session.sessionId) ?? 0),
      savingUsd: savings.map((saving) => ({
        expected: saving.expected.get(session.sessionId) ?? 0,
        ...byReaction((reaction) => saving[reaction].get(session.sessionId) ?? 0),
      })),
    })),
    loadDetail: (sessionId) => loadDetail(history, tried, sessionId),
  };
}
