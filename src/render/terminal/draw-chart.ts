import { kindsIn, MARKS, peakOf, requestsIn } from '../charts.ts';
import { compact, counted } from '../format.ts';
import { type ContextChart, dim, type MarkKind, type Span, toned } from '../page.ts';

/** The rows of a chart in characters, and the words that explain them. */
export interface DrawnChart {
  rows: Span[][];
  legend: Span[][];
}

const MIN_LABEL_WIDTH = 5;
const MAX_POINT_WIDTH = 4;
const PARTS = ' ▁▂▃▄▅▆▇█';
const RECORDED_MARKS: MarkKind[] = ['compaction', 'miss'];

function axisWidth(topLabel: string): number {
  return Math.max(MIN_LABEL_WIDTH, topLabel.length) + 2;
}

function pointWidth(points: number, room: number): number {
  return Math.max(1, Math.min(MAX_POINT_WIDTH, Math.floor(room / points)));
}

/** Upright bars beside an axis. Each column is a pair of shares of the height: the actual and the simulated. */
function drawColumns(columns: [number, number][], topLabel: string, height: number): Span[][] {
  return Array.from({ length: height }, (_, row) => {
    const fill = (share: number): number =>
      Math.min(8, Math.max(0, Math.round((share * height - (height - 1 - row)) * 8)));
    const label = row === 0 ? topLabel : row === height - 1 ? '0' : '';
    return [
      dim(`${label} │`.padStart(axisWidth(topLabel))),
      ...columns.map(([actual, simulated]) => {
        const [both, either] = [fill(Math.min(actual, simulated)), fill(Math.max(actual, simulated))];
        if (both < 4 && either >= 4 && either - both >= 2)
          return actual > simulated ? toned('good', '░') : toned('bad', '▒');
        return toned('accent', PARTS[both] ?? ' ');
      }),
    ];
  });
}

/** Bars of context size, a row of marks from the recording, and a row of the policy's marks with the cursor. */
export function drawContext(chart: ContextChart, width: number, height: number, cursor?: number): DrawnChart {
  const [actual = [], simulated = actual] = chart.series.map(({ tokens }) => tokens);
  const requests = requestsIn(chart);
  const top = Math.max(1, peakOf(actual), peakOf(simulated));
  const indent = axisWidth(compact(top));
  const room = Math.max(1, width - indent);
  const count = Math.min(room, requests * pointWidth(requests, room));
  const startOf = (column: number): number => Math.floor((column * requests) / count);
  const columnOf = (at: number): number =>
    count >= requests ? (at * count) / requests : Math.ceil(((at + 1) * count) / requests) - 1;
  const columns = Array.from({ length: count }, (_, column): [number, number] => {
    const [from, to] = [startOf(column), Math.max(startOf(column) + 1, startOf(column + 1))];
    return [peakOf(actual.slice(from, to)) / top, peakOf(simulated.slice(from, to)) / top];
  });

  const kinds = kindsIn(chart.marks);
  const letterOf = (kind: MarkKind): Span => toned(MARKS[kind].tone, MARKS[kind].letter);
  const markRows = [true, false].flatMap((recorded) => {
    const own = kinds.filter((kind) => RECORDED_MARKS.includes(kind) === recorded);
    // With a cursor the chart is browsed, and must keep its height.
    if (own.length === 0 && cursor === undefined) return [];
    const cells = columns.map((): Span => ({ text: ' ' }));
    for (const kind of own.toReversed())
      for (const mark of chart.marks)
        if (mark.kind === kind && cells[columnOf(mark.at)]) cells[columnOf(mark.at)] = letterOf(kind);
    const under = recorded || cursor === undefined ? undefined : cells[columnOf(cursor)];
    if (under) Object.assign(under, toned('selected', under.text.trim() || '^'));
    return [[{ text: ' '.repeat(indent) }, ...cells]];
  });
  const compared = [
    [toned('accent', '█'), dim(' both')],
    [toned('good', '░'), dim(' saved')],
    [toned('bad', '▒'), dim(' added')],
  ];
  const keys = [
    ...(cursor === undefined ? [[dim(counted(requests, 'request'))]] : []),
    ...(chart.series.length > 1 ? compared : []),
    ...kinds.map((kind) => [letterOf(kind), dim(` ${MARKS[kind].name}`)]),
  ];
  return {
    rows: [...drawColumns(columns, compact(top), height), ...markRows],
    legend: keys,
  };
}
