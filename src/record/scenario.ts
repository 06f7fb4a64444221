import { keyOf } from '../base/hash.ts';
import type { Options } from '../policy-contract/options.ts';
import type { Setting } from '../policy-contract/setting.ts';
import { promptTokens } from '../session/usage.ts';
import type { Assumptions, Conduct } from '../simulator/assumptions.ts';
import type { Edit, Rule } from '../simulator/edit.ts';
import { type ReactionRule, reactionRule } from '../simulator/reaction-rule.ts';
import { simulate } from '../simulator/simulate.ts';
import type { SimulatedRequest } from '../simulator/simulated-request.ts';
import { type Turn, threadOf } from '../simulator/trace.ts';
import type { LoadedPolicy } from './load-policy.ts';
import type { Question, SessionView } from './session-view.ts';

export interface ResolvedSetting {
  key: string;
  setting: Setting;
  options: Options;
}

/** Which of a policy's changes count. Under `bounds`, every output whose command was rewritten vanishes too. */
export type Counted = 'all' | 'bounds' | 'all-but-denials';

/** What the calls of a policy met, and what the model is taken to do about it. */
export interface CallScenario {
  key: string;
  policy: LoadedPolicy;
  reaction: Conduct;
  assumptions: Assumptions;
  counted: Counted;
}

/** A policy with every assumption fixed: one simulation of a session. */
export interface Scenario {
  calls: CallScenario | undefined;
  settings: ResolvedSetting[];
}

export function callScenario(
  policy: LoadedPolicy,
  reaction: Conduct,
  assumptions: Assumptions,
  counted: Counted,
): CallScenario {
  return { key: keyOf([policy.outcomesKey, reaction, assumptions, counted]), policy, reaction, assumptions, counted };
}

export function simulateScenario(
  view: SessionView,
  { calls, settings }: Scenario,
): { requests: SimulatedRequest[]; netTokens: number } {
  const rules = settings.map(({ setting, options }) => setting.rule(view.trace, options, view.prices));
  const reacting = calls && reactTo(view, calls);
  if (reacting) rules.push(reacting);
  if (calls?.policy.policy.overheadTokens) rules.push(overheadRule(view, calls.policy));
  let netTokens = 0;
  for (const { change, ownTokens, fetchedTokens } of reacting?.reacted ?? [])
    if (view.billed[change.turn]) netTokens += ownTokens + fetchedTokens;
  return { requests: simulate(view.priced, rules), netTokens };
}

function reactTo(
  view: SessionView,
  { policy, reaction, assumptions, counted }: CallScenario,
): ReactionRule | undefined {
  if (policy.outcomesKey === undefined) return undefined;
  const { changes, bounds, touched } = view.outcomes(policy.outcomesKey);
  let chosen = (counted === 'bounds' && bounds) || changes;
  if (counted === 'all-but-denials') {
    const denied = new Set<number | null>(touched.flatMap(({ call, decision }) => (decision === 'deny' ? call : [])));
    chosen = changes.filter(({ call }) => !denied.has(call));
  }
  return chosen.length > 0 ? reactionRule(view.trace, chosen, reaction, assumptions) : undefined;
}

function overheadRule({ trace, head }: SessionView, { policy }: LoadedPolicy): Rule {
  const edits: Edit[] = [{ kind: 'resize-standing', tokens: policy.overheadTokens ?? 0, front: false }];
  // A session that ran with our shunt has a shunt's standing text in its bill already.
  const exempt = policy.thresholds ? head.withShunt : [];
  return { before: (turn) => (exempt.includes(threadOf(trace, turn).sessionId) ? undefined : edits) };
}

/** A scenario's effect on the selected requests. A figure that is left out is 0. */
export interface SessionEffect {
  /** By the record's session ids. */
  deltaUsd: number[];
  extraTurns?: number;
  netTokens?: number;
  compactions?: number;
  /** The most that any prompt grew, selected or not, rounded up. */
  growthTokens?: number;
}

export function scenarioQuestion(scenario: Scenario): Question<SessionEffect> {
  const { calls, settings } = scenario;
  return {
    key: `${calls?.key ?? ''}+${settings.map(({ key }) => key).join('+')}`,
    fleeting: calls?.policy.usersOwn,
    answer(view) {
      const { requests, netTokens } = simulateScenario(view, scenario);
      const { trace, billed, head } = view;
      const places = trace.threads.map((thread) =>
        head.sessions.findIndex(({ sessionId }) => sessionId === thread.sessionId),
      );
      const deltaUsd = head.sessions.map(() => 0);
      let [extraTurns, compactions, growth] = [0, 0, 0];
      requests.forEach((request, index) => {
        growth = Math.max(growth, request.tokens - promptTokens((trace.turns[index] as Turn).usage));
        if (!billed[index]) return;
        const place = places[trace.turns[index]?.thread ?? 0] ?? 0;
        deltaUsd[place] = (deltaUsd[place] ?? 0) + request.deltaUsd;
        extraTurns += request.extraTurns;
        if (request.compaction) compactions += request.compaction === 'added' ? 1 : -1;
      });
      return {
        deltaUsd,
        extraTurns: extraTurns || undefined,
        netTokens: netTokens || undefined,
        compactions: compactions || undefined,
        growthTokens: Math.ceil(growth) || undefined,
      };
    },
  };
}
