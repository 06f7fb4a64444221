import { Box, type DOMElement } from 'ink';
import type { ReactElement, Ref } from 'react';
import { dayOf } from '../../base/days.ts';
import { sum } from '../../base/lists.ts';
import { shortId } from '../../base/short-names.ts';
import { count, counted, money, shareOf, usd } from '../../render/format.ts';
import { code, dim, line, type Page, type Span, strong, type Text, toned } from '../../render/page.ts';
import { savingInWords } from '../../render/saving.ts';
import { blocksOf, Stack } from '../../render/terminal/sections.tsx';
import { Cut } from '../../render/terminal/text.tsx';
import { titleText } from '../../sections/audit/sessions-page.ts';
import { DetailView, detailPageRows } from './detail-view.tsx';
import { helpPage } from './help-page.ts';
import { List, type ListColumn, ROOMY_WIDTH } from './list.tsx';
import { rowPage } from './row-page.ts';
import {
  CALL_SORTS,
  type ExploreData,
  type ExploredSession,
  type ExploreState,
  policyName,
  SESSION_SORTS,
  savingOf,
  visibleRows,
  visibleSessions,
} from './state.ts';

// Four rows of header, of which the last may be blank, and the keys.
const FRAME_ROWS = 5;
const WIDE = 110;

/** The rows that are left for a view in a frame of this height. */
export function roomIn(height: number): number {
  return Math.max(1, height - FRAME_ROWS);
}

export function pageRowsOf({ view }: ExploreState, height: number): number {
  return Math.max(1, view === 'detail' ? detailPageRows(roomIn(height)) : roomIn(height) - 1);
}

interface FrameProps {
  data: ExploreData;
  state: ExploreState;
  width: number;
  height: number;
  /** Receives the box that holds the whole view, of which only a part may show. */
  contentRef: Ref<DOMElement>;
}

/** The whole screen for a state: always `height` rows of at most `width`. */
export function Frame({ data, state, width, height, contentRef }: FrameProps): ReactElement {
  const sessions = state.view === 'sessions' ? visibleSessions(data, state) : state.open ? [state.open] : [];
  const [subject = '', totals = '', advice = '', baseline = ''] = header(data, state, sessions);
  const pageRows = pageRowsOf(state, height);
  const { detail } = state;
  const show = (page: Page): ReactElement => <Stack blocks={blocksOf(page, width)} />;
  const view = (): ReactElement => {
    if (state.helping) return show(helpPage());
    if (state.view === 'sessions')
      return (
        <List
          columns={sessionColumns(state)}
          items={sessions}
          cursor={state.sessions.cursor}
          {...{ width, pageRows }}
        />
      );
    if (!detail) return show([line(state.error ? toned('bad', state.error) : dim('Replaying this session…'))]);
    const call = state.view === 'call' && visibleRows(data, state)[state.calls.cursor];
    if (call) return show(rowPage(call, detail, policyName(data, state)));
    return <DetailView {...{ data, state, detail, width, pageRows }} height={roomIn(height)} />;
  };
  return (
    <Box flexDirection="column" justifyContent="flex-end" height={height} overflowY="hidden">
      <Cut text={subject} width={width} />
      <Cut text={totals} width={width} />
      <Cut text={advice} width={width} />
      <Cut text={baseline} width={width} />
      <Box flexDirection="column" flexShrink={0} height={roomIn(height)} overflowY="hidden">
        <Box
          ref={contentRef}
          flexDirection="column"
          flexShrink={0}
          marginTop={state.view === 'call' && !state.helping ? -state.scroll : 0}
        >
          {view()}
        </Box>
      </Box>
      <Cut text={footer(state, width)} width={width} />
    </Box>
  );
}

function savingText(savingUsd: number, baselineUsd: number): Span {
  return savingInWords(shareOf(savingUsd, baselineUsd));
}

/** With nothing searched for or switched, these are the figures and the advice that lead the report. */
function header(data: ExploreData, state: ExploreState, sessions: ExploredSession[]): Text[] {
  const costUsd = sum(sessions, (session) => session.costUsd);
  const baselineUsd = sum(sessions, (session) => session.baselineUsd);
  const savingUsd = sum(sessions, (session) => savingOf(session, state));
  const { open } = state;
  const subject: Text =
    state.view === 'sessions' || !open
      ? [dim(counted(sessions.length, 'session'))]
      : [titleText({ title: open.title }), dim(`  ${shortId(open.sessionId)} ${open.project}`)];
  const isHeadline =
    state.policy === 0 && state.view === 'sessions' && state.sessions.query === '' && state.reaction === 'expected';
  const differs = data.baselineWhy !== null && money(baselineUsd) !== money(costUsd);
  const policy = code(policyName(data, state) || 'no change', 'strong');
  return [
    [toned('accent', ' hookreplay explore  '), data.demo && toned('warn', 'demo: a scripted model  '), ...subject],
    [
      ` Actual ${sessions.some(({ lowerBound }) => lowerBound) ? '≥ ' : ''}`,
      strong(money(costUsd)),
      differs && ` · Today ${money(baselineUsd)}`,
      ' · Simulated ',
      strong(money(baselineUsd - savingUsd)),
      ' (',
      savingText(savingUsd, baselineUsd),
      state.view === 'sessions' ? ')' : ' in this session)',
    ],
    isHeadline
      ? ` ${data.advice}`
      : [' with ', policy, state.reaction !== 'expected' && ` · reaction: ${state.reaction}`],
    differs ? dim(` Today is an estimate: ${data.baselineWhy}`) : '',
  ];
}

function sessionColumns(state: ExploreState): ListColumn<ExploredSession>[] {
  return [
    { title: 'Cost', width: 9, align: 'right', cell: ({ costUsd }) => usd(costUsd) },
    { title: 'Policy', width: 11, cell: (session) => savingText(savingOf(session, state), session.baselineUsd) },
    {
      title: 'Misses',
      width: 7,
      align: 'right',
      fromWidth: ROOMY_WIDTH,
      cell: ({ misses, missUsd }) => (misses > 0 ? money(missUsd) : ''),
    },
    { title: 'Requests', width: 8, align: 'right', fromWidth: WIDE, cell: ({ requests }) => count(requests) },
    { title: 'Started', width: 10, cell: ({ startMs }) => (startMs === null ? 'undated' : dayOf(startMs)) },
    {
      title: 'Session',
      cut: 'end',
      cell: (session) =>
        session.title === null ? [`${shortId(session.sessionId)} `, titleText(session)] : titleText(session),
    },
    { title: 'Project', width: 20, cut: 'start', fromWidth: WIDE, cell: ({ project }) => project },
  ];
}

function footer(state: ExploreState, width: number): Text {
  const { query, sort } = state.view === 'sessions' ? state.sessions : state.calls;
  if (state.helping) return [strong(' any key'), dim(' back  '), strong('q'), dim(' quit')];
  if (state.searching) return [' /', query, toned('selected', ' '), dim('  enter keep  esc clear')];
  const sortName = (state.view === 'sessions' ? SESSION_SORTS : CALL_SORTS)[sort];
  const listKeys = [
    ['/', query === '' ? 'find' : `"${query.slice(0, 8)}"`],
    ['s', `by ${sortName}`],
  ];
  const keys = [
    width >= WIDE && ['↑↓', state.view === 'call' ? 'scroll' : 'move'],
    state.view !== 'call' && ['→', 'open'],
    state.view !== 'sessions' && ['←', 'back'],
    ...(state.view === 'call' ? [] : listKeys),
    width >= ROOMY_WIDTH && ['m', 'miss'],
    ['p', 'policy'],
    width >= WIDE && ['r', 'reaction'],
    ['?', 'help'],
    ['q', 'quit'],
  ];
  return keys.flatMap((key) =>
    key ? [strong(` ${key[0]}`), dim(` ${key[1]}${width >= ROOMY_WIDTH ? ' ' : ''}`)] : [],
  );
}
