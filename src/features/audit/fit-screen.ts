import { sum } from '../../base/lists.ts';
import { type Page, type Section, toSpans } from '../../render/page.ts';

const SCREEN = { lines: 30, columns: 80 };
// The margin, and the gap after a label.
const [MARGIN, GUTTER] = [1, 2];

/** The page with as many of `pieces` as fit one screen. The earlier a piece, the better its claim. */
export function fitScreen<Piece>(pieces: Piece[], pageWith: (kept: Piece[]) => Page): Page {
  const kept: Piece[] = [];
  for (const piece of pieces) if (linesOf(pageWith([...kept, piece])) <= SCREEN.lines) kept.push(piece);
  return pageWith(kept);
}

/** For a page of text and of tables that do not wrap. Drawing it to find out would take as long as the audit. */
function linesOf(page: Page): number {
  const sections = page.filter((section) => section !== false && section !== undefined);
  return sum(sections.entries(), ([at, section]) =>
    section.kind === 'gap' && sections[at - 1]?.kind === 'gap' ? 0 : heightOf(section),
  );
}

function heightOf(section: Section): number {
  if (section.kind === 'table') return section.rows.length + 1;
  if (section.kind !== 'text' || section.oneLine) return 1;
  const width = SCREEN.columns - MARGIN - (section.label === undefined ? 0 : (section.labelWidth ?? 0) + GUTTER);
  const text = toSpans(section.text)
    .map((span) => span.text)
    .join('');
  return text.match(new RegExp(`\\S.{0,${width - 1}}(?= |$)|\\S{${width}}`, 'g'))?.length ?? 0;
}
