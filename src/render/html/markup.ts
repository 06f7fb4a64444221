import type { Text } from '../page.ts';
import { printable, printableSpans } from '../printable.ts';

/** Text that is already HTML. Anything else that goes into a template is escaped. */
export interface Markup {
  markup: string;
}

export type Piece = Markup | string | number | false | undefined | Piece[];

const MAX_CODE_CHARS = 300;

function markupOf(piece: Piece): string {
  if (piece === false || piece === undefined) return '';
  if (Array.isArray(piece)) return piece.map(markupOf).join('');
  if (typeof piece === 'object') return piece.markup;
  return printable(String(piece)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function html(parts: TemplateStringsArray, ...pieces: Piece[]): Markup {
  return { markup: parts.map((part, at) => part.replace(/\n +/g, '\n') + markupOf(pieces[at])).join('') };
}

export function inline(text: Text, maxCodeChars = MAX_CODE_CHARS): Markup {
  const spans = printableSpans(text).flatMap((span) => (span.code ? printableSpans(span, maxCodeChars) : span));
  return html`${spans.map(({ text: words, tone, code }) => {
    const inner = code ? html`<code>${words}</code>` : words;
    return words !== '' && (tone ? html`<span class="${tone}">${inner}</span>` : inner);
  })}`;
}

/** A place across a drawing. Drawings are sized in shares of their room, so that one suits any width. */
export function along(share: number): string {
  return `${Number((Math.min(1, Math.max(0, share || 0)) * 100).toFixed(2))}%`;
}
