import { percent } from '../format.ts';
import type { Drawing, Part, Tone } from '../page.ts';
import { along, html, type Markup } from './markup.ts';

function stretch(from: number, to: number, tone: Tone): Markup | false {
  return to > from && html`<rect class="${tone}" x="${along(from)}" width="${along(to - from)}" height="100%" rx="2"/>`;
}

function picture(...shapes: (Markup | false)[]): Markup {
  return html`<svg class="drawing" aria-hidden="true">${shapes}</svg>`;
}

/** With an expected value, only that has a colour: a wide hope must not make a loss look green. */
function rangeMarkup({ low, high, min, max, marks }: Extract<Drawing, { drawing: 'range' }>): Markup {
  const at = (value: number): number => (value - min) / (max - min);
  const zero = html`<line x1="${along(at(0))}" x2="${along(at(0))}" y1="-30%" y2="130%"/>`;
  const dot = (value: number): Markup =>
    html`<circle class="${value < 0 ? 'bad' : value > 0 ? 'good' : 'dim'}" cx="${along(at(value))}" cy="50%" r="5"/>`;
  if (marks) {
    const track = html`<rect class="track" x="${along(at(low))}" width="${along(at(high) - at(low))}" y="2" height="6" rx="3"/>`;
    const ends = html`<text class="from" x="${along(at(Math.min(0, low)))}" dx="-8" y="50%">${marks.from}</text><text x="${along(at(Math.max(0, high)))}" dx="8" y="50%">${marks.to}</text>`;
    return html`<span class="range" role="img" aria-label="${marks.from} to ${marks.to}">${picture(track, zero, dot(marks.expected), ends)}</span>`;
  }
  return picture(
    stretch(at(low), at(Math.min(0, high)), 'bad'),
    stretch(at(Math.max(0, low)), at(high), 'good'),
    low === high && low !== 0 && dot(low),
    zero,
  );
}

export function drawingMarkup(drawing: Drawing): Markup {
  switch (drawing.drawing) {
    case 'bar':
      return picture(stretch(0, drawing.share, drawing.tone));
    case 'range':
      return rangeMarkup(drawing);
    case 'strip': {
      const { runs, min, max, tone } = drawing;
      const dots = runs.map(({ value, failed }) => {
        const x = along(max > min ? (value - min) / (max - min) : 0.5);
        return failed
          ? html`<text class="bad" x="${x}" y="50%">×</text>`
          : html`<circle class="${tone}" cx="${x}" cy="50%" r="5" opacity=".6"/>`;
      });
      return picture(html`<line x2="100%" y1="50%" y2="50%" opacity=".4"/>${dots}`);
    }
    case 'axis':
      return html`<span class="axis dim"><span>${drawing.from}</span><span>${drawing.to}</span></span>`;
  }
}

function legend(keys: Markup[]): Markup {
  return html`<ul class="legend">${keys.map((key) => html`<li>${key}</li>`)}</ul>`;
}

export function splitMarkup(parts: Part[]): Markup {
  let used = 0;
  const stretches = parts.map(({ share, tone }) => {
    used += share;
    return stretch(used - share, used, tone);
  });
  const keys = parts.map(
    ({ label, share, tone }) => html`${picture(stretch(0, 1, tone))}${label} <b>${percent(share)}</b>`,
  );
  return html`<figure class="split">${picture(...stretches)}${legend(keys)}</figure>`;
}
