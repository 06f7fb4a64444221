import type { Warnings } from '../base/warnings.ts';
import type { PolicyChoice } from '../policies/parse-policy.ts';
import type { HoleTotal } from '../pricing/holes.ts';
import type { Prices } from '../pricing/prices.ts';
import { type LoadedPolicy, loadPolicy } from '../record/load-policy.ts';
import type { Plan } from '../record/plan.ts';
import type { Question } from '../record/session-view.ts';
import type { Reading } from './read-entry.ts';
import type { SessionStore, StoreOptions } from './session-store.ts';
import type { StoredSession } from './stored-session.ts';

export type HistoryOptions = StoreOptions & Pick<Reading, 'collector' | 'args' | 'ahead'>;

/** The sessions that a command was pointed at, with no text. */
export class History {
  readonly plan: Plan;
  readonly prices: Prices;
  /** Those of the plan, in its order. */
  readonly policies: LoadedPolicy[];
  /** Those of which anything is selected, in path order. */
  sessions: StoredSession[];
  /** Folders and links that could not be followed. */
  holesOfSearch: HoleTotal[] = [];
  readonly #added: LoadedPolicy[] = [];

  constructor(
    { plan, prices, policies }: Reading,
    /** All that were read. */
    readonly read: StoredSession[],
    private readonly store: SessionStore,
    readonly warnings: Warnings,
  ) {
    this.plan = plan;
    this.prices = prices;
    this.policies = policies;
    this.sessions = read.filter(({ coverage }) => coverage !== 'none');
  }

  /** Each session's answer. Add them up in this order: sums of floats depend on it. */
  ask<Answer>(question: Question<Answer>): Answer[] {
    return this.sessions.map((session) => session.ask(question));
  }

  /** Call it last: the answers given so far are kept too. */
  saveCache(): void {
    this.store.save();
  }

  /** Loads a further policy. Sessions are read again only if it judges calls in a way that is new to them. */
  async load(choice: PolicyChoice): Promise<LoadedPolicy> {
    const { plan, prices } = this;
    const policy = await loadPolicy(choice, plan, this.warnings);
    const key = policy.outcomesKey;
    const lacking = key === undefined ? [] : this.sessions.filter((session) => !session.hasOutcomes(key));
    if (lacking.length === 0) return policy;
    // A file may have grown since, so every policy meets it again.
    const policies = [...this.policies, ...this.#added, policy];
    this.#added.push(policy);
    const fresh = await this.store.fetch(
      lacking.map(({ files }) => files),
      { plan, prices, policies },
    );
    const replacing = new Map(lacking.map((session, at) => [session, fresh[at]]));
    this.sessions = this.sessions.map((session) => replacing.get(session) ?? session);
    return policy;
  }
}
