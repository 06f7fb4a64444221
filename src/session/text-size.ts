import type { TextSize } from './session.ts';

export function countNewlines(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at !== -1; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

export function countLines(text: string, newlines: number = countNewlines(text)): number {
  return newlines + (text === '' || text.endsWith('\n') ? 0 : 1);
}

export function textSize(text: string): TextSize {
  const newlines = countNewlines(text);
  return { bytes: Buffer.byteLength(text), newlines, lines: countLines(text, newlines) };
}

/** Bytes that Read's `<number><tab>` prefixes add to `lines` lines from `startLine` on. */
export function prefixBytes(startLine: number, lines: number): number {
  const lastLine = startLine + lines - 1;
  let bytes = lines;
  for (let power = 1; power <= lastLine; power *= 10) bytes += lastLine - Math.max(power, startLine) + 1;
  return lines > 0 ? bytes : 0;
}
