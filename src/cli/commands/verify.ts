import { Assessment } from '../../advice/assess.ts';
import { inScope } from '../../applied/record.ts';
import { UsageError } from '../../base/usage-error.ts';
import { appliedMs, standingChanges } from '../../features/verify/standing-changes.ts';
import { verify } from '../../features/verify/verify.ts';
import { answerTo, verifyPage } from '../../features/verify/verify-page.ts';
import { Prices } from '../../pricing/prices.ts';
import type { Plan } from '../../record/plan.ts';
import { selectsAll } from '../../record/selection.ts';
import { makePlan } from '../../setup/make-plan.ts';
import { findTranscripts } from '../../setup/open-history.ts';
import { appliedRecord, scopeOf } from '../applied.ts';
import type { ReplayFlags } from '../flags.ts';
import { printResult } from '../print.ts';
import { readHistory } from '../read-history.ts';

export async function run(paths: string[], flags: ReplayFlags): Promise<void> {
  const plan = await makePlan(flags, []);
  const applications = inScope(appliedRecord().read(), scopeOf(flags));
  const changes = standingChanges(applications, process.env, new Prices(plan.prices));
  const assessment =
    changes.length > 0 ? await assessSince(Math.min(...changes.map(appliedMs)), paths, flags, plan) : undefined;
  const verification = await verify(applications, changes, assessment);
  const warnings = assessment?.history.warnings.list() ?? [];
  await printResult({ ...verification, ...answerTo(verification) }, warnings, flags, verifyPage);
}

/** Having no request since the change is an answer. A wrong path is a mistake. */
async function assessSince(
  startMs: number,
  paths: string[],
  flags: ReplayFlags,
  plan: Plan,
): Promise<Assessment | undefined> {
  const selection = { ...plan.selection, sinceMs: Math.max(startMs, plan.selection.sinceMs ?? 0) };
  const named = paths.length > 0 ? await findTranscripts(paths, flags) : undefined;
  try {
    const transcripts = named ?? (await findTranscripts(paths, flags));
    return new Assessment(await readHistory(transcripts, { ...plan, selection }, { withCommands: false }));
  } catch (error) {
    if (error instanceof UsageError && selectsAll(plan.selection)) return undefined;
    throw error;
  }
}
