import type { Prices } from '../pricing/prices.ts';
import type { Outcomes } from '../record/calls/record-outcomes.ts';
import type { Selection } from '../record/plan.ts';
import { coverage } from '../record/selection.ts';
import type { Head, SessionRecord } from '../record/session-record.ts';
import { type Question, SessionView } from '../record/session-view.ts';
import type { TranscriptFile } from '../transcript/find-files.ts';
import { type Entry, unpack } from './entry.ts';
import type { Read } from './read-entry.ts';

/** The files that hold one session, with its subagents and forks. */
export type SessionFiles = TranscriptFile[];

// Sweeps of many values would otherwise pile up. The oldest answers go first.
const MAX_ANSWERS_A_TOPIC = 120;

/** A session that has been read, under this run's selection. It answers each question once. */
export class StoredSession {
  readonly head: Head;
  readonly coverage: 'all' | 'some' | 'none';
  #view: SessionView | undefined;
  readonly #answers = new Map<string, Map<string, unknown>>();
  readonly #changedTopics = new Set<string>();

  constructor(
    readonly files: SessionFiles,
    private readonly read: Read,
    private readonly selection: Selection,
    private readonly prices: Prices,
    /** The record itself, where it is still at hand. */
    private readonly record?: SessionRecord,
  ) {
    this.head = record?.head ?? JSON.parse(read.entry.head);
    this.coverage = coverage(this.head, selection);
  }

  get entry(): Entry {
    return this.read.entry;
  }

  /** What the command's collector took from its text. */
  get collected(): unknown {
    return this.read.collected;
  }

  get view(): SessionView {
    const { entry, head, read, record } = this;
    this.#view ??= new SessionView(
      {
        head,
        trace: () => record?.trace ?? unpack(entry.trace),
        details: () => record?.details ?? unpack(entry.details),
        outcomes: (key) => JSON.parse(read.usersOutcomes?.[key] ?? (entry.outcomes[key] as string)),
      },
      this.selection,
      this.prices,
    );
    return this.#view;
  }

  /** Lets go of what was decoded. */
  release(): void {
    this.#view = undefined;
  }

  keepOutcomes(key: string, outcomes: Outcomes, usersOwn: boolean): void {
    const text = JSON.stringify(outcomes);
    if (usersOwn) this.read.usersOutcomes = { ...this.read.usersOutcomes, [key]: text };
    else this.entry.outcomes[key] = text;
  }

  hasOutcomes(key: string): boolean {
    return key in this.entry.outcomes || this.read.usersOutcomes?.[key] !== undefined;
  }

  ask<Answer>(question: Question<Answer>): Answer {
    // An answer about a part of the session holds only for this selection.
    const topic = this.coverage === 'all' && !question.fleeting ? question.topic : '';
    let answers = this.#answers.get(topic);
    if (!answers) {
      answers = new Map(JSON.parse(this.entry.answers[topic] ?? '[]'));
      this.#answers.set(topic, answers);
    }
    let answer = answers.get(question.key) as Answer | undefined;
    if (answer === undefined) {
      answer = question.answer(this.view);
      answers.set(question.key, answer);
      if (topic !== '') this.#changedTopics.add(topic);
    }
    return answer;
  }

  /** Writes new answers into the entry. Returns whether there were any. */
  settle(): boolean {
    for (const topic of this.#changedTopics)
      this.entry.answers[topic] = JSON.stringify([...(this.#answers.get(topic) ?? [])].slice(-MAX_ANSWERS_A_TOPIC));
    const changed = this.#changedTopics.size > 0;
    this.#changedTopics.clear();
    return changed;
  }
}
