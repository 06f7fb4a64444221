// What a change must pass before anyone is told to make it. The search, `--policy` and `sweep` all go by these.
import { breathe } from '../base/breathe.ts';
import { choiceOf, isUsersOwn, type PolicyPart, settingOf } from '../policies/parse-policy.ts';
import { usd } from '../render/format.ts';
import type { Assessment } from './assess.ts';
import { type Comparison, compare } from './compare.ts';
import { settingNotes } from './policy-result.ts';
import { unmeasuredCouldDecide, WORTHWHILE_SHARE } from './verdict.ts';

/** A change on top of others, judged. */
export interface Trial {
  parts: PolicyPart[];
  onTopOf: PolicyPart[];
  comparison: Comparison;
  /** Its saving, less what the user would pay to be spared its summaries. Trials are ranked by this. */
  worthUsd: number;
  /** Why it is not recommended. */
  objection: string | undefined;
}

// A setting outlives the session that suggested it.
export const MIN_SESSIONS = 3;
export const MIN_REQUESTS = 100;
// Sums of floats that should cancel.
const NOISE_USD = 1e-9;

export function isTooFew({ sessions, requests }: { sessions: number; requests: number }): boolean {
  return sessions < MIN_SESSIONS || requests < MIN_REQUESTS;
}

export async function tryChange(assessment: Assessment, parts: PolicyPart[], onTopOf: PolicyPart[]): Promise<Trial> {
  await breathe();
  const comparison = await compare(assessment, parts, onTopOf);
  const worthUsd = comparison.savingUsd - comparison.extraCompactions * assessment.summaryCostUsd;
  const objection =
    (await unknownIn(assessment, parts)) ??
    objectionTo(assessment, parts, comparison, worthUsd) ??
    (await objectionOverMonth(assessment, parts, onTopOf));
  return { parts, onTopOf, comparison, worthUsd, objection };
}

export function bestOf(trials: Trial[]): Trial | undefined {
  return trials.filter(({ objection }) => !objection).sort((a, b) => b.worthUsd - a.worthUsd)[0];
}

/** Why a trial that saves more than the one chosen was passed over. */
export function objectionBeside({ comparison, objection }: Trial, chosen: Comparison): string {
  const [moreUsd, summaries] = [
    comparison.savingUsd - chosen.savingUsd,
    comparison.extraCompactions - chosen.extraCompactions,
  ];
  return objection ?? tooLittleEach(moreUsd, summaries);
}

function tooLittleEach(savingUsd: number, summaries: number): string {
  return `${usd(savingUsd / summaries)} an added summary`;
}

async function unknownIn(assessment: Assessment, parts: PolicyPart[]): Promise<string | undefined> {
  const settings = await assessment.history.load(choiceOf(parts.filter(settingOf)));
  return settingNotes(assessment, settings, 0).find(({ unknown }) => unknown)?.unknown;
}

function objectionTo(
  assessment: Assessment,
  parts: PolicyPart[],
  comparison: Comparison,
  worthUsd: number,
): string | undefined {
  const { sums } = assessment.bill;
  const { savingUsd } = comparison;
  if (savingUsd < 0) return 'it costs more';
  if (savingUsd === 0 || savingUsd < sums.costUsd * WORTHWHILE_SHARE) return 'it saves under 1% of the bill';
  if (parts.some((part) => settingOf(part)?.role === 'your-call')) return 'it changes the work itself';
  if (unmeasuredCouldDecide(sums, -savingUsd, -comparison.worstSavingUsd)) return 'too much is unmeasured';
  if (comparison.worstSavingUsd < -NOISE_USD)
    return comparison.worstSavingUsd < -sums.costUsd * WORTHWHILE_SHARE ? 'it loses at worst' : 'a small loss at worst';
  if (parts.some((part) => part.kind === 'built-in' && settingOf(part)?.advisable?.(part.options) === false))
    return 'too small to be known safe';
  if (worthUsd < 0) return tooLittleEach(savingUsd, comparison.extraCompactions);
  if (isTooFew(sums)) return 'too little history';
  return losesOnAHalf(assessment, comparison) ? 'it lost on half the history' : undefined;
}

/** A setting holds for every session, so it must not lose on the recent ones that were not selected. */
async function objectionOverMonth(
  assessment: Assessment,
  parts: PolicyPart[],
  onTopOf: PolicyPart[],
): Promise<string | undefined> {
  // A user's own hook is slow, and they have agreed to run it on the selected sessions only.
  if (isUsersOwn(choiceOf(parts))) return undefined;
  const month = await assessment.lastMonth();
  const unknown = month === assessment ? undefined : await unknownIn(month, parts);
  const loses = (await compare(month, parts, onTopOf)).savingUsd < -NOISE_USD;
  return unknown ? `in the last 30 days, ${unknown}` : loses ? 'it loses over the last 30 days' : undefined;
}

/**
 * Sessions stay whole, since a setting often pays early in one for what it saves later. They are halved by their number
 * and by their requests. A loss that shows only one way hangs on a session or two beside the cut, and does not count.
 */
function losesOnAHalf({ bill }: Assessment, comparison: Comparison): boolean {
  const byDate = bill.sessions
    .flatMap(({ firstMs, sums: { requests } }, at) => (requests > 0 ? { at, requests, firstMs: firstMs ?? 0 } : []))
    .sort((a, b) => a.firstMs - b.firstMs);
  let left = bill.sums.requests / 2;
  const byRequests = byDate.findIndex(({ requests }) => {
    left -= requests;
    return left <= -requests / 2;
  });
  const loses = (half: typeof byDate): boolean => comparison.savingIn(half.map(({ at }) => at)) < -NOISE_USD;
  return [byDate.length >> 1, byRequests].every((cut) => loses(byDate.slice(0, cut)) || loses(byDate.slice(cut)));
}
