import { dayTable, describeContext } from './charts.ts';
import { percent } from './format.ts';
import { heading, isDrawing, labelled, line, type Page, type Section, type Text, toSpans } from './page.ts';
import { printableSpans } from './printable.ts';

const MAX_CODE_CHARS = 300;
const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '@': '&#64;' };

function escapeText(text: string): string {
  return text
    .replace(/[\\`*_[\]|~#$]|:(?=\/\/)|(?<=www)\./g, '\\$&')
    .replace(/[&<>@]/g, (character) => ENTITIES[character] ?? '');
}

function inline(text: Text): string {
  return toSpans(text)
    .filter((span) => span.text !== '')
    .flatMap((span) => printableSpans(span, span.code ? MAX_CODE_CHARS : Infinity))
    .map(({ text: safe, ...span }) => {
      // Renderers disagree about these inside a code span in a but all agree about escapes.
      if (span.code && /^[^`|<>]+$/.test(safe) && !safe.endsWith('\\')) return `\`${safe}\``;
      return span.tone === 'strong' && safe.trim() === safe ? `**${escapeText(safe)}**` : escapeText(safe);
    })
    .join('');
}

function toMarkdownSection(section: Section): string {
  switch (section.kind) {
    case 'title':
      return `## ${inline(section.text)}${section.detail && `\n\n${inline(section.detail)}`}`;
    case 'heading':
      return `### ${inline(section.text)}${section.detail ? `\n\n${inline(section.detail)}` : ''}`;
    case 'text': {
      const label = inline(section.label ?? '');
      // What starts a paragraph could otherwise make it a list, a rule or a block of code.
      return `${label && `${label}: `}${inline(section.text)}`.trim().replace(/^(\d*)([-+.)])(?=[ -]|$)/, '$1\\$2');
    }
    case 'table': {
      const shown = section.columns.flatMap((column, index) => (column.drawingWidth ? [] : { ...column, index }));
      const sourced = section.rows.some(({ source }) => source !== undefined);
      const row = (cells: string[], last: string): string =>
        `| ${[...cells, ...(sourced ? [last] : [])].join(' | ')} |`;
      return [
        row(
          shown.map(({ title }) => inline(title)),
          'Source',
        ),
        row(
          shown.map(({ align }) => (align ? '--:' : '---')),
          '---',
        ),
        ...section.rows.map(({ cells, source = '' }) =>
          row(
            shown.map(({ index }) => cells[index] ?? '').map((cell) => (isDrawing(cell) ? '' : inline(cell))),
            inline({ text: source, code: true }),
          ),
        ),
      ].join('\n');
    }
    case 'figures':
      return toParagraphs(
        section.figures.map(({ label, amount, note = '' }) => {
          const notes = toSpans(note);
          return labelled(label, [amount, notes.length > 0 && ' · ', ...notes]);
        }),
      );
    case 'split':
      return inline(section.parts.map(({ label, share }) => `${label} ${percent(share)}`).join(' · '));
    case 'chart': {
      const { title, chart } = section;
      return toMarkdownSection(
        chart.form === 'days' ? dayTable(title, chart) : line(`${title}: ${describeContext(chart)}`),
      );
    }
    case 'fold':
      return toParagraphs([heading(section.title), ...section.sections]);
    case 'gap':
      return '';
  }
}

function toParagraphs(page: Page): string {
  return page.flatMap((section) => (section && toMarkdownSection(section)) || []).join('\n\n');
}

export function toMarkdown(page: Page): string {
  return `${toParagraphs(page)}\n`;
}
