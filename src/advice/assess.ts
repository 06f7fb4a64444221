import type { History } from '../history/history.ts';
import { type TotalBill, totalBill } from '../history/total-bill.ts';
import { OUTLOOKS } from '../policy-contract/setting.ts';
import { followedDenials, type ObservedHooks } from '../record/calls/tally-observed.ts';
import type { LoadedPolicy } from '../record/load-policy.ts';
import { DEFAULT_PAGE_SHARE, REACTIONS } from '../simulator/assumptions.ts';
import { type Effect, Pricer } from './pricer.ts';

export interface PageShare {
  pageShare: number;
  pageShareFrom: 'default' | 'flag' | 'observed';
  /** Recorded denials of a read after which the model did something. */
  observedDenials: number;
}

const MIN_OBSERVED_DENIALS = 20;

/** A history with its bill, and with what is assumed of the model settled. */
export class Assessment {
  readonly bill: TotalBill;
  readonly share: PageShare;
  readonly pricer: Pricer;

  constructor(
    readonly history: History,
    pageShare?: number,
  ) {
    this.bill = totalBill(history);
    this.share = choosePageShare(pageShare, this.bill.observed);
    this.pricer = new Pricer(history, { ...history.plan.assumptions, ...observedTurns(this.bill.observed) });
  }

  /** The headline's value of some figure: `targeted`, with a share of paging. */
  expected(policy: LoadedPolicy, figureOf: (effect: Effect) => number = ({ deltaUsd }) => deltaUsd): number {
    const [targeted, paged] = this.headlineEffects(policy);
    return figureOf(targeted) + (figureOf(paged) - figureOf(targeted)) * this.share.pageShare;
  }

  headlineEffects(policy: LoadedPolicy): [targeted: Effect, paged: Effect] {
    return [this.pricer.effect(policy, 'expected', 'targeted'), this.pricer.effect(policy, 'expected', 'page-denied')];
  }

  /** The change in the bill under every outlook and reaction, in a fixed order. */
  cases(policy: LoadedPolicy): number[] {
    const each = OUTLOOKS.flatMap((outlook) =>
      REACTIONS.map((reaction) => this.pricer.effect(policy, outlook, reaction).deltaUsd),
    );
    return [this.expected(policy), ...each];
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
