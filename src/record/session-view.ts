import { type Charge, priceUsage } from '../pricing/bill.ts';
import type { Prices, RateCard } from '../pricing/prices.ts';
import { projectOf } from '../session/project.ts';
import type { Source } from '../session/session.ts';
import { addUsage, promptTokens } from '../session/usage.ts';
import { type CarryingCosts, carryingCosts } from '../simulator/carrying-costs.ts';
import { type PricedTrace, priceTrace } from '../simulator/simulate.ts';
import { modelOf, type Trace, type Turn, threadOf } from '../simulator/trace.ts';
import type { Outcomes } from './calls/record-outcomes.ts';
import type { Selection } from './plan.ts';
import { selectedIds, selectsTime } from './selection.ts';
import type { Details, Head, RequestRecord, RunRecord } from './session-record.ts';

/** A session's record, each part fetched only when asked for. */
export interface RecordSource {
  head: Head;
  trace(): Trace;
  details(): Details;
  outcomes(key: string): Outcomes;
}

export interface BilledCharge extends Charge {
  sessionId: string;
  timeMs: number | null;
  source: Source;
}

/** A session's record under one selection. Requests that are not selected still count as context. */
export class SessionView {
  readonly head: Head;
  #trace: Trace | undefined;
  #priced: PricedTrace | undefined;
  #billed: boolean[] | undefined;
  #charges: BilledCharge[] | undefined;
  #costs: CarryingCosts | undefined;

  constructor(
    private readonly source: RecordSource,
    readonly selection: Selection,
    readonly prices: Prices,
  ) {
    this.head = source.head;
  }

  get trace(): Trace {
    this.#trace ??= this.source.trace();
    return this.#trace;
  }

  get details(): Details {
    return this.source.details();
  }

  get priced(): PricedTrace {
    this.#priced ??= priceTrace(this.trace, this.prices);
    return this.#priced;
  }

  /** Whether each turn is selected. */
  get billed(): boolean[] {
    if (!this.#billed) {
      const { trace, selection } = this;
      const ids = selectedIds(this.head, selection);
      this.#billed = trace.turns.map(
        (turn) => ids.has(threadOf(trace, turn).sessionId) && selectsTime(selection, turn.timeMs),
      );
    }
    return this.#billed;
  }

  /** A run's unlogged usage is dated by the run's end. */
  get billedRuns(): RunRecord[] {
    const ids = selectedIds(this.head, this.selection);
    return this.details.runs.filter(
      ({ sessionId, timeMs }) => ids.has(sessionId) && selectsTime(this.selection, timeMs),
    );
  }

  /** The selected entries of the actual bill. */
  get charges(): BilledCharge[] {
    if (this.#charges) return this.#charges;
    const { details, trace, billed, priced } = this;
    const charges: BilledCharge[] = [];
    trace.turns.forEach((each, turn) => {
      if (!billed[turn]) return;
      const { usage, laterPasses, timeMs } = each;
      const all = laterPasses ? { ...usage } : usage;
      if (laterPasses) addUsage(all, laterPasses);
      const price = priceUsage(priced.cards[turn] as RateCard, all, promptTokens(usage));
      const { source } = details.requests[turn] as RequestRecord;
      const { sessionId } = threadOf(trace, each);
      charges.push({
        sessionId,
        timeMs,
        source,
        kind: 'request',
        model: modelOf(trace, each),
        turn,
        run: -1,
        ...price,
      });
    });
    const runs = new Set(this.billedRuns);
    for (const charge of details.extraCharges) {
      const run = details.runs[charge.run];
      if (run ? !runs.has(run) : !billed[charge.turn]) continue;
      const { source } = run ?? (details.requests[charge.turn] as RequestRecord);
      const { timeMs } = run ?? (trace.turns[charge.turn] as Turn);
      charges.push({ sessionId: run?.sessionId ?? this.sessionIdOf(charge.turn), timeMs, source, ...charge });
    }
    this.#charges = charges;
    return charges;
  }

  get costs(): CarryingCosts {
    this.#costs ??= carryingCosts(this.priced, this.billed);
    return this.#costs;
  }

  outcomes(key: string): Outcomes {
    return this.source.outcomes(key);
  }

  sessionIdOf(turn: number): string {
    return threadOf(this.trace, this.trace.turns[turn] as Turn).sessionId;
  }

  /** A worktree's session belongs to its parent project. */
  projectOf(sessionId: string): string {
    return projectOf(this.head.sessions.find((session) => session.sessionId === sessionId)?.project ?? '');
  }
}

/** Something asked of each session. The answer is plain JSON, and may be cached under `key`, so it holds no text. */
export interface Question<Answer> {
  /** Names the question and everything that its answer depends on, beside the session, the prices and the selection. */
  key: string;
  /** The answer is not to be kept after this run. */
  fleeting?: boolean;
  answer(view: SessionView): Answer;
}
