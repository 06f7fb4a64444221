import { sum } from '../../base/lists.ts';
import { peakOf } from '../charts.ts';
import { count } from '../format.ts';
import { type Column, code, isDrawing, type Row, type Text, toSpans } from '../page.ts';
import { drawingMarkup } from './drawings.ts';
import { html, inline, type Markup } from './markup.ts';
import { TABLE_WIDTHS } from './style.ts';

// Keeps the page small enough to send, whatever the history.
const MAX_ROWS = 1000;
// Shorter text, such as an amount or a date, reads better unbroken.
const MAX_UNBROKEN_CHARS = 20;
const LARGE_DRAWING_WIDTH = 50;
// Generous, since the reader's font is unknown.
const PX = { char: 9, padding: 20, wrapped: 110, drawing: 90, range: 330 };

/** A column's classes, and the least width at which it can be read. */
function shapeOf(column: Column, cells: Row['cells'], hasNotes: boolean, columns: number): [string, number] {
  const { title, align, drawingWidth } = column;
  if (cells.some((cell) => isDrawing(cell) && cell.drawing === 'range' && cell.marks)) return ['ranged', PX.range];
  // A bar beside its own figure is the first thing to go.
  if (drawingWidth && title === '' && columns > 2) return ['ornament', 0];
  if (drawingWidth) return [drawingWidth >= LARGE_DRAWING_WIDTH ? 'drawn large' : 'drawn', PX.drawing];
  const lengths = cells.map((cell) => (isDrawing(cell) ? 0 : sum(toSpans(cell), ({ text }) => text.length)));
  const chars = peakOf([...lengths, ...title.split(' ').map((word) => word.length)]);
  return chars > MAX_UNBROKEN_CHARS || hasNotes
    ? [`${align ?? ''} long`, PX.wrapped]
    : [align ?? '', chars * PX.char + PX.padding];
}

/** Where its columns do not fit, the style sheet shows each row as a block of titled cells. */
export function tableMarkup(columns: Column[], all: Row[]): Markup {
  const rows = all.slice(0, MAX_ROWS);
  // A source or a note goes under the text that it explains.
  const cutAt = columns.findLastIndex(({ cut }) => cut);
  const noteAt = Math.max(
    0,
    cutAt >= 0 ? cutAt : columns.findLastIndex(({ align, drawingWidth }) => !align && !drawingWidth),
  );
  const noteOf = ({ note = '', source }: Row): Text | false =>
    source === undefined ? toSpans(note).length > 0 && note : { ...code(source), keepEnd: true };
  const shapes = columns.map((column, at) =>
    shapeOf(
      column,
      rows.map(({ cells }) => cells[at] ?? ''),
      at === noteAt && rows.some(noteOf),
      columns.length,
    ),
  );
  const neededPx = sum(shapes, ([, px]) => px);
  const head = html`<thead><tr>${columns.map(({ title }, at) => html`<th class="${shapes[at]?.[0]}">${title}</th>`)}</tr></thead>`;
  const body = rows.map((row) => {
    const cells = shapes.map(([names], at) => {
      const [cell = '', note] = [row.cells[at], at === noteAt && noteOf(row)];
      return html`<td class="${names}" data-title="${columns[at]?.title}">${isDrawing(cell) ? drawingMarkup(cell) : inline(cell)}${note && html`<small>${inline(note)}</small>`}</td>`;
    });
    return html`<tr>${cells}</tr>\n`;
  });
  return html`<div class="table"><table class="needs-${TABLE_WIDTHS.find((px) => px >= neededPx) ?? TABLE_WIDTHS.at(-1)}">${columns.some(({ title }) => title !== '') && head}<tbody>${body}</tbody></table></div>
    ${all.length > rows.length && html`<p class="small">and ${count(all.length - rows.length)} more rows; <code>--json</code> has them all</p>`}`;
}
