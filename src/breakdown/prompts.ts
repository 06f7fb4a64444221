import { dearestFirst } from '../base/lists.ts';
import type { History } from '../history/history.ts';
import { Quoter } from '../history/quote.ts';
import type { BilledCharge, Question, SessionView } from '../record/session-view.ts';
import { formatSource, type Source } from '../session/session.ts';
import { promptTokens } from '../session/usage.ts';
import { commonTo, type Group, mergeGroups, rowOf } from './groups.ts';
import type { GroupScope } from './regroup.ts';

/** Something that the user typed. Shared output names it by its number, project, time and session instead of its text. */
export interface Prompt {
  /** Its start. Null where that was not read again. */
  prompt: string | null;
  /** Its place among its session's prompts, from 1. */
  number: number;
  sessionId: string;
  project: string;
  startMs: number | null;
  source: string;
  /** The size of its first request. */
  contextTokens: number;
}

/** All the requests that it set off, those of subagents included. */
export type PromptCost = Prompt & Omit<Group, 'key'>;

/** The rows for the rest are plain groups. */
export type PromptGroup = Group & Partial<Prompt>;

/** With the place of its text, in place of the text. */
export type Unread<Row extends Prompt> = Omit<Row, 'prompt' | 'source'> & { at: Source };

export interface SessionPrompts {
  /** By index into `Details.prompts`. One that set off no selected request costs nothing. */
  prompts: Unread<PromptCost>[];
  rest: Group[];
}

export const PROMPTS_QUESTION: Question<SessionPrompts> = { key: 'prompts', answer: tallyPrompts };

/** The prompt's index, or -1. Undefined for a run's unlogged usage that could be any of several prompts'. */
export function promptOf(charge: BilledCharge, view: SessionView): number | undefined {
  return commonTo(charge, view, (index) => view.trace.turns[index]?.prompt ?? -1);
}

export function tallyPrompts(view: SessionView): SessionPrompts {
  const counts = new Map<string, number>();
  const prompts = view.details.prompts.map(({ sessionId, source, timeMs }) => {
    const number = (counts.get(sessionId) ?? 0) + 1;
    counts.set(sessionId, number);
    const project = view.projectOf(sessionId);
    return { at: source, number, sessionId, project, startMs: timeMs, contextTokens: 0, costUsd: 0, count: 0 };
  });
  for (const { prompt, usage } of view.trace.turns) {
    const own = prompts[prompt];
    if (own) own.contextTokens ||= promptTokens(usage);
  }
  const rest: Group[] = [];
  for (const charge of view.charges) {
    const index = promptOf(charge, view);
    const [own, row] = [
      prompts[index ?? -1],
      rowOf(charge, index === undefined ? 'not logged by prompt' : 'no prompt'),
    ];
    if (own) {
      own.costUsd += row.costUsd;
      own.count += row.count;
    } else rest.push(row);
  }
  return { prompts, rest: mergeGroups(rest) };
}

/** Reads the texts of the first `shown`. */
export async function readPrompts<Row extends { at: Source }>(
  quoter: Quoter,
  rows: Row[],
  shown = Infinity,
): Promise<(Omit<Row, 'at'> & Pick<Prompt, 'prompt' | 'source'>)[]> {
  const texts = await quoter.texts(rows.slice(0, shown).map(({ at }) => at));
  return rows.map(({ at, ...row }, place) => ({ prompt: texts[place] ?? null, ...row, source: formatSource(at) }));
}

function billedPrompts(history: History): Unread<PromptCost>[] {
  return history
    .ask(PROMPTS_QUESTION)
    .flatMap(({ prompts }) => prompts.filter(({ costUsd, count }) => costUsd > 0 || count > 0))
    .sort(dearestFirst);
}

export function dearestPrompts(history: History, listed: number): Promise<PromptCost[]> {
  return readPrompts(new Quoter(history.sessions), billedPrompts(history).slice(0, listed));
}

export async function groupByPrompt({ assessment: { history }, shown }: GroupScope): Promise<PromptGroup[]> {
  const prompts = await readPrompts(new Quoter(history.sessions), billedPrompts(history), shown);
  return [
    ...prompts.map((prompt) => ({ key: `${prompt.sessionId}#${prompt.number}`, ...prompt })),
    ...mergeGroups(history.ask(PROMPTS_QUESTION).flatMap(({ rest }) => rest)),
  ];
}
