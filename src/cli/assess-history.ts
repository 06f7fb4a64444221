import { Assessment } from '../advice/assess.ts';
import { neverRan } from '../advice/verdict.ts';
import { EXIT_USAGE } from '../base/usage-error.ts';
import type { Needs } from '../history/history.ts';
import type { HookHealth } from '../policy-contract/policy.ts';
import type { Plan } from '../record/plan.ts';
import { findTranscripts } from '../setup/open-history.ts';
import type { ReplayFlags } from './flags.ts';
import { readHistory } from './read-history.ts';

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
