import type { Comparison } from '../../advice/compare.ts';
import { type CallRow, callRows } from '../../breakdown/calls.ts';
import { type Miss, missAt } from '../../breakdown/misses.ts';
import type { PromptCost } from '../../breakdown/prompts.ts';
import { findSession, promptsBehind } from '../../breakdown/story.ts';
import type { History } from '../../history/history.ts';
import { Quoter } from '../../history/quote.ts';
import { billedCalls } from '../../record/calls/describe-call.ts';
import { scenarioQuestion, simulateScenario } from '../../record/scenario.ts';
import type { CallRecord } from '../../record/session-record.ts';
import { promptTokens } from '../../session/usage.ts';
import { type ByReaction, byReaction } from '../../simulator/assumptions.ts';
import type { SizeMethod } from '../../simulator/token-sizes.ts';
import { type Turn, threadOf } from '../../simulator/trace.ts';

export interface Tried {
  policy: string;
  comparison: Comparison;
}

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

export interface DetailPrompt extends PromptCost {
  kind: 'prompt';
  request: number;
  /** The context that it started from. */
  tokens: number;
}

/** A row of an open session. A miss has its own, since its request may have made no call. */
export type DetailRow = DetailPrompt | DetailCall | DetailMiss;

export interface SessionDetail {
  requests: DetailRequest[];
  /** By policy. */
  simulated: ByReaction<Simulated>[];
  rows: DetailRow[];
}

/** One session, request by request. */
export async function loadDetail(history: History, tried: Tried[], sessionId: string): Promise<SessionDetail> {
  const found = findSession(history, sessionId);
  if (!found) return { requests: [], simulated: [], rows: [] };
  const { session, own } = found;
  const { view } = session;
  const { trace, details } = view;
  const positions = new Map(own.map((index, position) => [index, position]));

  // A setting gives one scenario for every reaction.
  const byScenario = new Map<string, Simulated>();
  const simulated = tried.map(({ comparison }) =>
    byReaction((reaction) => {
      const scenario = comparison.scenario('after', reaction);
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
  // Outcomes go by the policy's own name, without the baseline that lies under it.
  const judging = tried
    .map(({ policy, comparison: { after } }) => ({ ...after, choice: { ...after.choice, name: policy } }))
    .filter(({ choice, outcomesKey }) => choice.name !== '' && outcomesKey !== undefined);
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
  const prompts = (await promptsBehind(session, own)).map(
    (prompt): DetailPrompt => ({ ...prompt, kind: 'prompt', tokens: prompt.contextTokens }),
  );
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
    rows: [...prompts, ...misses, ...(await new Quoter([session]).calls<DetailCall>(rows))].sort(
      (a, b) => a.request - b.request,
    ),
  };
}
