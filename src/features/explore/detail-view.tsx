import { Box } from 'ink';
import type { ReactElement } from 'react';
import { missInWords } from '../../breakdown/misses.ts';
import { compact, count, usd } from '../../render/format.ts';
import { type ContextChart, dim, type MarkKind, type Text, type Tone, toned } from '../../render/page.ts';
import { drawContext } from '../../render/terminal/draw-chart.ts';
import { MARGIN } from '../../render/terminal/sections.tsx';
import { Rows } from '../../render/terminal/text.tsx';
import { promptText } from '../../sections/audit/prompts-page.ts';
import { callText, tokensText } from '../../sections/call-rows.ts';
import { List, type ListColumn } from './list.tsx';
import type { DetailRow, SessionDetail } from './session-detail.ts';
import { type ExploreData, type ExploreState, isFolded, markOf, visibleRows } from './state.ts';

const MARK_TONES: Record<string, Tone> = { denied: 'good', leak: 'bad', cleaned: 'accent', unknown: 'warn' };
const CHARTED_MARKS: Record<string, MarkKind> = { denied: 'denial', leak: 'leak' };
// The chart's title, two rows of marks, its legend, and the list's header.
const FIXED_ROWS = 5;

function chartHeight(height: number): number {
  return Math.max(2, Math.min(16, Math.floor(height * 0.35)));
}

export function detailPageRows(height: number): number {
  return height - chartHeight(height) - FIXED_ROWS;
}

interface DetailProps {
  data: ExploreData;
  state: ExploreState;
  detail: SessionDetail;
  width: number;
  height: number;
  pageRows: number;
}

/** The context of one thread, and where each of the detail's requests falls in it. */
function threadChart({ data, state, detail }: DetailProps, thread: string): [ContextChart, Map<number, number>] {
  const own = [...detail.requests.entries()].filter(([, request]) => request.thread === thread);
  const positions = new Map(own.map(([index], at) => [index, at]));
  const requests = own.map(([, request]) => request);
  // The expected case is a mix of costs, and has no one course. Its likeliest reaction stands for it.
  const simulation = detail.simulated[state.policy]?.[state.reaction === 'expected' ? 'targeted' : state.reaction];
  const simulated = own.map(([index, { tokens }]) => simulation?.tokens[index] ?? tokens);
  const marks: ContextChart['marks'] = requests.flatMap(({ compacted, missed }, at) =>
    compacted || missed ? { at, kind: compacted ? 'compaction' : 'miss' } : [],
  );
  for (const index of simulation?.compactedAt ?? []) {
    const at = positions.get(index);
    if (at !== undefined) marks.push({ at, kind: 'simulated compaction' });
  }
  for (const call of detail.rows) {
    const [at, kind] = [positions.get(call.request), CHARTED_MARKS[markOf(call, data, state)]];
    if (at !== undefined && kind) marks.push({ at, kind });
  }
  const series = [
    { name: 'actual', tokens: requests.map(({ tokens }) => tokens) },
    { name: 'simulated', tokens: simulated },
  ];
  return [{ form: 'context', series, marks }, positions];
}

function rowText(row: DetailRow, folded: boolean): Text {
  if (row.kind === 'prompt') return folded ? promptText(row) : toned('strong', `» ${promptText(row).text}`);
  return row.kind === 'miss' ? toned('warn', missInWords(row)) : callText(row);
}

export function DetailView(props: DetailProps): ReactElement {
  const { data, state, detail, width, height, pageRows } = props;
  const calls = visibleRows(data, state);
  const current = calls[state.calls.cursor]?.request ?? 0;
  // Each thread has a context of its own, so the chart follows the thread of the call under the cursor.
  const thread = detail.requests[current]?.thread ?? 'no requests';
  const [chart, positions] = threadChart(props, thread);
  const { rows, legend } = drawContext(chart, width - MARGIN, chartHeight(height), positions.get(current) ?? -1);
  const title = dim(`Context tokens by request, actual against simulated · ${thread}`);
  const folded = isFolded(state);
  const columns: ListColumn<DetailRow>[] = [
    { title: 'Req', width: 5, align: 'right', cell: ({ request }) => String(request + 1) },
    { title: 'Cost', width: 7, align: 'right', cell: ({ costUsd }) => usd(costUsd) },
    {
      title: folded ? 'Context' : 'Tokens',
      width: folded ? 7 : 6,
      align: 'right',
      cell: (row) => (row.kind === 'call' ? tokensText(row) : compact(row.tokens)),
    },
    folded
      ? { title: 'Requests', width: 8, align: 'right', cell: (row) => (row.kind === 'prompt' ? count(row.count) : '') }
      : {
          title: 'Policy',
          width: 7,
          cell: (call) => toned(MARK_TONES[markOf(call, data, state)], markOf(call, data, state)),
        },
    { title: folded ? 'Prompt' : 'Call', cut: 'end', cell: (row) => rowText(row, folded) },
  ];
  return (
    <Box flexDirection="column">
      <Box paddingLeft={MARGIN}>
        <Rows rows={[title, ...rows, legend.flatMap((key) => [...key, '  '])]} width={width - MARGIN} />
      </Box>
      <List columns={columns} items={calls} cursor={state.calls.cursor} width={width} pageRows={pageRows} />
    </Box>
  );
}
