// The estimate: the sessions since, simulated with some changes put back to what was there before.
import type { Assessment } from '../../advice/assess.ts';
import { compareWhole } from '../../advice/compare.ts';
import { pushTo, sum } from '../../base/lists.ts';
import { COST_OPTIONS, type CostOptions, meanCosts } from '../../policies/compaction-costs.ts';
import { builtInPart, type PolicyPart } from '../../policies/parse-policy.ts';
import type { Reversing } from '../../policy-contract/lifecycle.ts';
import type { Options } from '../../policy-contract/options.ts';
import type { Credit } from './credit.ts';
import type { SessionSince } from './sessions-since.ts';
import type { StandingChange } from './standing-changes.ts';

export type Credits = Map<StandingChange, Credit>;

export interface Saving {
  /** What each session would have cost more. */
  each: Map<SessionSince, number>;
  savingUsd: number;
  worstSavingUsd: number;
}

/** A change is reversed only in the sessions that it acted on. */
export async function savingOf(assessment: Assessment, sessions: SessionSince[], credits: Credits): Promise<Saving> {
  const changes = [...credits.keys()];
  const given: Partial<CostOptions> = Object.assign(
    {},
    ...changes.map(({ application }) => application.compactionCosts),
  );
  const measured = { ...measuredCosts(sessions), ...given };
  const acting = (session: SessionSince): StandingChange[] =>
    changes.filter((change) => session.shown.get(change)?.inForce);
  const alike = new Map<string, SessionSince[]>();
  for (const session of sessions)
    pushTo(alike, String(acting(session).map((change) => changes.indexOf(change))), session);

  const each = new Map<SessionSince, number>();
  let leastUsd = 0;
  for (const group of alike.values()) {
    const byHead = new Map(group.map((session) => [session.head, session]));
    const narrowed = assessment.narrowed(({ head }) => byHead.has(head));
    const ordered = narrowed.history.sessions.map(({ head }) => byHead.get(head) as SessionSince);
    const own = new Map(acting(group[0] as SessionSince).map((change) => [change, credits.get(change) as Credit]));
    for (const { share, values } of mixes(own)) {
      const without = await compareWhole(narrowed, [], reversed(values, own, measured));
      for (const [at, session] of ordered.entries())
        each.set(session, (each.get(session) ?? 0) - share * without.savingIn([at]));
      leastUsd -= share * (await compareWhole(narrowed, [], reversed(values, own, given))).bestSavingUsd;
    }
  }
  const savingUsd = sum(each.values(), Number);
  return { each, savingUsd, worstSavingUsd: Math.min(savingUsd, leastUsd) };
}

/** These compactions really happened, so what they cost is measured, however few they are. */
export function measuredCosts(sessions: SessionSince[]): CostOptions | undefined {
  const seen = sessions.flatMap(({ head }) => head.facts.compactions);
  return seen.length > 0 ? meanCosts(seen) : undefined;
}

/** Lays each change's shares along one line, and cuts it wherever any ends. So each value has its share, in few simulations. */
function mixes(credits: Credits): { share: number; values: Map<StandingChange, string> }[] {
  const stretches = [...credits].flatMap(([change, { moved }]) => {
    let end = 0;
    return moved.map(([value, share]) => {
      const start = end;
      end += share;
      return { change, value, start, end };
    });
  });
  const cuts = [...new Set(stretches.map(({ end }) => end))].sort((a, b) => a - b);
  return cuts.map((cut, at) => ({
    share: cut - (cuts[at - 1] ?? 0),
    values: new Map(
      stretches.filter(({ start, end }) => start < cut && cut <= end).map(({ change, value }) => [change, value]),
    ),
  }));
}

function reversed(values: Map<StandingChange, string>, credits: Credits, costs: Partial<CostOptions>): PolicyPart[] {
  const others: Reversing['others'] = {};
  for (const [{ setting, watched }, earlier] of values) others[setting] = { to: watched?.to, earlier };
  return [...values].flatMap(([change, value]) => {
    const options = change.watched?.watch.reverse?.(value, { before: credits.get(change)?.before ?? {}, others });
    if (!change.watched || !options) return [];
    return builtInPart(change.watched.definition, { ...(compacts(change) && costs), ...options } as Options);
  });
}

export function compacts({ watched }: StandingChange): boolean {
  return Object.keys(COST_OPTIONS).every((key) => key in (watched?.definition.options ?? {}));
}
