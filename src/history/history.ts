import type { Warnings } from '../base/warnings.ts';
import type { PolicyChoice } from '../policies/parse-policy.ts';
import type { HoleTotal } from '../pricing/holes.ts';
import type { Prices } from '../pricing/prices.ts';
import type { LoadedPolicy, PolicyLoader } from '../record/load-policy.ts';
import type { Plan, Selection } from '../record/plan.ts';
import { selectsAll } from '../record/selection.ts';
import type { Question } from '../record/session-view.ts';
import type { TranscriptFile } from '../transcript/find-files.ts';
import type { Reading } from './read-entry.ts';
import type { SessionStore, StoreOptions } from './session-store.ts';
import type { StoredSession } from './stored-session.ts';

/** What a command will ask of the sessions. Commands are parsed unless it says otherwise. */
export type Needs = Pick<Reading, 'collector' | 'args' | 'withCommands'>;

export interface HistoryOptions extends StoreOptions, Needs {
  /** What the user's settings hold for, where that is not just these transcripts: more files, or one project. */
  governed?: { moreFiles?: () => Promise<TranscriptFile[]>; project?: Selection['project'] };
}

/** What all views of the same transcripts share. */
export interface Shelf {
  store: SessionStore;
  loader: PolicyLoader;
  /** The same transcripts under another selection. */
  selecting(selection: Selection): Promise<History>;
  governed(sinceMs: number | undefined): Promise<History>;
  governsMore: boolean;
}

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
  readonly #judged = new Map<string | undefined, LoadedPolicy>();

  constructor(
    { plan, prices, policies }: Reading,
    /** All that were read. */
    readonly read: StoredSession[],
    private readonly shelf: Shelf,
    readonly warnings: Warnings,
  ) {
    this.plan = plan;
    this.prices = prices;
    this.policies = policies;
    this.sessions = read.filter(({ coverage }) => coverage !== 'none');
    for (const policy of policies) this.#judged.set(policy.outcomesKey, policy);
  }

  /** Each session's answer. Add them up in this order: sums of floats depend on it. */
  ask<Answer>(question: Question<Answer>): Answer[] {
    return this.sessions.map((session) => session.ask(question));
  }

  /** The same with only some of its sessions. */
  narrowed(keeps: (session: StoredSession) => boolean): History {
    return new History(
      this,
      this.sessions.filter(keeps),
      {
        ...this.shelf,
        selecting: async (selection) => (await this.shelf.selecting(selection)).narrowed(keeps),
        governed: async (sinceMs) => (await this.shelf.governed(sinceMs)).narrowed(keeps),
      },
      this.warnings,
    );
  }

  /** The same transcripts under another selection. Nothing is read twice. */
  selecting(selection: Selection): Promise<History> {
    return this.shelf.selecting(selection);
  }

  /** All that the user's settings hold for, whatever was selected. Sessions from before `sinceMs` may be left out. */
  async governed(sinceMs: number | undefined): Promise<History> {
    return selectsAll(this.plan.selection) && !this.shelf.governsMore ? this : this.shelf.governed(sinceMs);
  }

  /** Call it last: the answers given so far are kept too. */
  saveCache(): void {
    this.shelf.store.save();
  }

  /** Loads a further policy. Sessions are read again only if it judges calls in a way that is new to them. */
  async load(choice: PolicyChoice): Promise<LoadedPolicy> {
    const policy = await this.shelf.loader.load(choice);
    if (policy.outcomesKey !== undefined && !this.#judged.has(policy.outcomesKey)) {
      await this.#judge([policy]);
      this.#judged.set(policy.outcomesKey, policy);
      // A session that has grown since it was first read has to meet the earlier policies again.
      await this.#judge([...this.#judged.values()]);
    }
    return policy;
  }

  async #judge(policies: LoadedPolicy[]): Promise<void> {
    const { plan, prices } = this;
    const lacking = this.sessions.filter((session) =>
      policies.some(({ outcomesKey: key }) => key !== undefined && !session.hasOutcomes(key)),
    );
    const groups = lacking.map(({ files }) => files);
    const fresh = await this.shelf.store.fetch(groups, { plan, prices, policies, withCommands: true });
    const replacing = new Map(lacking.map((session, at) => [session, fresh[at] as StoredSession]));
    this.sessions = this.sessions.map((session) => {
      const other = replacing.get(session);
      return other && other.known !== session.known ? other : session;
    });
  }
}
