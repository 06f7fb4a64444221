import type { Assessment } from '../../advice/assess.ts';
import { keyOf } from '../../base/hash.ts';
import { deltaOf } from '../../history/pricer.ts';
import type { StoredSession } from '../../history/stored-session.ts';
import { type CostOptions, meanCosts, resolveCosts } from '../../policies/compaction-costs.ts';
import { parsePolicy } from '../../policies/parse-policy.ts';
import type { Outlook } from '../../policy-contract/setting.ts';
import { policyQuestion } from '../../record/calls/tally-policy.ts';
import type { LoadedPolicy } from '../../record/load-policy.ts';
import { type CallScenario, type ResolvedSetting, scenarioQuestion } from '../../record/scenario.ts';
import { selectedIds } from '../../record/selection.ts';
import type { SessionBill } from '../../record/tally-bill.ts';
import type { CompactionCosts } from '../../simulator/edit.ts';
import type { Lever } from './lever.ts';
import type { StandingChange } from './standing-changes.ts';

/** How often a session shows that a setting is in force, and that it is not. */
export interface Signs {
  inForce: number;
  against: number;
}

export interface SessionSince {
  session: StoredSession;
  bill: SessionBill;
  /** The changes that were made before it began. */
  signs: Map<StandingChange, Signs>;
}

const NO_COSTS: CostOptions = { summaryTokens: 0, rereadTokens: 0, extraTurns: 0 };

/** The sessions that began after some change. One that was open at the time may have run either way. */
export class SessionsSince {
  readonly all: SessionSince[];
  /** Those of the assessment that began before every change, or have no times. */
  readonly leftOut: number;
  readonly #given: Partial<CostOptions>;

  static async of(assessment: Assessment, changes: StandingChange[]): Promise<SessionsSince> {
    const replays = new Map<string, LoadedPolicy>();
    for (const name of changes.flatMap(({ lever }) => Object.values(lever.replays ?? {})))
      replays.set(name, await assessment.history.load(parsePolicy(name)));
    return new SessionsSince(assessment, changes, replays);
  }

  private constructor(
    private readonly assessment: Assessment,
    changes: StandingChange[],
    private readonly replays: Map<string, LoadedPolicy>,
  ) {
    const { history, bill } = assessment;
    const billed = history.sessions
      .map((session, at) => ({ session, bill: bill.sessions[at] as SessionBill }))
      .filter((each) => each.bill.sums.requests > 0);
    this.all = billed.flatMap((each) => {
      const made = changes.filter((change) => counts(change, each.session));
      return made.length > 0
        ? { ...each, signs: new Map(made.map((change) => [change, this.#signs(change.lever, each)])) }
        : [];
    });
    this.leftOut = billed.length - this.all.length;
    this.#given = Object.assign({}, ...changes.map(({ application }) => application.compactionCosts));
  }

  /** What each session would have cost more without these changes. */
  savings(changes: StandingChange[], outlook: Outlook | 'measured'): number[] {
    const costs = this.costs(outlook);
    return this.all.map(({ session, signs }) => {
      const levers = changes.filter((change) => mayHold(change.lever, signs.get(change))).map(({ lever }) => lever);
      const settings = reversed(levers, costs, outlook === 'best', this.assessment);
      const calls = this.#calls(levers);
      return settings.length > 0 || calls ? deltaOf(session.ask(scenarioQuestion({ calls, settings }))) : 0;
    });
  }

  /** These compactions really happened, so what they cost is measured, however few they are. */
  costs(outlook: Outlook | 'measured'): CompactionCosts {
    const { pricer } = this.assessment;
    const usual = (view: Outlook): CostOptions => resolveCosts(NO_COSTS, pricer.circumstances([], view));
    if (outlook !== 'measured') return { ...usual(outlook), ...this.#given };
    const seen = this.all.flatMap(({ session }) => session.head.facts.compactions);
    return { ...(seen.length > 0 ? meanCosts(seen) : usual('expected')), ...this.#given };
  }

  #calls(levers: Lever[]): CallScenario | undefined {
    const policy = this.replays.get(levers.find(({ replays }) => replays)?.replays?.without ?? '');
    return policy && this.assessment.pricer.scenario(policy, 'expected', 'targeted').calls;
  }

  #signs(lever: Lever, { session, bill }: Omit<SessionSince, 'signs'>): Signs {
    if (lever.plugin) return { inForce: bill.observed?.plugin.sessions ?? 0, against: 0 };
    if (lever.replays) {
      const changedBy = (name: string): number =>
        session.ask(policyQuestion(this.replays.get(name) as LoadedPolicy)).replaced ?? 0;
      return { inForce: changedBy(lever.replays.without), against: changedBy(lever.replays.now) };
    }
    return session.ask({
      key: keyOf(['signs', lever.setting, lever.identity]),
      topic: 'verify',
      answer({ trace, billed, prices }) {
        const signs = trace.turns
          .filter((_, index) => billed[index])
          .map(lever.signs?.(trace, prices) ?? (() => undefined));
        const tally = (wanted: boolean): number => signs.filter((sign) => sign === wanted).length;
        return { inForce: tally(true), against: tally(false) };
      },
    });
  }
}

function counts({ application: { appliedAt, file } }: StandingChange, { head }: StoredSession): boolean {
  const inProject = file.project === null || selectedIds(head, { project: { folder: file.project } }).size > 0;
  return inProject && head.firstMs !== null && head.firstMs >= Date.parse(appliedAt);
}

/** A change is reversed only in a session that it acted on. */
function mayHold({ actsUnseen = false }: Lever, signs: Signs | undefined): boolean {
  return signs !== undefined && (signs.inForce > 0 || (actsUnseen && signs.against === 0));
}

function reversed(
  levers: Lever[],
  costs: CompactionCosts,
  keepsWarmStart: boolean,
  { history: { prices } }: Assessment,
): ResolvedSetting[] {
  const main = levers.find(({ model }) => model)?.model;
  const modelWithout = (model: string): string => (model === main?.now ? main.without : model);
  // Of two rules that set a model the later wins, and the subagents' own setting is the more particular.
  const ordered = levers.toSorted((a, b) => Number(b.model !== undefined) - Number(a.model !== undefined));
  return ordered.flatMap(({ setting, label, identity, reverse }): ResolvedSetting[] =>
    reverse
      ? [
          {
            key: keyOf(['without', setting, identity, costs, keepsWarmStart]),
            options: {},
            setting: {
              touches: () => true,
              rule: (trace) => reverse(trace, { prices, costs, keepsWarmStart, modelWithout }),
              describe: () => ({ title: label, catch: '' }),
            },
          },
        ]
      : [],
  );
}
