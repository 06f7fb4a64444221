// Every saving on every screen is worked out here: the baseline, less the bill with the change.
import { sum } from '../base/lists.ts';
import type { Effect } from '../history/pricer.ts';
import { choiceOf, type PolicyPart } from '../policies/parse-policy.ts';
import { stackParts } from '../policies/stack-parts.ts';
import { OUTLOOKS, type Outlook } from '../policy-contract/setting.ts';
import type { LoadedPolicy } from '../record/load-policy.ts';
import type { Scenario } from '../record/scenario.ts';
import { type Conduct, REACTIONS, type Reaction } from '../simulator/assumptions.ts';
import type { Assessment } from './assess.ts';

/** What a change saves on top of the baseline and of some other parts. */
export async function compare(
  assessment: Assessment,
  change: PolicyPart[],
  onTopOf: PolicyPart[] = [],
): Promise<Comparison> {
  const start = stackParts(assessment.baselineParts, onTopOf);
  return compareWhole(assessment, start, stackParts(start, change));
}

/** The same between two complete sets of parts. With none, the bill is the recorded one. */
export async function compareWhole(
  assessment: Assessment,
  before: PolicyPart[],
  after: PolicyPart[],
): Promise<Comparison> {
  const { history } = assessment;
  return new Comparison(assessment, await history.load(choiceOf(before)), await history.load(choiceOf(after)));
}

/** Two simulated bills. A figure is simulated only when it is asked for. */
export class Comparison {
  constructor(
    private readonly assessment: Assessment,
    readonly before: LoadedPolicy,
    readonly after: LoadedPolicy,
  ) {}

  /** The bill without the change. */
  get baselineUsd(): number {
    return this.assessment.bill.sums.costUsd + this.#expected(this.before, ({ deltaUsd }) => deltaUsd);
  }

  /** The bill with the change: expected, and in the best and the worst case. */
  get bills(): { expectedUsd: number; rangeUsd: { best: number; worst: number } } {
    const { baselineUsd, savingUsd, bestSavingUsd, worstSavingUsd } = this;
    return {
      expectedUsd: baselineUsd - savingUsd,
      rangeUsd: { best: baselineUsd - bestSavingUsd, worst: baselineUsd - worstSavingUsd },
    };
  }

  get savingUsd(): number {
    return this.#drop(({ deltaUsd }) => deltaUsd);
  }

  get worstSavingUsd(): number {
    return Math.min(...this.#cases());
  }

  get bestSavingUsd(): number {
    return Math.max(...this.#cases());
  }

  get extraCompactions(): number {
    return 0 - this.#drop(({ compactions }) => compactions);
  }

  /** The expected saving by session id. */
  get bySession(): Map<string, number> {
    return this.#byId((figureOf) => this.#drop(figureOf));
  }

  /** What the baseline adds to each session's actual bill. */
  get baselineDeltaBySession(): Map<string, number> {
    return this.#byId((figureOf) => this.#expected(this.before, figureOf));
  }

  /** The expected saving in some records, by their places in `History.sessions`. */
  savingIn(places: number[]): number {
    return this.#drop(({ sessions }) => sum(places, (at) => sum(sessions[at]?.deltaUsd ?? [], Number)));
  }

  /** The saving if the model always reacted in this way. */
  savingUnder(reaction: Conduct): number {
    return this.#dropUnder('expected', reaction, ({ deltaUsd }) => deltaUsd);
  }

  bySessionUnder(reaction: Reaction): Map<string, number> {
    return this.#byId((figureOf) => this.#dropUnder('expected', reaction, figureOf));
  }

  /** One side as `simulateScenario` takes it, for a screen that shows single requests. */
  scenario(side: 'before' | 'after', reaction: Reaction = 'targeted'): Scenario {
    return this.assessment.pricer.scenario(this[side], 'expected', reaction);
  }

  /** Each case is set against the same case. */
  #cases(): number[] {
    const each = OUTLOOKS.flatMap((outlook) =>
      REACTIONS.map((reaction) => this.#dropUnder(outlook, reaction, ({ deltaUsd }) => deltaUsd)),
    );
    return [this.savingUsd, ...each];
  }

  #drop(figureOf: Figure): number {
    return this.#expected(this.before, figureOf) - this.#expected(this.after, figureOf);
  }

  #dropUnder(outlook: Outlook, reaction: Conduct, figureOf: Figure): number {
    const { pricer } = this.assessment;
    const [before, after] = [this.before, this.after].map((side) => figureOf(pricer.effect(side, outlook, reaction)));
    return (before as number) - (after as number);
  }

  /** The headline's value of some figure: `targeted`, with a share of paging. */
  #expected(policy: LoadedPolicy, figureOf: Figure): number {
    const [targeted, paged] = this.assessment.pricer.headlineEffects(policy);
    return figureOf(targeted) + (figureOf(paged) - figureOf(targeted)) * this.assessment.share.pageShare;
  }

  #byId(amountOf: (figureOf: Figure) => number): Map<string, number> {
    const amounts = new Map<string, number>();
    // Files that share no request are records of their own, and can still have one session id.
    for (const [at, { head }] of this.assessment.history.sessions.entries())
      for (const [place, { sessionId }] of head.sessions.entries())
        amounts.set(
          sessionId,
          (amounts.get(sessionId) ?? 0) + amountOf(({ sessions }) => sessions[at]?.deltaUsd[place] ?? 0),
        );
    return amounts;
  }
}

type Figure = (effect: Effect) => number;
