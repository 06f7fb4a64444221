import { sum } from '../base/lists.ts';
import { bar } from './drawings.ts';
import { compact, count, counted, dayRange, dayStartMs, shareOf, usd } from './format.ts';
import {
  type BarChart,
  type ChartUnit,
  type Column,
  type ContextChart,
  type MarkKind,
  type Row,
  right,
  type Tone,
} from './page.ts';

const DAY_MS = 86_400_000;
const MAX_BARS = 30;

/** How each mark is named and coloured. Where two fall on one place, the earlier one here shows. */
export const MARKS: Record<MarkKind, { name: string; many: string; letter: string; tone: Tone }> = {
  compaction: { name: 'compaction', many: 'compactions', letter: 'C', tone: 'accent' },
  miss: { name: 'cache miss', many: 'cache misses', letter: 'M', tone: 'warn' },
  'simulated compaction': { name: 'simulated compaction', many: 'simulated compactions', letter: 'S', tone: 'good' },
  leak: { name: 'leak', many: 'leaks', letter: 'L', tone: 'bad' },
  denial: { name: 'denial', many: 'denials', letter: 'D', tone: 'good' },
};

export function kindsIn(marks: ContextChart['marks']): MarkKind[] {
  return (Object.keys(MARKS) as MarkKind[]).filter((kind) => marks.some((mark) => mark.kind === kind));
}

export function amountText(value: number, unit: ChartUnit): string {
  return { usd, tokens: compact, count }[unit](value);
}

/** The largest value, or 0. `Math.max(...values)` overflows the stack on a long session. */
export function peakOf(values: number[]): number {
  return values.reduce((most, value) => Math.max(most, value), 0);
}

export function requestsIn({ series }: ContextChart): number {
  return peakOf(series.map(({ tokens }) => tokens.length));
}

/** A context chart in words, for where it cannot be seen. */
export function describeContext(chart: ContextChart): string {
  return [
    counted(requestsIn(chart), 'request'),
    ...chart.series.map(
      ({ name, tokens }) =>
        `${name} starts at ${compact(tokens[0] ?? 0)} tokens and peaks at ${compact(peakOf(tokens))}`,
    ),
    ...kindsIn(chart.marks).map((kind) =>
      counted(chart.marks.filter((mark) => mark.kind === kind).length, MARKS[kind].name, MARKS[kind].many),
    ),
  ].join(' · ');
}

/** As many bars as can be read. The last holds the sum of those left out. */
function fewBars(bars: BarChart['bars']): BarChart['bars'] {
  if (bars.length <= MAX_BARS) return bars;
  const rest = bars.slice(MAX_BARS - 1);
  return [
    ...bars.slice(0, MAX_BARS - 1),
    { label: `${count(rest.length)} more`, value: sum(rest, ({ value }) => value) },
  ];
}

/** A bar chart is a table of labels, amounts and bars. */
export function barTable({ bars: all, unit }: BarChart): [Column[], Row[]] {
  const bars = fewBars(all);
  const top = peakOf(bars.map(({ value }) => value));
  return [
    [{ title: '', cut: 'end' }, right(''), { title: '', drawingWidth: 30 }],
    bars.map(({ label, value }) => ({ cells: [label, amountText(value, unit), bar(shareOf(value, top))] })),
  ];
}

export interface Period {
  /** Its first day, such as `3 Nov 2026`. */
  start: string;
  /** Its days, such as `3 – 9 Nov 2026`. */
  name: string;
  value: number;
}

/** Sums a chart of days into at most `limit` equal periods without a gap. The note says what the bars leave unsaid. */
export function toPeriods({ bars, unit }: BarChart, limit: number): { periods: Period[]; span: string; note: string } {
  const timed = bars.map(({ label, value }) => ({ timeMs: dayStartMs(label), value }));
  const dated = timed.filter(({ timeMs }) => !Number.isNaN(timeMs)).sort((a, b) => a.timeMs - b.timeMs);
  const undated = sum(timed, ({ timeMs, value }) => (Number.isNaN(timeMs) ? value : 0));
  const [firstMs, lastMs] = [dated[0]?.timeMs ?? 0, dated.at(-1)?.timeMs ?? -DAY_MS];
  const days = (lastMs - firstMs) / DAY_MS + 1;
  const daysEach = [1, 7].find((each) => days <= limit * each) ?? Math.ceil(days / limit);
  const periodMs = daysEach * DAY_MS;
  const nameOf = (fromMs: number, toMs: number): string => dayRange(dayAt(fromMs), dayAt(Math.min(toMs, lastMs)));
  const periods = Array.from({ length: Math.ceil(days / daysEach) }, (_, at): Period => {
    const startMs = firstMs + at * periodMs;
    return { start: nameOf(startMs, startMs), name: nameOf(startMs, startMs + periodMs - DAY_MS), value: 0 };
  });
  for (const { timeMs, value } of dated) (periods[Math.floor((timeMs - firstMs) / periodMs)] as Period).value += value;
  const notes = [
    daysEach > 1 && `each bar is ${counted(daysEach, 'day')}`,
    undated > 0 && `${amountText(undated, unit)} has no date`,
  ];
  return { periods, span: days > 0 ? nameOf(firstMs, lastMs) : '', note: notes.filter(Boolean).join(' · ') };
}

function dayAt(timeMs: number): string {
  return new Date(timeMs).toISOString().replace(/T.*/, '');
}
