import { DAY_MS } from '../../base/days.ts';
import { sum } from '../../base/lists.ts';
import { amountText, peakOf } from '../charts.ts';
import { counted, dayRange, dayStartMs } from '../format.ts';
import type { DayChart } from '../page.ts';
import { along, html, type Markup } from './markup.ts';
import { BASE_PX, plot, scaleOf } from './plot.ts';

// A weekend or a few days off stay as a gap. A longer stretch shrinks to one mark.
const MAX_GAP_DAYS = 4;
const DEAREST_NAMED = 3;
const MAX_BAR_SHARE = 0.06;
const MAX_SPACED_BARS = 150;
const MAX_DAYS_WITHOUT_YEAR = 300;
const DATES_SHOWN = 6;

/** `slot` is a place on the axis, from 0. */
interface Day {
  day: string;
  value: number;
  slot: number;
}

function layOut(bars: DayChart['bars']): { days: Day[]; breaks: { slot: number; days: number }[]; slots: number } {
  const dated = bars
    .map(({ label, value }) => ({ day: label, value, number: dayStartMs(label) / DAY_MS }))
    .filter(({ number, value }) => !Number.isNaN(number) && value > 0)
    .sort((a, b) => a.number - b.number);
  const breaks: { slot: number; days: number }[] = [];
  let slots = 0;
  const days = dated.map(({ day, value, number }, at) => {
    const empty = number - (dated[at - 1]?.number ?? number - 1) - 1;
    if (empty > MAX_GAP_DAYS) breaks.push({ slot: slots++, days: empty });
    else slots += empty;
    return { day, value, slot: slots++ };
  });
  return { days, breaks, slots };
}

/** One bar for each day, with the dearest named below. False where there are not two days to compare. */
export function dayChartMarkup({ bars, unit }: DayChart): Markup | false {
  const { days, breaks, slots } = layOut(bars);
  if (days.length < 2) return false;
  const scale = scaleOf(peakOf(days.map(({ value }) => value)), unit);
  const dearest = days.toSorted((a, b) => b.value - a.value).slice(0, Math.min(DEAREST_NAMED, days.length - 1));
  const middle = (slot: number): number => (slot + 0.5) / slots;
  const width = Math.min(MAX_BAR_SHARE, (slots > MAX_SPACED_BARS ? 1 : 0.75) / slots);
  const nameOf = ({ day }: Day): string => dayRange(day, day);

  const columns = days.map((each) => {
    const height = Math.max(1, BASE_PX - scale.y(each.value));
    return html`<rect class="${dearest.includes(each) ? 'accent' : 'soft'}" x="${along(middle(each.slot) - width / 2)}" width="${along(width)}" y="${BASE_PX - height}" height="${height}"><title>${nameOf(each)}: ${amountText(each.value, unit)}</title></rect>`;
  });
  const cuts = breaks.map(
    ({ slot, days: empty }) =>
      html`<line class="cut" x1="${along(middle(slot))}" x2="${along(middle(slot))}" y2="${BASE_PX}"><title>${counted(empty, 'day')} with no use</title></line>`,
  );
  const byMonth = slots + sum(breaks, (each) => each.days) > MAX_DAYS_WITHOUT_YEAR;
  const dates: { share: number; label: string }[] = [];
  for (const each of days)
    if (middle(each.slot) >= (dates.at(-1)?.share ?? -1) + 1 / DATES_SHOWN)
      dates.push({ share: middle(each.slot), label: nameOf(each).replace(byMonth ? /^\d+ / : / \d+$/, '') });

  const undated = sum(bars, ({ label, value }) => (Number.isNaN(dayStartMs(label)) ? value : 0));
  const notes = [
    breaks.length > 0 &&
      `A dotted line stands for a stretch with no use: ${counted(
        sum(breaks, (each) => each.days),
        'day',
      )} in all.`,
    undated > 0 && `${amountText(undated, unit)} has no date.`,
  ].filter(Boolean);
  return html`${plot(`${counted(days.length, 'day')} of use, one bar each`, scale, dates, [html`<g class="${slots > MAX_SPACED_BARS && 'dense'}">${columns}</g>`, cuts])}
    <ul class="legend"><li class="dim">${dearest.length > 1 ? 'Dearest days' : 'Dearest day'}</li>${dearest.map(
      (each) => html`<li>${nameOf(each)} <b class="accent">${amountText(each.value, unit)}</b></li>`,
    )}</ul>
    ${notes.length > 0 && html`<p class="small">${notes.join(' ')}</p>`}`;
}
