import { sum } from '../../base/lists.ts';
import { carriedUsd } from '../../simulator/carrying-costs.ts';
import { threadOf } from '../../simulator/trace.ts';
import type { SessionView } from '../session-view.ts';
import type { ObservedReaction } from './observe-hooks.ts';

/** What hooks that were installed at the time did. */
export interface ObservedHooks {
  denials: number;
  rewrites: number;
  reactions: Record<ObservedReaction, number>;
  /** The requests spent on the denied file, after the denials that did not lead to paging. */
  unpagedTurns: number;
  /** The part of that done by the plugin that hookreplay exports. */
  plugin: {
    sessions: number;
    denials: number;
    reactions: Record<ObservedReaction, number>;
    leaks: number;
    leakUsd: number;
    cleaned: number;
    bytesBefore: number;
    bytesAfter: number;
  };
}

export function nothingObserved(): ObservedHooks {
  const reactions = (): Record<ObservedReaction, number> => ({
    targeted: 0,
    window: 0,
    delegate: 0,
    page: 0,
    other: 0,
    none: 0,
  });
  const plugin = {
    sessions: 0,
    denials: 0,
    reactions: reactions(),
    leaks: 0,
    leakUsd: 0,
    cleaned: 0,
    bytesBefore: 0,
    bytesAfter: 0,
  };
  return { denials: 0, rewrites: 0, reactions: reactions(), unpagedTurns: 0, plugin };
}

/** Undefined for the usual session, which no hook touched. */
export function tallyObserved(view: SessionView): ObservedHooks | undefined {
  const { trace, details, billed, head } = view;
  if (details.observed.length + head.withShunt.length === 0) return undefined;
  const observed = nothingObserved();
  const { plugin } = observed;
  const pluginSessions = new Set<string>();
  for (const { call, turn, what, ours, reaction, turnsSpent, bytesBefore, bytesAfter } of details.observed) {
    if (!billed[turn]) continue;
    if (what === 'leak') {
      plugin.leaks++;
      plugin.leakUsd += carriedUsd(view.costs.calls.get(call));
    } else if (what === 'changed') {
      observed.rewrites++;
      if (!ours) continue;
      pluginSessions.add(view.sessionIdOf(turn));
      plugin.cleaned++;
      plugin.bytesBefore += bytesBefore ?? 0;
      plugin.bytesAfter += bytesAfter ?? 0;
    } else {
      for (const counts of ours ? [observed, plugin] : [observed]) {
        counts.denials++;
        if (reaction) counts.reactions[reaction]++;
      }
      if (reaction !== 'page') observed.unpagedTurns += turnsSpent ?? 0;
    }
  }
  trace.turns.forEach((turn, index) => {
    const { sessionId } = threadOf(trace, turn);
    if (billed[index] && head.withShunt.includes(sessionId)) pluginSessions.add(sessionId);
  });
  plugin.sessions = pluginSessions.size;
  return observed;
}

/** Recorded denials of a read after which the model did something. */
export function followedDenials({ reactions }: ObservedHooks): number {
  return sum(Object.values(reactions), Number) - reactions.none;
}
