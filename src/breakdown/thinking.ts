import { sum } from '../base/lists.ts';
import { EFFORTS } from '../policies/effort.ts';
import type { SessionView } from '../record/session-view.ts';
import { thinkingCosts } from '../simulator/carrying-costs.ts';
import { type Group, mergeGroups } from './groups.ts';

/** The model's thinking. It is a part of the causes `model output` and `earlier turns carried`. */
export interface Thinking {
  costUsd: number;
  writtenUsd: number;
  carriedUsd: number;
  /** Some of it is known only as output that no visible text explains. */
  estimated: boolean;
  /** An experiment on the next lower effort. Null where nothing thought, or the effort is already the lowest. */
  step: string | null;
}

/** `efforts` counts the tokens of thinking under each. */
export type SessionThinking = Pick<Thinking, 'writtenUsd' | 'carriedUsd' | 'estimated'> & { efforts: Group[] };

const DEFAULT_EFFORT = 'medium';

export function tallyThinking({ priced, billed, costs, trace, details }: SessionView): SessionThinking {
  const { writtenUsd, carriedUsd, estimated } = thinkingCosts(priced, billed, costs);
  const efforts = trace.turns.flatMap(({ thinkingTokens }, index) => {
    const key = details.requests[index]?.effort ?? '';
    return billed[index] && thinkingTokens ? { key, costUsd: 0, count: thinkingTokens } : [];
  });
  return { writtenUsd, carriedUsd, estimated, efforts: mergeGroups(efforts) };
}

export function totalThinking(sessions: SessionThinking[]): Thinking {
  const [writtenUsd, carriedUsd] = [sum(sessions, (each) => each.writtenUsd), sum(sessions, (each) => each.carriedUsd)];
  const efforts = mergeGroups(sessions.flatMap((each) => each.efforts)).sort((a, b) => b.count - a.count);
  // Older versions do not record it.
  const usual = efforts.map(({ key }) => EFFORTS.find((known) => known === key)).find(Boolean) ?? DEFAULT_EFFORT;
  const lower = efforts.length > 0 && EFFORTS[EFFORTS.indexOf(usual) - 1];
  return {
    costUsd: writtenUsd + carriedUsd,
    writtenUsd,
    carriedUsd,
    estimated: sessions.some(({ estimated }) => estimated),
    step: lower ? `hookreplay ab init --effort ${lower}` : null,
  };
}
