import { missInWords } from '../../breakdown/misses.ts';
import type { NamedSession } from '../../breakdown/sessions.ts';
import { REACTIONS } from '../../simulator/assumptions.ts';
import type { DetailRow, SessionDetail } from './session-detail.ts';

/** `expected` is the mix of reactions that the report's figures use. */
const SHOWN_REACTIONS = ['expected', ...REACTIONS] as const;
export type ShownReaction = (typeof SHOWN_REACTIONS)[number];

export interface ExploredSession extends NamedSession {
  baselineUsd: number;
  /** By policy, in this session alone. */
  savingUsd: (Record<ShownReaction, number> | undefined)[];
}

export interface ExploreData {
  demo: boolean;
  /** The report's recommendation, in words. */
  advice: string;
  /** Why the baseline differs from the actual bill, if it does. */
  baselineWhy: string | null;
  /** The first leads the report. Its name is empty when that changes nothing. */
  policies: { policy: string }[];
  sessions: ExploredSession[];
  /** Replays one session again, in detail. Only totals are kept for the rest. */
  loadDetail(sessionId: string): Promise<SessionDetail>;
}

export interface ListState {
  cursor: number;
  query: string;
  sort: number;
}

export interface ExploreState {
  view: 'sessions' | 'detail' | 'call';
  sessions: ListState;
  calls: ListState;
  /** The first row shown of a call. */
  scroll: number;
  searching: boolean;
  helping: boolean;
  /** An open session lists only its prompts, until one is opened or something is searched for. */
  folded: boolean;
  policy: number;
  reaction: ShownReaction;
  open: ExploredSession | undefined;
  detail: SessionDetail | undefined;
  error: string | undefined;
}

const TOP: ListState = { cursor: 0, query: '', sort: 0 };

export const INITIAL_STATE: ExploreState = {
  view: 'sessions',
  sessions: TOP,
  calls: TOP,
  scroll: 0,
  searching: false,
  helping: false,
  folded: true,
  policy: 0,
  reaction: 'expected',
  open: undefined,
  detail: undefined,
  error: undefined,
};

export const SESSION_SORTS = ['cost', 'saving', 'misses', 'date', 'requests'] as const;
export const CALL_SORTS = ['order', 'cost', 'tokens'] as const;

export function savingOf(session: ExploredSession, { policy, reaction }: ExploreState): number {
  return session.savingUsd[policy]?.[reaction] ?? 0;
}

export function visibleSessions(data: ExploreData, state: ExploreState): ExploredSession[] {
  const query = state.sessions.query.toLowerCase();
  const keyOf = {
    cost: ({ costUsd }: ExploredSession): number => costUsd,
    saving: (session: ExploredSession): number => savingOf(session, state),
    misses: ({ missUsd }: ExploredSession): number => missUsd,
    date: ({ startMs }: ExploredSession): number => startMs ?? 0,
    requests: ({ requests }: ExploredSession): number => requests,
  }[SESSION_SORTS[state.sessions.sort] ?? 'cost'];
  const matches = ({ sessionId, project, title }: ExploredSession): boolean =>
    `${title ?? ''} ${sessionId} ${project}`.toLowerCase().includes(query);
  return data.sessions.filter((session) => query === '' || matches(session)).sort((a, b) => keyOf(b) - keyOf(a));
}

export function policyName(data: ExploreData, state: ExploreState): string {
  return data.policies[state.policy]?.policy ?? '';
}

/** A single prompt would make a list of one. */
function hasPrompts({ detail }: ExploreState): boolean {
  return (detail?.rows.filter(({ kind }) => kind === 'prompt').length ?? 0) > 1;
}

export function isFolded(state: ExploreState): boolean {
  return state.folded && state.calls.query === '' && hasPrompts(state);
}

function textOf(row: DetailRow): string {
  if (row.kind === 'call') return `${row.tool} ${row.command ?? row.path ?? ''}`;
  return row.kind === 'miss' ? missInWords(row) : (row.prompt ?? '');
}

/** Shows all of a session's rows, or only its prompts. The cursor stays with its prompt. */
function withFold(data: ExploreData, state: ExploreState, folded: boolean): ExploreState {
  const rows = state.detail?.rows ?? [];
  const current = rows.indexOf(visibleRows(data, state)[state.calls.cursor] as DetailRow);
  const kept = rows.findLast(({ kind }, at) => at <= current && (!folded || kind === 'prompt'));
  // A prompt's calls follow it only in their own order.
  const next = { ...state, folded, calls: { ...state.calls, query: '', sort: folded ? state.calls.sort : 0 } };
  return { ...next, calls: { ...next.calls, cursor: Math.max(0, visibleRows(data, next).indexOf(kept as DetailRow)) } };
}

export function visibleRows(data: ExploreData, state: ExploreState): DetailRow[] {
  const query = state.calls.query.toLowerCase();
  const sort = CALL_SORTS[state.calls.sort];
  const folded = isFolded(state);
  const matches = (row: DetailRow): boolean =>
    `${textOf(row)} ${markOf(row, data, state)}`.toLowerCase().includes(query);
  const calls = (state.detail?.rows ?? []).filter((row) =>
    query === '' ? !folded || row.kind === 'prompt' : matches(row),
  );
  return sort === 'order'
    ? calls
    : calls.sort((a, b) => (sort === 'cost' ? b.costUsd - a.costUsd : b.tokens - a.tokens));
}

/** What the chosen policy did to a call, in a word. */
export function markOf(
  call: DetailRow,
  data: ExploreData,
  state: ExploreState,
): '' | 'denied' | 'leak' | 'cleaned' | 'unknown' {
  const outcome = call.kind === 'call' ? call.policies[policyName(data, state)] : undefined;
  if (outcome?.decision === 'deny') return 'denied';
  return outcome?.leak ? 'leak' : outcome?.replaced ? 'cleaned' : outcome?.decision === 'undetermined' ? 'unknown' : '';
}

/** A named key such as `<up>`, or one typed character. */
export type Press = string;

export interface Bounds {
  pageRows: number;
  maxScroll: number;
}

export function afterPress(
  state: ExploreState,
  press: Press,
  data: ExploreData,
  { pageRows, maxScroll }: Bounds,
): ExploreState {
  const listName = state.view === 'sessions' ? 'sessions' : 'calls';
  const list = state[listName];
  const withList = (change: Partial<ListState>): ExploreState => ({ ...state, [listName]: { ...list, ...change } });
  const listed = (at: ExploreState): object[] =>
    state.view === 'sessions' ? visibleSessions(data, at) : visibleRows(data, at);
  // Clearing a search leaves the cursor on what it found.
  const cleared = (): ExploreState => {
    const found = listed(state)[list.cursor];
    const folded = state.folded && (listName === 'sessions' || !found || (found as DetailRow).kind === 'prompt');
    const cursor = listed({ ...withList({ query: '' }), folded }).indexOf(found ?? {});
    return { ...withList({ query: '', cursor: Math.max(0, cursor) }), folded };
  };
  if (state.helping || (press === '?' && !state.searching)) return { ...state, helping: !state.helping };
  if (state.searching && press !== '<up>' && press !== '<down>') {
    if (press === '<enter>') return { ...state, searching: false };
    if (press === '<escape>') return { ...cleared(), searching: false };
    if (press === '<backspace>') return withList({ query: [...list.query].slice(0, -1).join(''), cursor: 0 });
    return /^<\w+>$/.test(press) ? state : withList({ query: list.query + press, cursor: 0 });
  }

  const moves: Record<string, number> = {
    '<up>': -1,
    k: -1,
    '<down>': 1,
    j: 1,
    '<pageup>': -pageRows,
    '<pagedown>': pageRows,
    ' ': pageRows,
  };
  const move = { ...moves, g: -Infinity, '<home>': -Infinity, G: Infinity, '<end>': Infinity }[press];
  const within = (value: number, last: number): number => Math.max(0, Math.min(last, value));
  if (move !== undefined && state.view === 'call') return { ...state, scroll: within(state.scroll + move, maxScroll) };
  if (move !== undefined) return withList({ cursor: within(list.cursor + move, listed(state).length - 1) });

  switch (press) {
    case '<enter>':
    case '<right>':
    case 'l': {
      if (state.view === 'detail' && isFolded(state)) return withFold(data, state, false);
      if (state.view !== 'sessions') return listed(state).length > 0 ? { ...state, view: 'call', scroll: 0 } : state;
      const open = visibleSessions(data, state)[list.cursor];
      if (open === state.open) return open ? { ...state, view: 'detail' } : state;
      return open
        ? { ...state, view: 'detail', open, detail: undefined, error: undefined, calls: TOP, folded: true }
        : state;
    }
    case '<escape>':
    case '<left>':
    case '<backspace>':
    case 'h':
      if (state.view !== 'call' && list.query !== '' && press === '<escape>') return cleared();
      if (state.view === 'detail' && !state.folded && hasPrompts(state)) return withFold(data, state, true);
      return { ...state, view: state.view === 'call' ? 'detail' : 'sessions' };
    case '/':
      return { ...state, searching: state.view !== 'call' };
    case 's':
      return state.view === 'call'
        ? state
        : withList({
            sort: (list.sort + 1) % (state.view === 'sessions' ? SESSION_SORTS : CALL_SORTS).length,
            cursor: 0,
          });
    case 'm': {
      if (state.view === 'sessions') return withList({ sort: SESSION_SORTS.indexOf('misses'), cursor: 0 });
      // The next miss after the cursor, among all rows, and round to the first.
      const whole = list.query === '' ? state : cleared();
      const from = isFolded(whole) ? withFold(data, whole, false) : whole;
      const misses = visibleRows(data, from).flatMap(({ kind }, at) => (kind === 'miss' ? at : []));
      const cursor = misses.find((at) => at > from.calls.cursor) ?? misses[0];
      return cursor === undefined ? state : { ...from, calls: { ...from.calls, cursor }, scroll: 0 };
    }
    case 'p': {
      // A search for what the policy did lists other calls now.
      const next = { ...state, policy: (state.policy + 1) % data.policies.length };
      const calls = visibleRows(data, next);
      const cursor = calls.indexOf(visibleRows(data, state)[state.calls.cursor] as DetailRow);
      return {
        ...next,
        calls: { ...state.calls, cursor: Math.max(0, cursor) },
        view: cursor < 0 && state.view === 'call' ? 'detail' : state.view,
      };
    }
    case 'r':
      return {
        ...state,
        reaction: SHOWN_REACTIONS[
          (SHOWN_REACTIONS.indexOf(state.reaction) + 1) % SHOWN_REACTIONS.length
        ] as ShownReaction,
      };
    default:
      return state;
  }
}
