import type { Prices } from '../pricing/prices.ts';
import type { Outcomes } from '../record/calls/record-outcomes.ts';
import type { Selection } from '../record/plan.ts';
import { coverage } from '../record/selection.ts';
import type { Head } from '../record/session-record.ts';
import { type Question, type RecordSource, SessionView } from '../record/session-view.ts';
import type { TranscriptFile } from '../transcript/find-files.ts';
import { type Calls, type Entry, unpack } from './entry.ts';

/** The files that hold one session, with its subagents and forks. */
export type SessionFiles = TranscriptFile[];

/** All that this run knows of a session. Only its entry is cached. */
export interface Known {
  entry: Entry;
  /** The entry differs from the cache's. */
  changed?: boolean;
  /** What a user's own policies made of it. */
  usersOutcomes?: Record<string, Outcomes>;
  /** What the command's collector took from its text. */
  collected?: unknown;
}

// A session this short takes ten times its entry's memory when decoded, and hardly any time to decode again.
const KEPT_TRACE_CHARS = 1000;

/** A session that has been read, under one selection. It answers each question once. */
export class StoredSession {
  readonly coverage: 'all' | 'some' | 'none';
  #view: SessionView | undefined;
  /** Answers that hold only for this selection or this run. */
  #fleeting: Record<string, unknown> | undefined;

  constructor(
    readonly files: SessionFiles,
    readonly known: Known,
    private readonly selection: Selection,
    private readonly prices: Prices,
    /** The record itself, where it is still at hand. */
    source?: RecordSource,
  ) {
    this.coverage = coverage(this.head, selection);
    this.#view = source && new SessionView(source, selection, prices);
  }

  get head(): Head {
    return this.known.entry.head;
  }

  get collected(): unknown {
    return this.known.collected;
  }

  get view(): SessionView {
    const view = this.#view ?? new SessionView(sourceOf(this.known), this.selection, this.prices);
    if (this.known.entry.trace.length > KEPT_TRACE_CHARS) this.#view = view;
    return view;
  }

  /** Lets go of what was decoded. */
  release(): void {
    this.#view = undefined;
  }

  hasOutcomes(key: string): boolean {
    return this.known.entry.judged.includes(key) || this.known.usersOutcomes?.[key] !== undefined;
  }

  ask<Answer>(question: Question<Answer>): Answer {
    const lasts = this.coverage === 'all' && !question.fleeting;
    if (!lasts) this.#fleeting ??= {};
    const answers = (lasts ? this.known.entry.answers : this.#fleeting) as Record<string, unknown>;
    if (answers[question.key] === undefined) {
      answers[question.key] = question.answer(this.view);
      if (lasts) this.known.changed = true;
    }
    return answers[question.key] as Answer;
  }
}

function sourceOf(known: Known): RecordSource {
  const { entry } = known;
  let calls: Calls | undefined;
  let packed: string | undefined;
  // A later policy's outcomes replace the packed calls.
  const unpacked = (): Calls => {
    if (packed !== entry.calls) [packed, calls] = [entry.calls, unpack(entry.calls)];
    return calls as Calls;
  };
  return {
    head: entry.head,
    trace: () => unpack(entry.trace),
    details: () => unpacked().details,
    outcomes: (key) => known.usersOutcomes?.[key] ?? (unpacked().outcomes[key] as Outcomes),
  };
}
