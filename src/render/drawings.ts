import type { ChartUnit, ContextChart, DayChart, Drawing, Part, RangeMarks, Section, Tone } from './page.ts';

export function bar(share: number, tone: Tone = 'accent'): Drawing {
  return { drawing: 'bar', share, tone };
}

/** The stretch from `low` to `high` on an axis from `min` to `max`, with zero marked: losses left, savings right. */
export function rangeBar(low: number, high: number, min: number, max: number, marks?: RangeMarks): Drawing {
  return { drawing: 'range', low, high, min: Math.min(0, min), max: Math.max(0, max), marks };
}

/** One mark a run, on an axis from `min` to `max`. */
export function stripPlot(runs: { value: number; failed: boolean }[], min: number, max: number, tone: Tone): Drawing {
  return { drawing: 'strip', runs, min, max, tone };
}

/** Names the two ends of the drawings above it. */
export function axis(from: string, to: string): Drawing {
  return { drawing: 'axis', from, to };
}

/** How a whole divides into parts. */
export function split(parts: Part[]): Section {
  return { kind: 'split', parts };
}

export function dayChart(title: string, bars: DayChart['bars'], unit: ChartUnit = 'usd'): Section {
  return { kind: 'chart', title, chart: { form: 'days', unit, bars } };
}

export function contextChart(
  title: string,
  series: ContextChart['series'],
  marks: ContextChart['marks'] = [],
): Section {
  return { kind: 'chart', title, chart: { form: 'context', series, marks } };
}
