import type { Assessment } from '../advice/assess.ts';
import { compare } from '../advice/compare.ts';
import { sum } from '../base/lists.ts';
import { cacheTtl } from '../policies/cache-ttl.ts';
import { builtInPart } from '../policies/parse-policy.ts';
import type { SessionView } from '../record/session-view.ts';
import { isDated, kindOf, type ThreadKind, type Ttl } from '../simulator/trace.ts';

/** The same requests under the other cache lifetime. `deltaUsd` is negative when that would have been cheaper. */
export interface TtlSwitch {
  requests: number;
  undatedRequests: number;
  deltaUsd: number;
}

export type TtlSwitches = Record<`${ThreadKind}To${Ttl}`, TtlSwitch>;

export type TtlCount = [kind: ThreadKind, ttl: Ttl, requests: number, undatedRequests: number];

/** The dollars are those of the `cache-ttl` setting alone. */
export async function priceOtherTtl(assessment: Assessment, counts: TtlCount[]): Promise<TtlSwitches> {
  const price = async (kind: ThreadKind, to: Ttl): Promise<TtlSwitch> => {
    const { savingUsd } = await compare(assessment, [builtInPart(cacheTtl, { [kind]: to })]);
    const switched = counts.filter(([ofKind, ttl]) => ofKind === kind && ttl !== to);
    return {
      requests: sum(switched, (count) => count[2]),
      undatedRequests: sum(switched, (count) => count[3]),
      deltaUsd: 0 - savingUsd,
    };
  };
  return {
    mainTo1h: await price('main', '1h'),
    mainTo5m: await price('main', '5m'),
    subagentsTo1h: await price('subagents', '1h'),
    subagentsTo5m: await price('subagents', '5m'),
  };
}

export function countTtls({ trace, billed }: SessionView): TtlCount[] {
  const counts = new Map<string, TtlCount>();
  trace.turns.forEach((turn, index) => {
    if (!billed[index]) return;
    const kind = kindOf(trace, turn);
    const count = counts.get(kind + turn.ttl) ?? [kind, turn.ttl, 0, 0];
    count[isDated(turn) ? 2 : 3]++;
    counts.set(kind + turn.ttl, count);
  });
  return [...counts.values()];
}
