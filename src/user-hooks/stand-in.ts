import type { FileFacts } from '../session/files.ts';
import type { TextSize } from '../session/session.ts';

const TYPICAL_LINE_BYTES = 40;
const MAX_STAND_IN_BYTES = 256 << 20;

/** The fewest lines that a file can have had, at a typical length unless its bytes are known. */
export function standInSize(facts: FileFacts): TextSize {
  const bytes = Math.min(
    Math.max(facts.minBytes, facts.minLines * TYPICAL_LINE_BYTES),
    facts.maxBytes,
    MAX_STAND_IN_BYTES,
  );
  const lines = Math.min(Math.max(facts.minLines, bytes > 0 ? 1 : 0), bytes);
  return { bytes, lines, newlines: Math.min(lines, facts.maxNewlines) };
}

/** Filler of exactly this size. */
function filler({ bytes, lines, newlines }: TextSize): Buffer {
  const buffer = Buffer.alloc(bytes, 'x');
  for (let line = 1; line <= newlines; line++) buffer[Math.floor((line * bytes) / lines) - 1] = 10;
  return buffer;
}

export function standIn(facts: FileFacts): Buffer {
  if (facts.text !== undefined) return Buffer.from(facts.text);
  return facts.binary ? Buffer.alloc(Math.max(1, standInSize(facts).bytes)) : filler(standInSize(facts));
}
