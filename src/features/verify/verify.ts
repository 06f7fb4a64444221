import type { Assessment } from '../../advice/assess.ts';
import { unmeasuredCouldDecide, WORTHWHILE_SHARE } from '../../advice/verdict.ts';
import type { Application } from '../../applied/record.ts';
import { dayOf } from '../../base/days.ts';
import { sum } from '../../base/lists.ts';
import { addNumbers } from '../../base/number-trees.ts';
import { OUTLOOKS } from '../../policy-contract/setting.ts';
import { type HoleTotal, mergeHoles } from '../../pricing/holes.ts';
import { type BillSums, noBillSums } from '../../record/tally-bill.ts';
import { count, counted } from '../../render/format.ts';
import { type SessionSince, SessionsSince } from './sessions-since.ts';
import type { StandingChange } from './standing-changes.ts';

export type Finding = 'saves' | 'loses' | 'no-difference' | 'too-early' | 'not-in-force' | 'unknown';

export interface Period {
  sessions: number;
  requests: number;
  costUsd: number;
  costPerRequestUsd: number | null;
}

export interface VerifiedChange {
  setting: string;
  label: string;
  /** The apply that made it. */
  policy: string;
  appliedAt: string;
  inSettings: boolean | null;
  inForce: 'yes' | 'partly' | 'no' | 'unseen';
  evidence: string;
  /** What the sessions since would have cost more without this change alone. */
  savingUsd: number | null;
  worstSavingUsd: number | null;
  /** It rests on figures that the sessions since do not hold. */
  estimated: boolean;
  basis: string;
  status: Finding;
  /** How many undos it takes to reach it. */
  undos: number;
}

export interface Verification {
  status: Finding | 'nothing-applied';
  /** The day of the earliest change that stands. */
  appliedOn: string | null;
  before: Period | null;
  after: Period;
  /** Sessions that began before the change and went on after it, or that it does not count for. */
  leftOutSessions: number;
  holes: HoleTotal[];
  /** The bill of the sessions since, with every change reversed. */
  withoutUsd: number | null;
  savingUsd: number | null;
  worstSavingUsd: number | null;
  estimated: boolean;
  changes: VerifiedChange[];
}

export const MIN_SESSIONS = 3;
export const MIN_REQUESTS = 100;

/** `assessment` is undefined when there is no request since. */
export async function verify(
  applications: Application[],
  changes: StandingChange[],
  assessment: Assessment | undefined,
): Promise<Verification> {
  const since = assessment && (await SessionsSince.of(assessment, changes));
  const sessions = since?.all ?? [];
  const sums = billOf(sessions);
  const rows = changes.map((change) => verifyChange(change, since, applications));
  const simulated = changes.filter(isSimulated);
  const total = since && sessions.length > 0 && simulated.length > 0 ? savingOf(since, simulated) : undefined;
  const before = applications.find((each) => each.before)?.before;
  const startMs = startOf(changes);

  let status: Verification['status'] = total
    ? findingOf(sessions, total.each)
    : sessions.length > 0
      ? 'unknown'
      : 'too-early';
  if (changes.length === 0) status = 'nothing-applied';
  else if (rows.every((row) => row.status === 'not-in-force')) status = 'not-in-force';
  else if (isVerdict(status) && !isSeen(rows)) status = 'unknown';
  else if (status === 'no-difference' && rows.some((row) => row.status === 'too-early')) status = 'too-early';
  return {
    status,
    appliedOn: changes.length > 0 ? dayOf(startMs) : null,
    before: before ? periodOf(before, before.pricedRequests) : null,
    after: periodOf(sums, sums.requests - sums.unmeasuredRequests),
    leftOutSessions: since?.leftOut ?? 0,
    holes: mergeHoles([...(assessment?.history.holesOfSearch ?? []), ...sessions.flatMap(({ bill }) => bill.holes)]),
    withoutUsd: total ? sums.costUsd + total.savingUsd : null,
    savingUsd: total?.savingUsd ?? null,
    worstSavingUsd: total?.worstSavingUsd ?? null,
    estimated: simulated.some(({ lever }) => lever.estimated),
    changes: rows,
  };
}

/** When the earliest of them was made. */
export function startOf(changes: StandingChange[]): number {
  return Math.min(...changes.map(({ application }) => Date.parse(application.appliedAt)));
}

function isVerdict(status: Verification['status']): boolean {
  return status === 'saves' || status === 'loses';
}

/** Whether the sessions show that any of them is in force. */
export function isSeen(changes: VerifiedChange[]): boolean {
  return changes.some(({ inForce }) => inForce === 'yes' || inForce === 'partly');
}

function isSimulated({ lever }: StandingChange): boolean {
  return lever.reverse !== undefined || lever.replays !== undefined;
}

function billOf(sessions: SessionSince[]): BillSums {
  return sessions.reduce((total, { bill }) => addNumbers(total, bill.sums), noBillSums());
}

function periodOf({ sessions, requests, costUsd }: Omit<Period, 'costPerRequestUsd'>, pricedRequests: number): Period {
  return { sessions, requests, costUsd, costPerRequestUsd: pricedRequests > 0 ? costUsd / pricedRequests : null };
}

function savingOf(
  since: SessionsSince,
  changes: StandingChange[],
): { each: number[]; savingUsd: number; worstSavingUsd: number } {
  const each = since.savings(changes, 'measured');
  const savingUsd = sum(each, Number);
  const others = OUTLOOKS.map((outlook) => sum(since.savings(changes, outlook), Number));
  return { each, savingUsd, worstSavingUsd: Math.min(savingUsd, ...others) };
}

export function isTooFew({ sessions, requests }: Pick<Period, 'sessions' | 'requests'>): boolean {
  return sessions < MIN_SESSIONS || requests < MIN_REQUESTS;
}

/** A saving or a loss is called only on enough work, and only if no single session decides which it is. */
function findingOf(sessions: SessionSince[], savings: number[]): Finding {
  const sums = billOf(sessions);
  const savingUsd = sum(savings, Number);
  if (isTooFew(sums)) return 'too-early';
  if (unmeasuredCouldDecide(sums, -Math.abs(savingUsd), -Math.abs(savingUsd))) return 'unknown';
  if (Math.abs(savingUsd) < (sums.costUsd + savingUsd) * WORTHWHILE_SHARE) return 'no-difference';
  if (savings.some((own) => (savingUsd - own) * savingUsd < 0)) return 'too-early';
  return savingUsd > 0 ? 'saves' : 'loses';
}

function verifyChange(
  change: StandingChange,
  since: SessionsSince | undefined,
  applications: Application[],
): VerifiedChange {
  const { lever, application, inSettings } = change;
  const sessions = since?.all.filter(({ signs }) => signs.has(change)) ?? [];
  const [pro, contra] = (['inForce', 'against'] as const).map((side) =>
    sum(sessions, ({ signs }) => signs.get(change)?.[side] ?? 0),
  ) as [number, number];
  const inForce = pro > 0 ? (contra > 0 ? 'partly' : 'yes') : contra > 0 ? 'no' : 'unseen';
  const words = [pro > 0 && lever.inForce(pro), contra > 0 && lever.notInForce(contra)].filter(Boolean).join(', but ');
  const saving = since && sessions.length > 0 && isSimulated(change) ? savingOf(since, [change]) : undefined;

  let status: Finding = saving
    ? findingOf(sessions, saving.each)
    : pro > 0 || !isTooFew(billOf(sessions))
      ? 'unknown'
      : 'too-early';
  if (inForce === 'no') status = 'not-in-force';
  else if (inForce === 'unseen' && isVerdict(status)) status = 'unknown';
  return {
    setting: lever.setting,
    label: lever.label,
    policy: application.policy,
    appliedAt: application.appliedAt,
    inSettings,
    inForce,
    evidence: words || (sessions.length > 0 ? lever.unseen : 'no session has begun since'),
    savingUsd: saving?.savingUsd ?? forecastUsd(change, sessions),
    worstSavingUsd: saving?.worstSavingUsd ?? null,
    estimated: lever.estimated === true,
    basis: lever.basis + (lever.compacts && since && pro > 0 ? costsBasis(since, application) : ''),
    status,
    undos: applications.length - applications.indexOf(application),
  };
}

function costsBasis(since: SessionsSince, { compactionCosts }: Application): string {
  const { rereadTokens, extraTurns } = since.costs('measured');
  const origin = compactionCosts.rereadTokens === undefined ? 'as measured' : 'as you gave';
  if (rereadTokens === 0) return ` Nothing was read again after a compaction, ${origin}.`;
  return ` After a compaction the model read ${count(rereadTokens)} tokens again in ${counted(extraTurns, 'turn')}, ${origin}.`;
}

/** The plugin's expected share of the bill, on the sessions that ran with it. */
function forecastUsd(change: StandingChange, sessions: SessionSince[]): number | null {
  const share = change.lever.plugin?.savingShare ?? null;
  const hooked = sessions.filter(({ signs }) => signs.get(change)?.inForce);
  return share === null || hooked.length === 0 ? null : (billOf(hooked).costUsd * share) / (1 - share);
}
