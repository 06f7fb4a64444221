import { compact, counted, usd } from './format.ts';
import {
  type ChartUnit,
  type ContextChart,
  type DayChart,
  type MarkKind,
  right,
  type Section,
  type Tone,
  table,
} from './page.ts';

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
  return { usd, tokens: compact }[unit](value);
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

/** The days as a table, for where there is no picture of them. */
export function dayTable(title: string, { bars, unit }: DayChart): Section {
  return table(
    [{ title }, right('')],
    bars.map(({ label, value }) => ({ cells: [label, amountText(value, unit)] })),
  );
}
