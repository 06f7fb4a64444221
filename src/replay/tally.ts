import { joinHealth } from '../policy/combine.ts';
import type { Warnings } from '../session/warnings.ts';
import { nothingObserved, type ObservedHooks, observeHooks } from './observed-hooks.ts';
import type { Replay } from './replay-session.ts';
import { type BillTally, emptyBill, tallyBill } from './tally-bill.ts';
import { emptyPolicyTally, medianPaceMs, type PolicyTally, tallyPolicy } from './tally-policy.ts';

/** What every command needs of a replay, as plain data with none of the session's text. */
export interface Tally {
  bill: BillTally;
  observed: ObservedHooks;
  /** In the plan's order. */
  policies: PolicyTally[];
}

export function tallyReplay(replay: Replay, warnings: Warnings): Tally {
  const paceMs = medianPaceMs(replay.session.requests);
  return {
    bill: tallyBill(replay, warnings),
    observed: observeHooks(replay),
    policies: replay.policies.map((run) => tallyPolicy(replay, run, paceMs)),
  };
}

/** Adds tallies up. Give them in a fixed order: sums of floats depend on it. */
export function mergeTallies(tallies: Tally[], policyCount: number): Tally {
  const total: Tally = {
    bill: emptyBill(),
    observed: nothingObserved(),
    policies: Array.from({ length: policyCount }, emptyPolicyTally),
  };
  for (const { bill, observed, policies } of tallies) {
    addNumbers(total.bill.sums, bill.sums);
    total.bill.firstMs = Math.min(total.bill.firstMs, bill.firstMs);
    total.bill.lastMs = Math.max(total.bill.lastMs, bill.lastMs);
    total.bill.unpricedModels = [...new Set([...total.bill.unpricedModels, ...bill.unpricedModels])].sort();
    addNumbers(total.observed, observed);
    total.policies.forEach((kept, index) => {
      const more = policies[index] as PolicyTally;
      addNumbers(kept.sums, more.sums);
      kept.sessions.push(...more.sessions);
      kept.health = joinHealth(kept.health, more.health);
    });
  }
  return total;
}

/** Adds each number in `more` to the one at the same place in `total`. */
export function addNumbers<T extends object>(total: T, more: T): void {
  const target = total as Record<string, number | object | undefined>;
  for (const key in more) {
    const value = more[key] as number | object;
    if (typeof value === 'number') target[key] = ((target[key] as number | undefined) ?? 0) + value;
    else {
      target[key] ??= {};
      addNumbers(target[key] as object, value);
    }
  }
}
