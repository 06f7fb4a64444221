import { keyOf } from '../base/hash.ts';
import { sum } from '../base/lists.ts';
import type { History } from '../history/history.ts';
import type { StoredSession } from '../history/stored-session.ts';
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

/** Prices policies on a history. A session is simulated only under the parts that touch it, and once for each set of those. */
export class Pricer {
  readonly facts: Facts;
  readonly #effects = new Map<string, Effect>();
  readonly #headlines = new Map<LoadedPolicy, [Effect, Effect]>();
  readonly #sums = new Map<string | undefined, PolicySums[]>();

  constructor(
    readonly history: History,
    readonly assumptions: Assumptions,
  ) {
    this.facts = mergeFacts(history.sessions.map(({ head }) => head.facts));
  }

  /** What it did to calls, in the order of `History.sessions`. */
  sums(policy: LoadedPolicy): PolicySums[] {
    const sums = this.#sums.get(policy.outcomesKey) ?? this.history.ask(policyQuestion(policy));
    this.#sums.set(policy.outcomesKey, sums);
    return sums;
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
    const scenario = this.scenario(policy, outlook, reaction, counted);
    const { key } = scenarioQuestion(scenario);
    const effect = this.#effects.get(key) ?? this.#simulate(policy, scenario, counted);
    this.#effects.set(key, effect);
    return effect;
  }

  /** The two that the headline mixes. */
  headlineEffects(policy: LoadedPolicy): [targeted: Effect, paged: Effect] {
    const effects = this.#headlines.get(policy) ?? [
      this.effect(policy, 'expected', 'targeted'),
      this.effect(policy, 'expected', 'page-denied'),
    ];
    this.#headlines.set(policy, effects);
    return effects;
  }

  #calls(policy: LoadedPolicy, reaction: Conduct, counted: Counted): CallScenario | undefined {
    if (policy.outcomesKey === undefined) return undefined;
    const { worker } = policy.policy;
    const own =
      worker !== undefined && !this.assumptions.workerGiven && this.history.prices.standardCard(worker).priced;
    return callScenario(policy, reaction, own ? { ...this.assumptions, worker } : this.assumptions, counted);
  }

  #simulate(policy: LoadedPolicy, { calls, settings }: Scenario, counted: Counted): Effect {
    // Without withheld text there is nothing to react to, and one simulation serves every reaction.
    const unreacting = this.#calls(policy, 'targeted', counted);
    const pagesDenied = calls?.reaction === 'page-denied';
    const paging = pagesDenied ? this.#calls(policy, 'page', counted) : calls;
    const sums = calls ? this.sums(policy) : [];
    const forms = [undefined, unreacting, paging, calls];
    const questions = new Map<number, Question<SessionEffect>>();
    const effect: Effect = { deltaUsd: 0, extraTurns: 0, netTokens: 0, compactions: 0, sessions: [] };
    effect.sessions = this.history.sessions.map((session, at) => {
      const own = sums[at];
      const acts =
        own && (own.changes || policy.policy.overheadTokens || (counted === 'bounds' && own.unpricedRewrites));
      let form: CallScenario | undefined;
      if (acts && own.deniedChanges) form = own.lossyChanges ? calls : paging;
      else if (acts) form = own.lossyChanges && !pagesDenied ? calls : unreacting;

      // A number for the form and the settings that touch this session.
      let code = forms.indexOf(form);
      for (const setting of settings) code = code * 2 + Number(form !== undefined || touches(setting, session));
      if (code === 0) return undefined;
      let question = questions.get(code);
      if (!question) {
        const touching = form ? settings : settings.filter((setting) => touches(setting, session));
        question = scenarioQuestion({ calls: form, settings: touching });
        questions.set(code, question);
      }
      const answer = session.ask(question);
      effect.extraTurns += answer.extraTurns ?? 0;
      effect.netTokens += answer.netTokens ?? 0;
      effect.compactions += answer.compactions ?? 0;
      effect.deltaUsd += deltaOf(answer);
      return answer;
    });
    return effect;
  }
}

function touches({ setting, options }: ResolvedSetting, { head }: StoredSession): boolean {
  return setting.touches(head.facts, options);
}

export function deltaOf(effect: SessionEffect | undefined): number {
  return sum(effect?.deltaUsd ?? [], Number);
}
