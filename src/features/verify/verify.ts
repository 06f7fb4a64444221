import type { Assessment } from '../../advice/assess.ts';
import { isTooFew } from '../../advice/rules.ts';
import { unmeasuredCouldDecide, WORTHWHILE_SHARE } from '../../advice/verdict.ts';
import { type Signs, totalOf } from '../../applied/evidence.ts';
import type { Application } from '../../applied/record.ts';
import { dayOf } from '../../base/days.ts';
import { sum } from '../../base/lists.ts';
import { addNumbers } from '../../base/number-trees.ts';
import { type HoleTotal, mergeHoles } from '../../pricing/holes.ts';
import { type BillSums, noBillSums } from '../../record/tally-bill.ts';
import { type ChangeWords, changeWords } from './change-words.ts';
import { creditFor, evidenceBefore } from './credit.ts';
import { type SessionSince, sessionsSince } from './sessions-since.ts';
import { appliedMs, PLUGIN, type StandingChange } from './standing-changes.ts';
import { type Credits, type Saving, savingOf } from './without.ts';

export type Finding = 'saves' | 'loses' | 'no-difference' | 'too-early' | 'not-in-force' | 'unknown';

export interface Period {
  sessions: number;
  requests: number;
  costUsd: number;
  costPerRequestUsd: number | null;
}

export interface VerifiedChange extends ChangeWords {
  setting: string;
  /** The apply that made it. */
  policy: string;
  appliedAt: string;
  inSettings: boolean | null;
  inForce: 'yes' | 'partly' | 'no' | 'unseen';
  /** Whether the sessions since differ in it from those before. Null where either show nothing. */
  changed: boolean | null;
  /** It is in force, and nothing shows what the sessions before it did. */
  lacksBefore: boolean;
  /** What the sessions since would have cost more without this change alone. */
  savingUsd: number | null;
  worstSavingUsd: number | null;
  /** True wherever there is a saving: none is measured. */
  estimated: boolean;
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
  /** Sessions that began before the change, that it does not count for, or whose client was not restarted. */
  leftOutSessions: number;
  notRestartedSessions: number;
  holes: HoleTotal[];
  /** The bill of the sessions since, with every change reversed. */
  withoutUsd: number | null;
  savingUsd: number | null;
  worstSavingUsd: number | null;
  estimated: boolean;
  changes: VerifiedChange[];
}

/** `assessment` is undefined when there is no request since. */
export async function verify(
  applications: Application[],
  changes: StandingChange[],
  assessment: Assessment | undefined,
): Promise<Verification> {
  const all = assessment ? await sessionsSince(assessment, changes) : [];
  const sessions = all.filter(({ shown, stale }) => shown.size > 0 && !stale);
  const credits: Credits = assessment ? await creditsOf(assessment, changes, all) : new Map();
  const price = async (some: StandingChange[], among: SessionSince[]): Promise<Saving | undefined> => {
    const priced = some.filter((change) => isPriced(change, credits, among));
    const credited = new Map([...credits].filter(([change]) => priced.includes(change)));
    return assessment && priced.length > 0 ? savingOf(assessment, among, credited) : undefined;
  };
  const rows: VerifiedChange[] = [];
  for (const change of changes) {
    const own = sessions.filter(({ shown }) => shown.has(change));
    const undos = applications.length - applications.indexOf(change.application);
    rows.push({ ...verifyChange(change, own, credits, await price([change], own)), undos });
  }

  // Changes that never acted add up to nothing, which must not stand in for one that cannot be priced.
  const acted = changes.filter((change) => signsOf(change, sessions).inForce > 0);
  const total = await price(acted.length > 0 ? acted : changes, sessions);
  const sums = billOf(sessions);
  const before = applications.find((each) => each.before)?.before;
  return {
    status: changes.length === 0 ? 'nothing-applied' : overall(rows, sessions, total),
    appliedOn: changes.length > 0 ? dayOf(Math.min(...changes.map(appliedMs))) : null,
    before: before ? periodOf(before, before.pricedRequests) : null,
    after: periodOf(sums, sums.requests - sums.unmeasuredRequests),
    leftOutSessions: all.length - sessions.length,
    notRestartedSessions: all.filter(({ stale }) => stale).length,
    holes: mergeHoles([...(assessment?.history.holesOfSearch ?? []), ...sessions.flatMap(({ bill }) => bill.holes)]),
    withoutUsd: total ? sums.costUsd + total.savingUsd : null,
    savingUsd: total?.savingUsd ?? null,
    worstSavingUsd: total?.worstSavingUsd ?? null,
    estimated: total !== undefined,
    changes: rows,
  };
}

/** Sessions of a client that was not restarted count here: leaving them out would itself change the mix. */
async function creditsOf(assessment: Assessment, changes: StandingChange[], all: SessionSince[]): Promise<Credits> {
  const credits: Credits = new Map();
  for (const change of changes) {
    const { watched } = change;
    const before = watched && signsOf(change, all).inForce > 0 && (await evidenceBefore(assessment, change, watched));
    const since = totalOf(all.map(({ shown }) => shown.get(change)?.tally ?? {}));
    if (before) credits.set(change, creditFor(watched.watch, before, since));
  }
  return credits;
}

/** One that never acted has saved nothing. One that did needs an earlier value that can be simulated. */
function isPriced(change: StandingChange, credits: Credits, sessions: SessionSince[]): boolean {
  const [reverse, credit] = [change.watched?.watch.reverse, credits.get(change)];
  if (!reverse || sessions.length === 0) return false;
  const { inForce, against } = signsOf(change, sessions);
  if (!credit) return inForce === 0 && (against > 0 || !change.watched?.watch.actsUnseen);
  const { moved, before } = credit;
  return moved.length === 0 || moved.some(([value]) => reverse(value, { before, others: {} }));
}

function verifyChange(
  change: StandingChange,
  sessions: SessionSince[],
  credits: Credits,
  saving: Saving | undefined,
): Omit<VerifiedChange, 'undos'> {
  const { setting, application, inSettings } = change;
  const [signs, credit] = [signsOf(change, sessions), credits.get(change)];
  const inForce = signs.inForce > 0 ? (signs.against > 0 ? 'partly' : 'yes') : signs.against > 0 ? 'no' : 'unseen';
  const changed = credit ? credit.moved.length > 0 : null;
  let status: Finding = inForce === 'unseen' && isTooFew(billOf(sessions)) ? 'too-early' : 'unknown';
  if (inForce === 'no') status = 'not-in-force';
  else if (inForce === 'yes' && changed === false) status = 'no-difference';
  else if (saving) status = findingOf(sessions, saving);
  const savingUsd = saving?.savingUsd ?? forecastUsd(change, sessions);
  return {
    setting,
    ...changeWords(change, sessions, signs, credit),
    policy: application.policy,
    appliedAt: application.appliedAt,
    inSettings,
    inForce,
    changed,
    lacksBefore: change.watched !== undefined && signs.inForce > 0 && !credit,
    savingUsd,
    worstSavingUsd: saving?.worstSavingUsd ?? null,
    estimated: savingUsd !== null,
    status,
  };
}

function overall(rows: VerifiedChange[], sessions: SessionSince[], total: Saving | undefined): Finding {
  const statuses = new Set(rows.map(({ status }) => status));
  if (statuses.size === 1 && (statuses.has('not-in-force') || rows.every(({ changed }) => changed === false)))
    return [...statuses][0] as Finding;
  if (!total) return statuses.has('unknown') ? 'unknown' : 'too-early';
  const finding = findingOf(sessions, total);
  if (finding !== 'no-difference') return finding;
  if (statuses.has('too-early')) return 'too-early';
  return rows.some(({ status, inForce }) => status === 'unknown' && inForce !== 'unseen') ? 'unknown' : finding;
}

/** A saving or a loss is called only on enough work, and only if no single session decides which it is. */
function findingOf(sessions: SessionSince[], { savingUsd, each }: Saving): Finding {
  const sums = billOf(sessions);
  if (isTooFew(sums)) return 'too-early';
  if (unmeasuredCouldDecide(sums, -Math.abs(savingUsd), -Math.abs(savingUsd))) return 'unknown';
  if (Math.abs(savingUsd) < (sums.costUsd + savingUsd) * WORTHWHILE_SHARE) return 'no-difference';
  if ([...each.values()].some((own) => (savingUsd - own) * savingUsd < 0)) return 'too-early';
  return savingUsd > 0 ? 'saves' : 'loses';
}

function signsOf(change: StandingChange, sessions: SessionSince[]): Signs {
  const count = (side: keyof Signs): number => sum(sessions, ({ shown }) => shown.get(change)?.[side] ?? 0);
  return { inForce: count('inForce'), against: count('against') };
}

function billOf(sessions: SessionSince[]): BillSums {
  return sessions.reduce((total, { bill }) => addNumbers(total, bill.sums), noBillSums());
}

function periodOf({ sessions, requests, costUsd }: Omit<Period, 'costPerRequestUsd'>, pricedRequests: number): Period {
  return { sessions, requests, costUsd, costPerRequestUsd: pricedRequests > 0 ? costUsd / pricedRequests : null };
}

/** The plugin's expected share of the bill, on the sessions that ran with it. */
function forecastUsd(change: StandingChange, sessions: SessionSince[]): number | null {
  const share = change.setting === PLUGIN ? (change.application.plugin?.savingShare ?? null) : null;
  const hooked = sessions.filter(({ shown }) => shown.get(change)?.inForce);
  return share === null || hooked.length === 0 ? null : (billOf(hooked).costUsd * share) / (1 - share);
}
