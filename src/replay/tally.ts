import { joinHealth } from '../policy/combine.ts';
import { fillNumbers, flattenNumbers } from '../session/number-trees.ts';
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

/** One session's tally. It is kept until all are in, so its sums are packed. */
export interface PackedTally extends Omit<BillTally, 'sums'> {
  sums: Float64Array;
  policies: Omit<PolicyTally, 'sums'>[];
}

function sumsOf({ bill, observed, policies }: Tally): object {
  return { bill: bill.sums, observed, policies: policies.map(({ sums }) => sums) };
}

export function tallyReplay(replay: Replay, warnings: Warnings): PackedTally {
  const paceMs = medianPaceMs(replay.session.requests);
  const bill = tallyBill(replay, warnings);
  const policies = replay.policies.map((run) => tallyPolicy(replay, run, paceMs));
  return {
    ...bill,
    sums: new Float64Array(flattenNumbers(sumsOf({ bill, observed: observeHooks(replay), policies }))),
    policies: policies.map(({ sessions, health }) => ({ sessions, health })),
  };
}

/** Adds tallies up. Give them in a fixed order: sums of floats depend on it. */
export function mergeTallies(tallies: PackedTally[], policyCount: number): Tally {
  const total: Tally = {
    bill: emptyBill(),
    observed: nothingObserved(),
    policies: Array.from({ length: policyCount }, emptyPolicyTally),
  };
  const { bill } = total;
  const sums = new Float64Array(tallies[0]?.sums.length ?? 0);
  for (const tally of tallies) {
    for (let index = 0; index < sums.length; index++) sums[index] = (sums[index] ?? 0) + (tally.sums[index] ?? 0);
    bill.firstMs = Math.min(bill.firstMs, tally.firstMs);
    bill.lastMs = Math.max(bill.lastMs, tally.lastMs);
    total.policies.forEach((kept, index) => {
      kept.sessions.push(...(tally.policies[index]?.sessions ?? []));
      kept.health = joinHealth(kept.health, tally.policies[index]?.health);
    });
  }
  bill.unpricedModels = [...new Set(tallies.flatMap(({ unpricedModels }) => unpricedModels))].sort();
  fillNumbers(sumsOf(total), sums);
  return total;
}
