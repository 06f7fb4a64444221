import { DAY_MS } from '../base/days.ts';
import type { History } from '../history/history.ts';
import { Pricer } from '../history/pricer.ts';
import type { StoredSession } from '../history/stored-session.ts';
import { type TotalBill, totalBill } from '../history/total-bill.ts';
import { builtInPart, type PolicyPart } from '../policies/parse-policy.ts';
import { BUILT_INS } from '../policies/registry.ts';
import { stackParts } from '../policies/stack-parts.ts';
import { defaultOptions } from '../policy-contract/options.ts';
import { followedDenials, type ObservedHooks } from '../record/calls/tally-observed.ts';
import { type Selection, SUMMARY_COST_USD } from '../record/plan.ts';
import { DEFAULT_PAGE_SHARE } from '../simulator/assumptions.ts';

export interface PageShare {
  pageShare: number;
  pageShareFrom: 'default' | 'flag' | 'observed';
  /** Recorded denials of a read after which the model did something. */
  observedDenials: number;
}

const MIN_OBSERVED_DENIALS = 20;
const MONTH_MS = 30 * DAY_MS;

/** A history with its bill and its baseline, and with what is assumed of the model settled. */
export class Assessment {
  readonly bill: TotalBill;
  readonly share: PageShare;
  readonly pricer: Pricer;
  /** What today's client does with nothing set, where the history ran otherwise. */
  readonly defaultParts: PolicyPart[];
  /** Those, with the user's settings on top. */
  readonly baselineParts: PolicyPart[];
  readonly summaryCostUsd: number;
  #lastMonth: Promise<Assessment> | undefined;

  constructor(readonly history: History) {
    const { assumptions, pageShare, inPlace = [], summaryCostUsd = SUMMARY_COST_USD } = history.plan;
    this.bill = totalBill(history);
    this.share = choosePageShare(pageShare, this.bill.observed);
    this.pricer = new Pricer(history, { ...assumptions, ...observedTurns(this.bill.observed) });
    this.defaultParts = BUILT_INS.filter(
      ({ setting, options }) =>
        setting?.role === 'baseline' && setting.touches(this.pricer.facts, defaultOptions(options)),
    ).map((definition) => builtInPart(definition, {}));
    this.baselineParts = stackParts(this.defaultParts, inPlace);
    this.summaryCostUsd = summaryCostUsd;
  }

  get latestIsOlderClient(): boolean {
    const lastMs = ({ head }: StoredSession): number => head.lastMs ?? -Infinity;
    const asking = this.history.read.filter(({ head }) => head.facts.peakTokens > 0);
    const latest = asking.reduce<StoredSession | undefined>((a, b) => (a && lastMs(a) > lastMs(b) ? a : b), undefined);
    return (latest?.head.facts.olderClientPeakTokens ?? 0) > 0;
  }

  /** The same for some of its sessions. */
  narrowed(keeps: (session: StoredSession) => boolean): Assessment {
    const history = this.history.narrowed(keeps);
    return history.sessions.length === this.history.sessions.length ? this : new Assessment(history);
  }

  /** The same for other dates, projects or sessions of the same transcripts. */
  async selecting(selection: Selection): Promise<Assessment> {
    return new Assessment(await this.history.selecting(selection));
  }

  /** The sessions of the last 30 days that the user's settings govern, whatever was selected. */
  lastMonth(): Promise<Assessment> {
    this.#lastMonth ??= (async () => {
      const history = await this.history.governed(this.bill.lastMs === null ? undefined : this.bill.lastMs - MONTH_MS);
      const all = history === this.history ? this : new Assessment(history);
      const startMs = (all.bill.lastMs ?? 0) - MONTH_MS;
      return all.narrowed(({ head }) => (head.lastMs ?? Infinity) >= startMs);
    })();
    return this.#lastMonth;
  }
}

/** The flag if it was given, else the history's own share once it holds enough denials, else the default. */
function choosePageShare(flag: number | undefined, observed: ObservedHooks): PageShare {
  const observedDenials = followedDenials(observed);
  if (flag !== undefined) return { pageShare: flag, pageShareFrom: 'flag', observedDenials };
  return observedDenials >= MIN_OBSERVED_DENIALS
    ? { pageShare: observed.reactions.page / observedDenials, pageShareFrom: 'observed', observedDenials }
    : { pageShare: DEFAULT_PAGE_SHARE, pageShareFrom: 'default', observedDenials };
}

function observedTurns(observed: ObservedHooks): { denialTurns?: number } {
  const followed = followedDenials(observed);
  const unpaged = followed - observed.reactions.page;
  // Rounded, so that one more denial does not change every session's answer.
  return followed >= MIN_OBSERVED_DENIALS && unpaged > 0
    ? { denialTurns: Math.round((observed.unpagedTurns / unpaged) * 10) / 10 }
    : {};
}
