import { type Span, type Text, toSpans } from './page.ts';

// Nobody reads more of one command, and measuring a megabyte is slow.
const MAX_CHARS = 2000;
// Controls, line separators, and the marks that reorder or hide text.
const UNSAFE = /[\p{Cc}\u061c\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff\ufffe\uffff]|\p{Cs}/gu;

function escaped(character: string): string {
  const point = character.charCodeAt(0).toString(16);
  return point.length > 2 ? `\\u${point.padStart(4, '0')}` : `\\x${point.padStart(2, '0')}`;
}

/** Text that a terminal or a document shows as it is, on one line. */
export function printable(text: string): string {
  return text.replace(UNSAFE, (character) =>
    character === '\n' ? '↵' : character === '\t' ? ' ' : escaped(character),
  );
}

/** JSON leaves some controls as they are, and a terminal would obey them. */
export function printableJson(json: string): string {
  return json.replace(
    /[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** Printable spans, none of more than `maxChars`. An ellipsis shows where one was shortened. */
export function printableSpans(text: Text, maxChars = MAX_CHARS, cut: 'start' | 'end' = 'end'): Span[] {
  return toSpans(text).map((span) => {
    if (span.text.length <= maxChars) return { ...span, text: printable(span.text) };
    const kept =
      cut === 'start' || span.keepEnd ? `…${span.text.slice(-maxChars)}` : `${span.text.slice(0, maxChars)}…`;
    // The cut may have halved a character.
    return { ...span, text: printable(kept.replace(/(?<=^…)\p{Cs}|\p{Cs}(?=…$)/u, '')) };
  });
}

/** The same as `printable`, keeping the line breaks. */
export function printableLines(text: string): string {
  return text.split('\n').map(printable).join('\n');
}
