import { isDeepStrictEqual } from 'node:util';
import { Assessment } from '../advice/assess.ts';
import type { ReportOptions } from '../advice/report.ts';
import { neverRan } from '../advice/verdict.ts';
import { EXIT_USAGE } from '../base/usage-error.ts';
import type { Needs } from '../history/history.ts';
import type { HookHealth } from '../policy-contract/policy.ts';
import type { Plan } from '../record/plan.ts';
import { selectsAll } from '../record/selection.ts';
import { DEFAULT_ASSUMPTIONS } from '../simulator/assumptions.ts';
import type { ReplayFlags } from './flags.ts';
import { findTranscripts, readHistory } from './read-history.ts';

export async function assessHistory(
  paths: string[],
  flags: ReplayFlags,
  plan: Plan,
  needs?: Needs,
): Promise<Assessment> {
  return new Assessment(await readHistory(await findTranscripts(paths, flags), plan, needs));
}

/** A hook that never ran has told nothing, so the command fails, after its report has shown why. */
export function failIfNeverRan(results: { health: HookHealth | null }[]): void {
  if (!results.some(({ health }) => neverRan(health))) return;
  process.stderr.write('hookreplay: a hook never ran: its program or script could not be started.\n');
  process.exitCode = EXIT_USAGE;
}

/** Without `--policy`, settings and hooks are searched. */
export function reportOptions(paths: string[], flags: ReplayFlags, { selection, assumptions }: Plan): ReportOptions {
  // The demo's advice is for nobody's history, so it too leads to an `apply` that works out the user's own.
  const asUsual =
    isDeepStrictEqual(assumptions, DEFAULT_ASSUMPTIONS) && (flags.prices ?? flags.pageShare) === undefined;
  const plainApply = paths.length === 0 && selectsAll(selection) && asUsual;
  return { demo: flags.demo, search: flags.policy === undefined, plainApply };
}
