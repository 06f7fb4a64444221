// A session's selected charges and refusals, each at its time.
import { selectedIds, selectsTime } from '../record/selection.ts';
import type { Details } from '../record/session-record.ts';
import type { Question, SessionView } from '../record/session-view.ts';
import { missUsd } from '../simulator/carrying-costs.ts';
import { promptOf } from './prompts.ts';

export interface Spent {
  timeMs: number | null;
  sessionId: string;
  /** An index into `Details.prompts`, or -1. */
  prompt: number;
  costUsd: number;
  count: number;
  misses: number;
  missUsd: number;
}

export const TIMELINE_QUESTION: Question<{ spent: Spent[]; limits: Details['limitMessages'] }> = {
  key: 'timeline',
  answer: (view) => ({ spent: spentIn(view), limits: limitsIn(view) }),
};

function spentIn(view: SessionView): Spent[] {
  const { trace, details } = view;
  return view.charges.map((charge) => {
    const { kind, run, turn, sessionId, costUsd } = charge;
    const missed = kind === 'request' && Boolean(trace.turns[turn]?.miss);
    return {
      // A total may be written hours after the work, when the client is closed.
      timeMs: trace.turns[details.runs[run]?.turns.at(-1) ?? -1]?.timeMs ?? charge.timeMs,
      sessionId,
      prompt: promptOf(charge, view) ?? -1,
      costUsd,
      count: Number(kind === 'request'),
      misses: Number(missed),
      missUsd: missed ? missUsd(view.priced, turn) : 0,
    };
  });
}

export function limitsIn({ head, selection, details }: SessionView): Details['limitMessages'] {
  const ids = selectedIds(head, selection);
  return details.limitMessages.filter(({ sessionId, timeMs }) => ids.has(sessionId) && selectsTime(selection, timeMs));
}
