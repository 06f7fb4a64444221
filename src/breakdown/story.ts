import type { Assessment } from '../advice/assess.ts';
import { compare } from '../advice/compare.ts';
import { type Report, simulatedBill } from '../advice/report.ts';
import { WORTHWHILE_SHARE } from '../advice/verdict.ts';
import { sum } from '../base/lists.ts';
import type { History } from '../history/history.ts';
import { Quoter } from '../history/quote.ts';
import type { StoredSession } from '../history/stored-session.ts';
import { type Scenario, simulateScenario } from '../record/scenario.ts';
import { promptTokens } from '../session/usage.ts';
import { kindOf, type Turn } from '../simulator/trace.ts';
import { type Miss, missAt } from './misses.ts';
import { partsNamed } from './next-steps.ts';
import { PROMPTS_QUESTION, type PromptCost, readPrompts } from './prompts.ts';

/** One session's main thread, request by request. A `request` counts from 1. */
export interface Story {
  sessionId: string;
  tokens: number[];
  requestUsd: number[];
  /** What is simulated on top of the baseline, and what it saves in this session alone. */
  policy: string | null;
  savingUsd: number;
  /** Null where no prompt of this thread changes. */
  simulatedTokens: number[] | null;
  simulatedCompactions: number[];
  prompts: (PromptCost & { request: number })[];
  compactions: { request: number; auto: boolean; fromTokens: number; toTokens: number }[];
  misses: (Miss & { request: number })[];
  /** What its subagents' own requests cost. */
  subagentUsd: number;
}

/** The record that holds a session, and the session's selected turns in it. Of several records, the fullest. */
export function findSession(
  history: History,
  sessionId: string,
): { session: StoredSession; own: number[] } | undefined {
  return history.sessions
    .filter(({ head }) => head.sessions.some((each) => each.sessionId === sessionId))
    .map((session) => {
      const { view } = session;
      const own = view.billed.flatMap((billed, index) =>
        billed && view.sessionIdOf(index) === sessionId ? index : [],
      );
      return { session, own };
    })
    .sort((a, b) => b.own.length - a.own.length)[0];
}

/** The prompts behind some turns, in order. A `request` is the place among them of its first, from 0. */
export function promptsBehind(session: StoredSession, turns: number[]): Promise<Story['prompts']> {
  const { prompts } = session.ask(PROMPTS_QUESTION);
  const { trace } = session.view;
  const firsts = new Map(turns.map((index, at) => [trace.turns[index]?.prompt ?? -1, at] as const).reverse());
  const rows = [...firsts].flatMap(([prompt, request]) => (prompts[prompt] ? { ...prompts[prompt], request } : []));
  return readPrompts(
    new Quoter([session]),
    rows.sort((a, b) => a.request - b.request),
  );
}

/** A session with no request of its own to show, such as one known only by its total, has none. */
export async function storiesOf(assessment: Assessment, report: Report, sessionIds: string[]): Promise<Story[]> {
  const policy = policyToShow(report);
  const comparison = await compare(assessment, partsNamed(assessment, policy));
  const { bySession } = comparison;
  const stories: Story[] = [];
  for (const sessionId of sessionIds) {
    const course = await courseOf(assessment.history, comparison.scenario('after'), sessionId);
    if (course) stories.push({ ...course, policy, savingUsd: bySession.get(sessionId) ?? 0 });
  }
  return stories;
}

/** The policy that leads the report. One session is too little to advise on, so it shows the setting that saves most. */
function policyToShow(report: Report): string | null {
  const { actual, settings, baseline } = report;
  const [best] = settings
    .filter(({ status, savingUsd }) => status === 'not-recommended' && savingUsd > baseline.costUsd * WORTHWHILE_SHARE)
    .sort((a, b) => b.savingUsd - a.savingUsd);
  return simulatedBill(report).policy ?? (actual.sessions === 1 ? (best?.policy ?? null) : null);
}

async function courseOf(
  history: History,
  scenario: Scenario,
  sessionId: string,
): Promise<Omit<Story, 'policy' | 'savingUsd'> | undefined> {
  const found = findSession(history, sessionId);
  if (!found) return undefined;
  const { view } = found.session;
  const turnAt = (index: number): Turn => view.trace.turns[index] as Turn;
  const isMain = (index: number): boolean => kindOf(view.trace, turnAt(index)) === 'main';
  const main = found.own.filter(isMain);
  if (main.length === 0) return undefined;

  const turnUsd = new Map<number, number>();
  for (const { turn, costUsd } of view.charges) turnUsd.set(turn, (turnUsd.get(turn) ?? 0) + costUsd);
  const { requests } = simulateScenario(view, scenario);
  const tokens = main.map((index) => promptTokens(turnAt(index).usage));
  const simulated = main.map((index) => Math.round(requests[index]?.tokens ?? 0));
  return {
    sessionId,
    tokens,
    requestUsd: main.map((index) => turnUsd.get(index) ?? 0),
    simulatedTokens: simulated.every((size, at) => size === tokens[at]) ? null : simulated,
    simulatedCompactions: main.flatMap((index, at) => (requests[index]?.compaction === 'added' ? at + 1 : [])),
    prompts: (await promptsBehind(found.session, main)).map((row) => ({ ...row, request: row.request + 1 })),
    compactions: main.flatMap((index, at) => {
      const { compaction, parent, usage } = turnAt(index);
      if (!compaction) return [];
      const fromTokens = promptTokens(turnAt(parent).usage);
      return { request: at + 1, auto: compaction.auto, fromTokens, toTokens: promptTokens(usage) };
    }),
    misses: main.flatMap((index, at) => {
      const miss = missAt(view, index);
      return miss ? { request: at + 1, ...miss } : [];
    }),
    subagentUsd: sum(found.own, (index) => (isMain(index) ? 0 : (turnUsd.get(index) ?? 0))),
  };
}
