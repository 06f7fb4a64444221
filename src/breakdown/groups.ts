import { dayOf } from '../base/days.ts';
import { compareText, dearestFirst } from '../base/lists.ts';
import type { BilledCharge, Question, SessionView } from '../record/session-view.ts';
import { promptTokens } from '../session/usage.ts';
import { carriedUsd } from '../simulator/carrying-costs.ts';
import { type Turn, threadOf } from '../simulator/trace.ts';
import { toolKey } from './causes.ts';
import { type Grouping, isOrdered } from './groupings.ts';
import { nameMark } from './names.ts';

export interface Group {
  key: string;
  costUsd: number;
  /** Requests, or calls when grouped by tool or file. */
  count: number;
}

/** Sessions and blocks carry more than a sum, and are gathered apart. */
export type PlainGrouping = Exclude<Grouping, 'session' | 'block'>;

export const UNDATED = 'undated';

const BANDS = [
  { upTo: 50_000, key: 'up to 50k' },
  { upTo: 100_000, key: '50k to 100k' },
  { upTo: 200_000, key: '100k to 200k' },
  { upTo: 400_000, key: '200k to 400k' },
  { upTo: Infinity, key: 'over 400k' },
];

/** Under `source`, a key is a transcript's name: the paths that a run was given are no part of a session. */
export function groupsQuestion(by: PlainGrouping): Question<Group[]> {
  return {
    key: `${by} ${Intl.DateTimeFormat().resolvedOptions().timeZone}`,
    topic: 'audit groups',
    answer: (view) =>
      mergeGroups(
        by === 'tool' || by === 'file'
          ? groupResults(view, by)
          : view.charges.map((charge) => ({
              key: keyOfCharge(charge, by, view),
              costUsd: charge.costUsd,
              count: Number(charge.kind === 'request'),
            })),
      ),
  };
}

function keyOfCharge(charge: BilledCharge, by: Exclude<PlainGrouping, 'tool' | 'file'>, view: SessionView): string {
  const { trace, details } = view;
  const { sessionId, timeMs } = charge;
  // A run's total does not say which of its requests the unlogged usage was.
  const byTurn = (keyOf: (turn: Turn, index: number) => string): string => {
    const indexes = details.runs[charge.run]?.turns ?? [charge.turn];
    const keys = new Set(indexes.map((index) => keyOf(trace.turns[index] as Turn, index)));
    return keys.size === 1 ? [...keys].join() : `not logged by ${by}`;
  };
  switch (by) {
    case 'project':
      return view.projectOf(sessionId);
    case 'model':
      return charge.model;
    case 'source':
      return charge.source.file;
    case 'branch':
      return byTurn((_, index) => details.requests[index]?.branch || 'no branch');
    case 'context':
      return byTurn(({ usage }) => BANDS.find(({ upTo }) => promptTokens(usage) <= upTo)?.key ?? '');
    case 'agent':
      return byTurn((turn) => {
        const { agentId, agentType } = threadOf(trace, turn);
        return agentId === undefined ? 'main' : (agentType ?? 'subagent');
      });
    default:
      if (timeMs === null) return UNDATED;
      return by === 'week' ? mondayOf(timeMs) : dayOf(timeMs).slice(0, by === 'day' ? undefined : -3);
  }
}

function mondayOf(timeMs: number): string {
  const date = new Date(timeMs);
  return dayOf(date.setDate(date.getDate() - ((date.getDay() + 6) % 7)));
}

function groupResults({ details, costs, billed }: SessionView, by: 'tool' | 'file'): Group[] {
  return details.calls.flatMap((call, index) => {
    const costUsd = carriedUsd(costs.calls.get(index));
    const count = Number(billed[call.turn]);
    if (costUsd === 0 && count === 0) return [];
    const keys = by === 'tool' ? [toolKey(call)] : call.files.map(nameMark);
    return keys.map((key) => ({ key, costUsd: costUsd / keys.length, count }));
  });
}

export function mergeGroups(groups: Group[]): Group[] {
  const merged = new Map<string, Group>();
  for (const { key, costUsd, count } of groups) {
    const kept = merged.get(key) ?? { key, costUsd: 0, count: 0 };
    kept.costUsd += costUsd;
    kept.count += count;
    merged.set(key, kept);
  }
  return [...merged.values()];
}

export function sortGroups(groups: Group[], by: PlainGrouping): Group[] {
  const bandOf = ({ key }: Group): number => BANDS.findIndex((band) => band.key === key) + 1 || BANDS.length + 1;
  if (by === 'context') return groups.sort((a, b) => bandOf(a) - bandOf(b));
  return groups.sort(isOrdered(by) ? (a, b) => compareText(a.key, b.key) : dearestFirst);
}
