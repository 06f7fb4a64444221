import { describeContext, kindsIn, MARKS, peakOf, requestsIn } from '../charts.ts';
import { count } from '../format.ts';
import type { ContextChart, MarkKind, Tone } from '../page.ts';
import { along, html, type Markup } from './markup.ts';
import { BASE_PX, plot, roundStep, scaleOf } from './plot.ts';

const STRETCHES = 200;
const MARK_PLACES = 60;
const MAX_LABELS = 6;
const SERIES_TONES: Tone[] = ['accent', 'good', 'warn', 'bad'];
// Shapes tell the marks apart on paper too.
const SYMBOLS: Record<MarkKind, string> = {
  compaction: 'M0-6 6 0 0 6-6 0z',
  miss: 'M0-6 6 5H-6z',
  'simulated compaction': 'M-4-4H4V4H-4z',
  leak: 'M-2-6H2v4H6V2H2V6H-2V2H-6V-2H-2z',
  denial: 'M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0',
};

/** The ends of a series, and the lowest and highest point of each stretch, so that every peak and drop still shows. */
function thinned(tokens: number[]): number[] {
  const size = Math.ceil(tokens.length / STRETCHES);
  const kept = new Set(tokens.length > 0 ? [0, tokens.length - 1] : []);
  for (let from = 0; from < tokens.length; from += size) {
    const held = tokens.slice(from, from + size);
    for (const extreme of [Math.min, Math.max]) kept.add(from + held.indexOf(held.reduce((a, b) => extreme(a, b))));
  }
  return [...kept].sort((a, b) => a - b);
}

function curve(series: number, path: string): Markup {
  return html`<path class="curve ${SERIES_TONES[series] ?? 'dim'} ${series > 0 && 'dashed'}" d="${path}"/>`;
}

function symbol(kind: MarkKind, x: string, y: number): Markup {
  return html`<svg x="${x}" y="${y}"><path class="mark ${MARKS[kind].tone}" d="${SYMBOLS[kind]}"/></svg>`;
}

/** False where there is no curve to draw. */
export function contextChartMarkup(chart: ContextChart): Markup | false {
  const { series, marks } = chart;
  const last = requestsIn(chart) - 1;
  const peak = peakOf(series.map(({ tokens }) => peakOf(tokens)));
  if (last < 1 || peak === 0) return false;
  const scale = scaleOf(peak, 'tokens');
  const paths = series.map(({ tokens }) => `M${thinned(tokens).map((at) => `${at} ${scale.y(tokens[at] ?? 0)}`)}`);
  const curves = html`<svg viewBox="0 0 ${last} ${BASE_PX}" height="${BASE_PX}" preserveAspectRatio="none"><path class="area accent" d="${paths[0]}V${BASE_PX}H0z"/>${paths.map((path, at) => curve(at, path))}</svg>`;

  const kinds = kindsIn(marks);
  const symbols = kinds.toReversed().map((kind) => {
    const { tokens = [] } = (kind === 'simulated compaction' && series[1]) || series[0] || {};
    const own = marks.filter((mark) => mark.kind === kind && mark.at < tokens.length);
    const byPlace = new Map(own.map(({ at }) => [Math.floor((at / last) * MARK_PLACES), at]));
    return [...byPlace.values()].map((at) => symbol(kind, along(at / last), scale.y(tokens[at] ?? 0)));
  });
  const step = roundStep(Math.max(1, last / MAX_LABELS));
  const requests = new Set(Array.from({ length: Math.floor((last + 1) / step) + 1 }, (_, at) => at * step || 1));
  const labels = [...requests].map((request) => ({ share: (request - 1) / last, label: count(request) }));

  const key = (sample: Markup, name: string): Markup =>
    html`<li><svg class="key" aria-hidden="true">${sample}</svg>${name}</li>`;
  return html`${plot(describeContext(chart), scale, labels, [curves, symbols])}
    <ul class="legend">${series.map(({ name }, at) => key(curve(at, 'M0 7h20'), name))}${kinds.map((kind) => key(symbol(kind, '50%', 7), MARKS[kind].name))}</ul>`;
}
