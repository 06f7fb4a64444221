import { pushTo, sum } from '../base/lists.ts';
import { isOlderModel } from '../session/model.ts';
import { promptTokens } from '../session/usage.ts';
import type { CompactionCosts } from '../simulator/edit.ts';
import { type Facts, leastOf, noFacts, widen } from '../simulator/facts.ts';
import { isFast } from '../simulator/meter.ts';
import { firstPromptTokens } from '../simulator/prompt-cache.ts';
import { isCompactionCall, isDated, kindOf, modelOf, type Trace, type Turn, threadOf } from '../simulator/trace.ts';
import type { CallRecord } from './session-record.ts';

const COMPARED_REQUESTS = 30;
// Today's client puts no file back, so the model must fetch them. Older ones put back files of up to this size.
const PUT_BACK_TOKENS_A_TURN = 5000;

export function findFacts(trace: Trace, calls: CallRecord[]): Facts {
  const facts = noFacts();
  for (const turn of trace.turns) {
    const { olderClient } = threadOf(trace, turn);
    const kind = kindOf(trace, turn);
    const [tokens, model] = [promptTokens(turn.usage), modelOf(trace, turn)];
    facts.requests[kind][isDated(turn) ? turn.ttl : 'undated']++;
    facts.modelTokens[kind][model] = (facts.modelTokens[kind][model] ?? 0) + tokens;
    if (kind === 'main' && turn.timeMs !== null)
      widen(facts.mainModels, model, { firstMs: turn.timeMs, lastMs: turn.timeMs });
    if (isFast(trace, turn)) facts.fastRequests++;
    if (turn.compaction?.auto) facts.autoCompactions++;
    if (isCompactionCall(trace, turn)) continue;
    facts.peakTokens = Math.max(facts.peakTokens, tokens);
    if (olderClient) facts.olderClientPeakTokens = Math.max(facts.olderClientPeakTokens, tokens);
    if (olderClient && tokens > facts.uncappedPeakTokens && !isOlderModel(model)) facts.uncappedPeakTokens = tokens;
    if (kind === 'main' && turn.parent < 0) {
      facts.firstPromptTokens = Math.max(facts.firstPromptTokens, firstPromptTokens(trace, turn));
      facts.leastFirstTokens = leastOf(facts.leastFirstTokens, tokens);
    }
  }
  if (trace.turns.some(({ compaction }) => compaction)) facts.compactions = measureCompactions(trace, calls);
  const named = (kind: string): string[] => trace.parts.filter((part) => part.kind === kind).map(({ name }) => name);
  facts.definedTools = named('tool');
  facts.calledTools = [...new Set(calls.map(({ tool }) => tool))];
  return facts;
}

/** Each summary's size, and how much more the model read again in the requests after it than in those before. */
function measureCompactions(trace: Trace, calls: CallRecord[]): CompactionCosts[] {
  const { turns } = trace;
  const seen = new Set<string>();
  const againByTurn = new Map<number, CallRecord[]>();
  for (const call of calls) {
    if (call.program === null && call.tool !== 'Read') continue;
    const keys = call.files.map((file) => `${turns[call.turn]?.root} ${file}`);
    if (keys.some((key) => seen.has(key))) pushTo(againByTurn, call.turn, call);
    for (const key of keys) seen.add(key);
  }
  const next = new Map(turns.map(({ parent }, index) => [parent, index]));
  const walk = (from: number, step: (index: number) => number | undefined): number[] => {
    const indexes = [from];
    for (let at = step(from) ?? -1; at >= 0 && indexes.length < COMPARED_REQUESTS; at = step(at) ?? -1)
      indexes.push(at);
    return indexes;
  };

  return turns.flatMap((turn, index) => {
    if (!turn.compaction || turn.compaction.summaryTokens === 0) return [];
    const before = walk(turn.parent, (at) => (turns[at] as Turn).parent);
    const after = walk(index, (at) => next.get(at));
    const span = Math.min(before.length, after.length);
    const more = (of: (again: CallRecord[]) => number): number => {
      const total = (indexes: number[]): number => sum(indexes.slice(0, span), (at) => of(againByTurn.get(at) ?? []));
      return total(after) - total(before);
    };
    const putBack = turn.compaction.putBackTokens;
    return {
      summaryTokens: turn.compaction.summaryTokens,
      rereadTokens: putBack + more((again) => sum(again, ({ tokens }) => tokens)),
      extraTurns: putBack / PUT_BACK_TOKENS_A_TURN + more((again) => Number(again.length > 0)),
    };
  });
}
