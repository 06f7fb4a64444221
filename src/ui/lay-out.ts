import { type Block, dim, type Page, strong, toned } from '../report/page.ts';
import { cut, type Line, lineWidth, pad, spaces, tidy, toLine, wrap } from './fit.ts';
import { layOutTable } from './lay-out-table.ts';

const MARGIN = 1;
const MAX_PROSE_WIDTH = 120;

/** A page as rows of at most `columns`. Every text passes through `toLine`, which makes it safe to print. */
export function layOut(page: Page, columns: number): Line[] {
  const width = columns - MARGIN;
  const lines = page
    .flatMap((block) => (block ? layOutBlock(block, width) : []))
    .map((line) => tidy([spaces(MARGIN), ...line]));
  const spaced = lines.filter((line, at) => line.length > 0 || (lines[at - 1]?.length ?? 0) > 0);
  return (spaced.at(-1)?.length === 0 ? spaced.slice(0, -1) : spaced).map((line) => cut(line, columns));
}

function layOutBlock(block: Block, width: number): Line[] {
  const prose = Math.min(width, MAX_PROSE_WIDTH);
  switch (block.kind) {
    case 'title':
      return wrap(toLine([toned('accent', block.text), '   ', dim(block.detail)]), prose);
    case 'heading':
      return wrap(toLine([strong(block.text), '  ', dim(block.detail ?? '')]), prose);
    case 'text': {
      if (block.label === undefined) return wrap(toLine(block.text), prose);
      const label = toLine(block.label);
      const indent = (block.labelWidth ?? 0) + 2;
      const rows = wrap(toLine(block.text), prose - indent);
      const own = lineWidth(label) >= indent;
      return [
        ...(own ? [cut(label, width, 'start')] : []),
        ...rows.map((row, at) => [...pad(at === 0 && !own ? label : [], indent), ...row]),
      ];
    }
    case 'table':
      return layOutTable(block.columns, block.rows, width);
    case 'drawing':
      return wrap(block.draw(width), width);
    case 'gap':
      return [[]];
  }
}
