import { amountText } from '../charts.ts';
import type { ChartUnit } from '../page.ts';
import { along, html, type Markup, type Piece } from './markup.ts';

// A plot is placed across in shares of its width and down in pixels, so it fits any screen and its text never shrinks.
export const BASE_PX = 170;
const TOP_PX = 10;
const AXIS_PX = 26;
const MAX_STEPS = 4;

export interface Scale {
  ticks: { y: number; label: string }[];
  y(value: number): number;
}

/** The least of 1, 2, 5, 10, 20… times a power of ten that is no smaller than `size`. */
export function roundStep(size: number): number {
  const power = 10 ** Math.floor(Math.log10(size));
  return power * ([1, 2, 5].find((factor) => factor * power >= size) ?? 10);
}

/** An upright axis from zero to a round amount that holds `peak`, which must be above zero. */
export function scaleOf(peak: number, unit: ChartUnit): Scale {
  const step = roundStep(peak / MAX_STEPS);
  const steps = Math.ceil(peak / step);
  const y = (value: number): number => Math.round(BASE_PX - ((BASE_PX - TOP_PX) * value) / (steps * step));
  const ticks = Array.from({ length: steps + 1 }, (_, at) => ({
    y: y(at * step),
    label: amountText(at * step, unit).replace(step < 1 ? /(?<=\.\d\d)0+$/ : /\.0+(?!\d)/, ''),
  }));
  return { ticks, y };
}

/** Axes and a grid behind `shapes`. A narrow screen shows every other label of `across`. */
export function plot(
  description: string,
  { ticks }: Scale,
  across: { share: number; label: string }[],
  shapes: Piece,
): Markup {
  const grid = ticks.map(
    ({ y, label }) =>
      html`<line class="grid" x2="100%" y1="${y}" y2="${y}"/><text class="tick" x="-8" y="${y + 4}">${label}</text>`,
  );
  const labels = across.map(
    ({ share, label }, at) =>
      html`<text class="${at % 2 === 1 && across.length > MAX_STEPS && 'spare'}" x="${along(share)}" y="${BASE_PX + AXIS_PX - 6}">${label}</text>`,
  );
  return html`<div class="plot"><svg role="img" aria-label="${description}" height="${BASE_PX + AXIS_PX}">${grid}${labels}${shapes}</svg></div>`;
}
