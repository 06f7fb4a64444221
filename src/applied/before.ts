// What `verify` needs to know of the sessions before a change. Claude Code deletes them after 30 days.

import * as z from 'zod';
import type { Assessment } from '../advice/assess.ts';
import { addNumbers } from '../base/number-trees.ts';
import type { History } from '../history/history.ts';
import type { Question } from '../record/session-view.ts';
import { isCompactionCall, kindOf, modelOf, type ThreadKind } from '../simulator/trace.ts';
import { toolTokensIn } from './tool-tokens.ts';

const habitsSchema = z.object({
  ttl: z.enum(['5m', '1h']).nullable(),
  model: z.string().nullable(),
  /** What the tools that were denied added to a prompt, at its front and at its end. */
  toolTokens: z.object({ front: z.number(), end: z.number() }).nullable(),
});

export const beforeSchema = z.object({
  costUsd: z.number(),
  sessions: z.number(),
  requests: z.number(),
  /** The requests whose cost is known. */
  pricedRequests: z.number(),
  /** What was usual in the latest sessions. Null where they do not show it. */
  main: habitsSchema,
  subagents: habitsSchema,
});
export type Before = z.infer<typeof beforeSchema>;
type Habits = z.infer<typeof habitsSchema>;

/** Requests by what they used, and sums over those whose tools were recorded. */
interface Tally {
  ttls: Record<string, number>;
  models: Record<string, number>;
  tools: { requests: number; front: number; end: number };
}

// Older sessions tell of older clients and plans.
const RECENT_SESSIONS = 10;

export function figuresBefore({ history, bill }: Assessment, deniedTools: string[]): Before {
  const question = tallyQuestion(deniedTools);
  const habitsOf = (kind: ThreadKind): Habits => {
    const total = noTally();
    const having = latestFirst(history).filter(({ head }) => Object.keys(head.facts.modelTokens[kind]).length > 0);
    for (const session of having.slice(0, RECENT_SESSIONS)) addNumbers(total, session.ask(question)[kind]);
    const { requests, front, end } = total.tools;
    const known = requests > 0 && deniedTools.length > 0;
    return {
      ttl: commonest(total.ttls) as Habits['ttl'],
      model: commonest(total.models),
      toolTokens: known ? { front: Math.round(front / requests), end: Math.round(end / requests) } : null,
    };
  };
  const { costUsd, sessions, requests, unmeasuredRequests } = bill.sums;
  const pricedRequests = requests - unmeasuredRequests;
  return { costUsd, sessions, requests, pricedRequests, main: habitsOf('main'), subagents: habitsOf('subagents') };
}

export function latestFirst({ sessions }: History): History['sessions'] {
  return sessions.toSorted((a, b) => (b.head.lastMs ?? 0) - (a.head.lastMs ?? 0));
}

function noTally(): Tally {
  return { ttls: {}, models: {}, tools: { requests: 0, front: 0, end: 0 } };
}

function commonest(counts: Record<string, number>): string | null {
  return Object.entries(counts).sort((a, b) => b[1] - a[1])[0]?.[0] ?? null;
}

function tallyQuestion(deniedTools: string[]): Question<Record<ThreadKind, Tally>> {
  return {
    key: `habits ${deniedTools.join('|')}`,
    topic: 'apply',
    answer({ trace, billed, prices }) {
      const tallies = { main: noTally(), subagents: noTally() };
      const tokensOf = toolTokensIn(trace, deniedTools, prices);
      trace.turns.forEach((turn, index) => {
        if (!billed[index] || isCompactionCall(trace, turn)) return;
        const { ttls, models, tools } = tallies[kindOf(trace, turn)];
        const model = modelOf(trace, turn);
        ttls[turn.ttl] = (ttls[turn.ttl] ?? 0) + 1;
        // A model with no price cannot be gone back to, and its name may hold an account's id.
        if (prices.standardCard(model).priced) models[model] = (models[model] ?? 0) + 1;
        const tokens = tokensOf(turn);
        if (tokens) addNumbers(tools, { requests: 1, ...tokens });
      });
      return tallies;
    },
  };
}
