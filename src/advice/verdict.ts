import type { HookHealth } from '../policy-contract/policy.ts';
import type { BillSums } from '../record/tally-bill.ts';

export type Verdict = 'saves' | 'depends' | 'skip';

export const WORTHWHILE_SHARE = 0.01;
// What a policy is taken to be able to do, either way, to requests that nobody measured.
const UNMEASURED_SWING = 0.25;

/** Both changes are to the bill, so a saving is negative. */
export function verdictOf(costUsd: number, expectedDeltaUsd: number, worstDeltaUsd: number): Verdict {
  const margin = costUsd * WORTHWHILE_SHARE;
  if (costUsd === 0 || -expectedDeltaUsd < margin) return 'skip';
  return worstDeltaUsd <= margin ? 'saves' : 'depends';
}

/** Whether requests with no price or no token counts are enough to change a verdict. */
export function unmeasuredCouldDecide(bill: BillSums, expectedDeltaUsd: number, worstDeltaUsd: number): boolean {
  const share = Math.max(
    bill.unmeasuredRequests / (bill.requests || 1),
    bill.unmeasuredTokens / (bill.promptTokens || 1),
  );
  if (bill.requests === 0 || share === 1 || (share > 0 && bill.costUsd === 0)) return true;
  const unknownUsd = (bill.costUsd * share) / (1 - share);
  const [low, high] = [-1, 1].map((sign) => {
    const swingUsd = sign * unknownUsd * UNMEASURED_SWING;
    return verdictOf(bill.costUsd + unknownUsd, expectedDeltaUsd + swingUsd, worstDeltaUsd + swingUsd);
  });
  return low !== high;
}

function mostlyFailed(health: HookHealth | null): boolean {
  if (!health) return false;
  const { runs, crashes, timeouts, skipped = 0, programs = [] } = health;
  return crashes + timeouts + skipped > (runs + skipped) / 2 || programs.some((each) => each.failures > each.runs / 2);
}

/** Why what a user's programs answered in replay is not what they are meant to do, if it is not. */
export function healthReason(health: HookHealth | null): string | undefined {
  const some = (count: 'misread' | 'confined'): boolean => health?.programs?.some((each) => each[count] > 0) === true;
  if (neverRan(health)) return 'a program that it runs could not be started';
  if (some('confined')) return 'the sandbox refused it something that it may need to decide';
  if (mostlyFailed(health)) return 'a program that it runs mostly crashed or timed out';
  return some('misread')
    ? 'Claude Code would not take some of its answers, so what they would do was not tried'
    : undefined;
}

/** One of its hooks or filters found no program to start, on every run. */
export function neverRan(health: HookHealth | null): boolean {
  return health?.programs?.some(({ runs, notStarted }) => runs > 0 && notStarted === runs) === true;
}
