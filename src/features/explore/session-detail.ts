import { type CallRow, callRows } from '../../breakdown/calls.ts';
import { type Miss, missAt } from '../../breakdown/misses.ts';
import { findSession } from '../../breakdown/story.ts';
import type { Pricer } from '../../history/pricer.ts';
import { Quoter } from '../../history/quote.ts';
import { billedCalls } from '../../record/calls/describe-call.ts';
import type { LoadedPolicy } from '../../record/load-policy.ts';
import { scenarioQuestion, simulateScenario } from '../../record/scenario.ts';
import type { CallRecord } from '../../record/session-record.ts';
import { promptTokens } from '../../session/usage.ts';
import { type ByReaction, byReaction } from '../../simulator/assumptions.ts';
import type { SizeMethod } from '../../simulator/token-sizes.ts';
import { type Turn, threadOf } from '../../simulator/trace.ts';

export interface DetailRequest {
  /** `main`, or the subagent's type and id. */
  thread: string;
  tokens: number;
  missed: boolean;
  compacted: boolean;
}

/** A session under one policy and reaction. Both go by position in `SessionDetail.requests`. */
export interface Simulated {
  tokens: number[];
  compactedAt: number[];
}

export interface DetailCall extends CallRow {
  kind: 'call';
  /** Position in `SessionDetail.requests`. */
  request: number;
  bytes: number;
  sizeMethod: SizeMethod;
  writeUsd: number;
  readUsd: number;
}

export interface DetailMiss extends Miss {
  kind: 'miss';
  request: number;
}

/** A row of an open session. A miss has its own, since its request may have made no call. */
export type DetailRow = DetailCall | DetailMiss;

export interface SessionDetail {
  requests: DetailRequest[];
  /** By policy. */
  simulated: ByReaction<Simulated>[];
  rows: DetailRow[];
}

/** One session, request by request. */
export async function loadDetail(pricer: Pricer, policies: LoadedPolicy[], sessionId: string): Promise<SessionDetail> {
  const found = findSession(pricer.history, sessionId);
  if (!found) return { requests: [], simulated: [], rows: [] };
  const { session, own } = found;
  const { view } = session;
  const { trace, details } = view;
  const positions = new Map(own.map((index, position) => [index, position]));

  // A setting gives one scenario for every reaction.
  const byScenario = new Map<string, Simulated>();
  const simulated = policies.map((policy) =>
    byReaction((reaction) => {
      const scenario = pricer.scenario(policy, 'expected', reaction);
      const { key } = scenarioQuestion(scenario);
      if (!byScenario.has(key)) {
        const { requests } = simulateScenario(view, scenario);
        byScenario.set(key, {
          tokens: own.map((index) => requests[index]?.tokens ?? 0),
          compactedAt: own.flatMap((index, at) => (requests[index]?.compaction === 'added' ? at : [])),
        });
      }
      return byScenario.get(key) as Simulated;
    }),
  );

  const calls = billedCalls(view).filter((call) => positions.has(details.calls[call]?.turn ?? -1));
  const judging = policies.filter(({ outcomesKey }) => outcomesKey !== undefined);
  const rows = callRows(view, judging, calls).map((row, at) => {
    const call = calls[at] as number;
    const { turn, bytes, sizeMethod } = details.calls[call] as CallRecord;
    const { writeUsd = 0, readUsd = 0 } = view.costs.calls.get(call) ?? {};
    const request = positions.get(turn) ?? 0;
    return { ...row, kind: 'call' as const, request, bytes, sizeMethod: sizeMethod ?? 'default', writeUsd, readUsd };
  });
  const misses = own.flatMap((index, request): DetailMiss[] => {
    const miss = missAt(view, index);
    return miss ? [{ ...miss, kind: 'miss', request }] : [];
  });
  return {
    requests: own.map((index) => {
      const turn = trace.turns[index] as Turn;
      const { agentId, agentType } = threadOf(trace, turn);
      return {
        thread: agentId === undefined ? 'main' : `${agentType ?? 'subagent'} ${agentId.slice(-6)}`,
        tokens: promptTokens(turn.usage),
        missed: turn.miss !== null,
        compacted: turn.compaction !== null,
      };
    }),
    simulated,
    rows: [...misses, ...(await new Quoter([session]).calls<DetailCall>(rows))].sort((a, b) => a.request - b.request),
  };
}
