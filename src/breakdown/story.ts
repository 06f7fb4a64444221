import { sum } from '../base/lists.ts';
import type { History } from '../history/history.ts';
import type { Pricer } from '../history/pricer.ts';
import type { StoredSession } from '../history/stored-session.ts';
import type { LoadedPolicy } from '../record/load-policy.ts';
import { simulateScenario } from '../record/scenario.ts';
import { promptTokens } from '../session/usage.ts';
import { kindOf, type Turn } from '../simulator/trace.ts';
import { type Miss, missAt } from './misses.ts';

/** One session's main thread, request by request. A `request` counts from 1. */
export interface Story {
  sessionId: string;
  tokens: number[];
  requestUsd: number[];
  /** Under the policy that leads the report. Null where that changes no prompt of this thread. */
  simulatedTokens: number[] | null;
  simulatedCompactions: number[];
  compactions: { request: number; auto: boolean; fromTokens: number; toTokens: number }[];
  misses: (Miss & { request: number })[];
  /** What its subagents' own requests cost. */
  subagentUsd: number;
}

/** The record that holds a session, and the session's selected turns in it. Of several records, the fullest. */
export function findSession(
  history: History,
  sessionId: string,
): { session: StoredSession; own: number[] } | undefined {
  return history.sessions
    .filter(({ head }) => head.sessions.some((each) => each.sessionId === sessionId))
    .map((session) => {
      const { view } = session;
      const own = view.billed.flatMap((billed, index) =>
        billed && view.sessionIdOf(index) === sessionId ? index : [],
      );
      return { session, own };
    })
    .sort((a, b) => b.own.length - a.own.length)[0];
}

/** Undefined for a session with no request of its own to show, such as one known only by its total. */
export function tellStory(pricer: Pricer, policy: LoadedPolicy, sessionId: string): Story | undefined {
  const found = findSession(pricer.history, sessionId);
  if (!found) return undefined;
  const { view } = found.session;
  const turnAt = (index: number): Turn => view.trace.turns[index] as Turn;
  const isMain = (index: number): boolean => kindOf(view.trace, turnAt(index)) === 'main';
  const main = found.own.filter(isMain);
  if (main.length === 0) return undefined;

  const turnUsd = new Map<number, number>();
  for (const { turn, costUsd } of view.charges) turnUsd.set(turn, (turnUsd.get(turn) ?? 0) + costUsd);
  const { requests } = simulateScenario(view, pricer.scenario(policy, 'expected', 'targeted'));
  const tokens = main.map((index) => promptTokens(turnAt(index).usage));
  const simulated = main.map((index) => Math.round(requests[index]?.tokens ?? 0));
  return {
    sessionId,
    tokens,
    requestUsd: main.map((index) => turnUsd.get(index) ?? 0),
    simulatedTokens: simulated.every((size, at) => size === tokens[at]) ? null : simulated,
    simulatedCompactions: main.flatMap((index, at) => (requests[index]?.compaction === 'added' ? at + 1 : [])),
    compactions: main.flatMap((index, at) => {
      const { compaction, parent, usage } = turnAt(index);
      if (!compaction) return [];
      const fromTokens = promptTokens(turnAt(parent).usage);
      return { request: at + 1, auto: compaction.auto, fromTokens, toTokens: promptTokens(usage) };
    }),
    misses: main.flatMap((index, at) => {
      const miss = missAt(view, index);
      return miss ? { request: at + 1, ...miss } : [];
    }),
    subagentUsd: sum(found.own, (index) => (isMain(index) ? 0 : (turnUsd.get(index) ?? 0))),
  };
}
