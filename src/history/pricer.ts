import { keyOf } from '../base/hash.ts';
import { once, sum } from '../base/lists.ts';
import type { Circumstances, Outlook } from '../policy-contract/setting.ts';
import { type PolicySums, policyQuestion } from '../record/calls/tally-policy.ts';
import type { LoadedPolicy } from '../record/load-policy.ts';
import {
  type CallScenario,
  type Counted,
  callScenario,
  type ResolvedSetting,
  type Scenario,
  type SessionEffect,
  scenarioQuestion,
} from '../record/scenario.ts';
import type { Question } from '../record/session-view.ts';
import type { Assumptions, Conduct } from '../simulator/assumptions.ts';
import { type Facts, mergeFacts } from '../simulator/facts.ts';
import type { History } from './history.ts';
import type { StoredSession } from './stored-session.ts';

/** What a policy does to the selected bill, under one outlook and one reaction. */
export interface Effect {
  deltaUsd: number;
  extraTurns: number;
  /** The net change in the tokens that its calls put in the context. */
  netTokens: number;
  /** How many more compactions there are than were recorded. */
  compactions: number;
  /** In the order of `History.sessions`. Undefined where nothing changes. */
  sessions: (SessionEffect | undefined)[];
}

export type SessionPricer = (session: StoredSession) => SessionEffect | undefined;

/** Prices policies on a history. A session is simulated only under the parts that touch it, and once for each set of those. */
export class Pricer<Priced extends Pick<History, 'sessions' | 'prices'> = History> {
  readonly facts: Facts;
  readonly #effects = new Map<SessionPricer, Effect>();
  readonly #headlines = new Map<LoadedPolicy, [Effect, Effect]>();
  readonly #pricers = new Map<string, SessionPricer>();

  constructor(
    readonly history: Priced,
    readonly assumptions: Assumptions,
  ) {
    this.facts = mergeFacts(history.sessions.map(({ head }) => head.facts));
  }

  /** What it did to calls, in the order of `History.sessions`. */
  sums(policy: LoadedPolicy): PolicySums[] {
    const question = policyQuestion(policy);
    return this.history.sessions.map((session) => session.ask(question) ?? {});
  }

  circumstances(given: string[], outlook: Outlook): Circumstances {
    return { history: this.facts, outlook, given, prices: this.history.prices };
  }

  scenario(policy: LoadedPolicy, outlook: Outlook, reaction: Conduct, counted: Counted = 'all'): Scenario {
    const settings = policy.settings.map(({ name, setting, options: typed, given }): ResolvedSetting => {
      const options = setting.resolve?.(typed, this.circumstances(given, outlook)) ?? typed;
      return { key: keyOf([name, options]), setting, options };
    });
    return { calls: this.#calls(policy, reaction, counted), settings };
  }

  effect(policy: LoadedPolicy, outlook: Outlook, reaction: Conduct, counted: Counted = 'all'): Effect {
    const price = this.sessionPricer(policy, outlook, reaction, counted);
    return once(this.#effects, price, () => {
      const sessions = this.history.sessions.map(price);
      return {
        deltaUsd: sum(sessions, deltaOf),
        extraTurns: sum(sessions, (effect) => effect?.extraTurns ?? 0),
        netTokens: sum(sessions, (effect) => effect?.netTokens ?? 0),
        compactions: sum(sessions, (effect) => effect?.compactions ?? 0),
        sessions,
      };
    });
  }

  /** Cases that come to the same simulation share one function. */
  sessionPricer(policy: LoadedPolicy, outlook: Outlook, reaction: Conduct, counted: Counted = 'all'): SessionPricer {
    const scenario = this.scenario(policy, outlook, reaction, counted);
    return once(this.#pricers, scenarioQuestion(scenario).key, () => this.#pricerOf(policy, scenario, counted));
  }

  /** The two that the headline mixes. */
  headlineEffects(policy: LoadedPolicy): [targeted: Effect, paged: Effect] {
    return once(this.#headlines, policy, () => [
      this.effect(policy, 'expected', 'targeted'),
      this.effect(policy, 'expected', 'page-denied'),
    ]);
  }

  #calls(policy: LoadedPolicy, reaction: Conduct, counted: Counted): CallScenario | undefined {
    if (policy.outcomesKey === undefined) return undefined;
    const { worker } = policy.policy;
    const own =
      worker !== undefined && !this.assumptions.workerGiven && this.history.prices.standardCard(worker).priced;
    return callScenario(policy, reaction, own ? { ...this.assumptions, worker } : this.assumptions, counted);
  }

  #pricerOf(policy: LoadedPolicy, { calls, settings }: Scenario, counted: Counted): SessionPricer {
    // Without withheld text there is nothing to react to, and one simulation serves every reaction.
    const unreacting = this.#calls(policy, 'targeted', counted);
    const pagesDenied = calls?.reaction === 'page-denied';
    const paging = pagesDenied ? this.#calls(policy, 'page', counted) : calls;
    const forms = [undefined, unreacting, paging, calls];
    const sumsQuestion = policyQuestion(policy);
    const questions = new Map<number, Question<SessionEffect>>();
    const ask = (
      session: StoredSession,
      form: CallScenario | undefined,
      touching: ResolvedSetting[],
    ): SessionEffect => {
      const code = settings.reduce(
        (bits, setting) => bits * 2 + Number(touching.includes(setting)),
        forms.indexOf(form),
      );
      return session.ask(once(questions, code, () => scenarioQuestion({ calls: form, settings: touching })));
    };
    return (session) => {
      const own: PolicySums = (calls && session.ask(sumsQuestion)) ?? {};
      const acts =
        calls && (own.changes || policy.policy.overheadTokens || (counted === 'bounds' && own.unpricedRewrites));
      let form: CallScenario | undefined;
      if (acts && own.deniedChanges) form = own.lossyChanges ? calls : paging;
      else if (acts) form = own.lossyChanges && !pagesDenied ? calls : unreacting;

      const ofCalls = form && ask(session, form, []);
      if (settings.length === 0) return ofCalls;
      const facts = grown(session.head.facts, ofCalls?.growthTokens);
      const touching = settings.filter(({ setting, options }) => setting.touches(facts, options));
      return touching.length > 0 ? ask(session, form, touching) : ofCalls;
    };
  }
}

/** A hook can take a context over a window that the recording never reached. */
function grown(facts: Facts, tokens: number | undefined): Facts {
  const { peakTokens, olderClientPeakTokens: older } = facts;
  return tokens ? { ...facts, peakTokens: peakTokens + tokens, olderClientPeakTokens: older && older + tokens } : facts;
}

export function deltaOf(effect: SessionEffect | undefined): number {
  return sum(effect?.deltaUsd ?? [], Number);
}
