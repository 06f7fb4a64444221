import { Box } from 'ink';
import { Fragment, type ReactElement } from 'react';
import { dayTable, peakOf } from '../charts.ts';
import { bar } from '../drawings.ts';
import { dim, GAP, heading, type Page, type Section, strong, type Text, toned, toSpans } from '../page.ts';
import { printableSpans } from '../printable.ts';
import { drawSplit } from './draw-cell.ts';
import { drawContext } from './draw-chart.ts';
import type { PlacedColumn } from './fit-columns.ts';
import { TableRow, tableRows } from './table.tsx';
import { Cut, Flow, Prose, Rows, widthOf } from './text.tsx';

type SectionOf<Kind> = Extract<Section, { kind: Kind }>;

export const MARGIN = 1;
const GUTTER = 2;
const MAX_PROSE_WIDTH = 120;
const CHART_HEIGHT = 7;
const BAR_WIDTH = { least: 10, most: 30 };

/** Elements one under another, inside the margin. */
export function Stack({ blocks }: { blocks: ReactElement[] }): ReactElement {
  return (
    <Box flexDirection="column" flexShrink={0} paddingLeft={MARGIN}>
      {blocks.map((block, at) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a block is its position
        <Fragment key={at}>{block}</Fragment>
      ))}
    </Box>
  );
}

/** A page as the blocks of a `Stack` in a terminal of so many columns. */
export function blocksOf(page: Page, columns: number): ReactElement[] {
  const sections = page.flatMap((section) => (section ? (isBlank(section) ? GAP : section) : []));
  return sections
    .slice(0, sections.findLastIndex((section) => section !== GAP) + 1)
    .filter((section, at) => section !== GAP || (sections[at - 1] ?? GAP) !== GAP)
    .flatMap((section) => sectionBlocks(section, columns - MARGIN));
}

function isBlank(section: Section): boolean {
  if (section.kind !== 'text') return section.kind === 'gap';
  return [section.label ?? '', section.text].flatMap(toSpans).every(({ text }) => text.trim() === '');
}

function sectionBlocks(section: Section, width: number): ReactElement | ReactElement[] {
  switch (section.kind) {
    case 'title':
      return <Paragraph text={[toned('accent', section.text), '   ', dim(section.detail)]} width={width} />;
    case 'heading':
      return <Paragraph text={[strong(section.text), '  ', dim(section.detail ?? '')]} width={width} />;
    case 'text':
      return <Labelled section={section} width={width} />;
    case 'table':
      return tableRows(section.columns, section.rows, width);
    case 'figures':
      return figureRows(section, width);
    case 'split':
      return <Flow items={drawSplit(section.parts, width)} />;
    case 'chart':
      return chartRows(section, width);
    case 'fold':
      return blocksOf([heading(section.title), ...section.sections], width + MARGIN);
    case 'gap':
      return <Box height={1} />;
  }
}

function Paragraph({ text, width }: { text: Text; width: number }): ReactElement {
  return (
    <Box width={Math.min(width, MAX_PROSE_WIDTH)}>
      <Prose text={text} />
    </Box>
  );
}

/** A command or a FILE:LINE to copy runs on past the edge, since the terminal's own wrapping puts no line break into it. */
function isCommand({ text, look }: SectionOf<'text'>): boolean {
  const [only, next] = toSpans(text);
  return (
    look === 'command' ||
    (only?.code === true && !next && /^(hookreplay|claude) |\.(jsonl|ndjson):\d+$/.test(only.text))
  );
}

/** Text beside its label. A label that is too long for its column takes a row of its own. */
function Labelled({ section, width }: { section: SectionOf<'text'>; width: number }): ReactElement {
  const { label, labelWidth = 0, text, oneLine } = section;
  const indent = label === undefined ? 0 : Math.min(labelWidth + GUTTER, Math.floor(width / 2));
  const above = label !== undefined && widthOf(printableSpans(label)) >= indent;
  return (
    <Box flexDirection={above ? 'column' : 'row'}>
      {label !== undefined && <Cut text={label} width={above ? width : indent} cut="start" />}
      <Box marginLeft={above ? indent : 0} flexShrink={0}>
        {oneLine ? (
          <Cut text={text} width={width - indent} />
        ) : isCommand(section) ? (
          <Cut text={text} width={widthOf(printableSpans(text))} />
        ) : (
          <Paragraph text={text} width={Math.min(width, MAX_PROSE_WIDTH) - indent} />
        )}
      </Box>
    </Box>
  );
}

function figureRows({ figures, labelWidth }: SectionOf<'figures'>, width: number): ReactElement[] {
  const [labels = 0, amounts = 0, notes = 0] = (['label', 'amount', 'note'] as const).map((key) =>
    peakOf(figures.map((figure) => widthOf(printableSpans(figure[key] ?? '')))),
  );
  const indent = Math.min(Math.max(labels, labelWidth), Math.floor(width / 3));
  const room = width - indent - amounts - 3 * GUTTER;
  const drawn = figures.some(({ share }) => share !== undefined);
  // The bars give way to the notes, down to a length at which they can still be compared.
  const bars = Math.min(BAR_WIDTH.most, Math.max(Math.min(BAR_WIDTH.least, Math.floor(room / 3)), room - notes));
  const columns: PlacedColumn[] = [
    { title: '', index: 0, gapBefore: 0, width: indent, wrap: true },
    { title: '', index: 1, gapBefore: GUTTER, width: amounts, align: 'right' },
    { title: '', index: 2, gapBefore: drawn ? GUTTER : 0, width: drawn ? bars : 0 },
    { title: '', index: 3, gapBefore: GUTTER, width: drawn ? room - bars : room + GUTTER, wrap: true },
  ];
  return figures.map(({ label, amount, share = 0, tone, note = '' }) => (
    <TableRow key={label} columns={columns} cells={[strong(label), strong(amount), bar(share, tone), note]} />
  ));
}

function chartRows({ title, chart }: SectionOf<'chart'>, width: number): ReactElement | ReactElement[] {
  if (chart.form === 'days') return sectionBlocks(dayTable(title, chart), width);
  const { rows, legend } = drawContext(chart, width, CHART_HEIGHT);
  return [
    <Paragraph key="title" text={dim(title)} width={width} />,
    <Rows key="rows" rows={rows} width={width} />,
    <Flow key="legend" items={legend} />,
  ];
}
