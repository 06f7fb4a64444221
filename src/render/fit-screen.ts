import { sum } from '../base/lists.ts';
import { type Drawing, isDrawing, type Page, type Section, type Text, toSpans } from './page.ts';

const SCREEN = { lines: 30, columns: 80 };
// The margin, and the gap after a label.
const [MARGIN, GUTTER] = [1, 2];
const MIN_WIDTH = 10;

/** The page with as many of `pieces` as fit one screen. The earlier a piece, the better its claim. */
export function fitScreen<Piece>(pieces: Piece[], pageWith: (kept: Piece[]) => Page): Page {
  const kept: Piece[] = [];
  for (const piece of pieces) if (linesOf(pageWith([...kept, piece])) <= SCREEN.lines) kept.push(piece);
  return pageWith(kept);
}

/** Drawing a page to find out would take as long as working it out. */
function linesOf(page: Page): number {
  const sections = page.filter((section) => section !== false && section !== undefined);
  return sum(sections.entries(), ([at, section]) =>
    section.kind === 'gap' && sections[at - 1]?.kind === 'gap' ? 0 : heightOf(section),
  );
}

function heightOf(section: Section): number {
  if (section.kind === 'figures') return section.figures.length;
  if (section.kind === 'table') {
    const widthOf = (at: number): number =>
      Math.max(section.columns[at]?.title.length ?? 0, ...section.rows.map(({ cells }) => textOf(cells[at]).length));
    // Only a last column wraps.
    const last = section.columns.length - 1;
    const taken = sum(section.columns.slice(0, last).keys(), (at) => widthOf(at) + GUTTER);
    const wraps = section.columns[last]?.wrap;
    return 1 + sum(section.rows, ({ cells }) => (wraps ? Math.max(1, wrapped(cells[last], taken)) : 1));
  }
  if (section.kind !== 'text' || section.oneLine) return 1;
  return wrapped(section.text, section.label === undefined ? 0 : (section.labelWidth ?? 0) + GUTTER);
}

function wrapped(text: Text | Drawing | undefined, indent: number): number {
  const width = Math.max(MIN_WIDTH, SCREEN.columns - MARGIN - indent);
  return textOf(text).match(new RegExp(`\\S.{0,${width - 1}}(?= |$)|\\S{${width}}`, 'g'))?.length ?? 0;
}

function textOf(cell: Text | Drawing = ''): string {
  return toSpans(isDrawing(cell) ? '' : cell)
    .map(({ text }) => text)
    .join('');
}
