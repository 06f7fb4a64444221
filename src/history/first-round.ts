// Most simulations of a command depend on nothing but the one session. They run on the thread that has just read it.

import { once } from '../base/lists.ts';
import { Warnings } from '../base/warnings.ts';
import { builtInPart, choiceOf } from '../policies/parse-policy.ts';
import { BUILT_INS } from '../policies/registry.ts';
import type { Options } from '../policy-contract/options.ts';
import { OUTLOOKS } from '../policy-contract/setting.ts';
import { PolicyLoader } from '../record/load-policy.ts';
import { REACTIONS } from '../simulator/assumptions.ts';
import type { History } from './history.ts';
import { Pricer, type SessionPricer } from './pricer.ts';
import type { Reading } from './read-entry.ts';
import type { StoredSession } from './stored-session.ts';

const rounds = new WeakMap<Reading, FirstRound>();

/** An answer that the whole history turns out not to need is only time lost. */
export function priceFirstRound(session: StoredSession, reading: Reading): Promise<void> {
  const round = rounds.get(reading) ?? new FirstRound(reading);
  rounds.set(reading, round);
  return round.price(session);
}

class FirstRound {
  readonly #pricer: Pricer<Pick<History, 'sessions' | 'prices'>>;
  readonly #loader: PolicyLoader;
  readonly #named: SessionPricer[];
  readonly #candidates = new Map<string, Promise<SessionPricer[]>>();

  constructor(private readonly reading: Reading) {
    const { plan, prices, policies } = reading;
    this.#pricer = new Pricer({ sessions: [], prices }, plan.assumptions);
    this.#loader = new PolicyLoader(plan, new Warnings());
    // The answers of a user's own policy are not kept, and those of a setting can depend on the whole history.
    this.#named = policies
      .filter(({ usersOwn, settings }) => !usersOwn && settings.length === 0)
      .flatMap((policy) => REACTIONS.map((reaction) => this.#pricer.sessionPricer(policy, 'expected', reaction)));
  }

  async price(session: StoredSession): Promise<void> {
    for (const price of this.#named) price(session);
    for (const definition of this.reading.plan.searches ? BUILT_INS : []) {
      // What a compaction costs is measured on the whole history.
      if (definition.setting?.replacesBaseline) continue;
      for (const options of definition.setting?.candidates?.(session.head.facts, this.reading.prices) ?? []) {
        const prices = await once(this.#candidates, JSON.stringify([definition.name, options]), async () => {
          const policy = await this.#loader.load(choiceOf([builtInPart(definition, options as Options)]));
          return OUTLOOKS.map((outlook) => this.#pricer.sessionPricer(policy, outlook, 'targeted'));
        });
        for (const price of prices) price(session);
      }
    }
  }
}
