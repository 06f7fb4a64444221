import type { FileFacts } from '../session/files.ts';
import type { TextSize } from '../session/session.ts';
import type { NamedFiles } from './named-files.ts';
import type { GivenFile } from './watcher.ts';

const TYPICAL_LINE_BYTES = 40;
const LARGE_LINES = 5000;
const MAX_STAND_IN_BYTES = 256 << 20;

/** The fewest lines that a file can have had, as long as those that were seen, unless its bytes are known. */
export function standInSize(facts: FileFacts): TextSize {
  const bytes = Math.min(
    Math.max(facts.minBytes, Math.round(facts.minLines * (facts.lineBytes ?? TYPICAL_LINE_BYTES))),
    facts.maxBytes,
    MAX_STAND_IN_BYTES,
  );
  const lines = Math.min(Math.max(facts.minLines, bytes > 0 ? 1 : 0), bytes);
  return { bytes, lines, newlines: Math.min(lines, facts.maxNewlines) };
}

/** A file of unknown length, as large as a hook that minds size is likely to stop. */
export function enlarged(facts: FileFacts, smallLines: number): FileFacts {
  const minLines = Math.min(facts.maxLines, Math.max(LARGE_LINES, 4 * facts.minLines, 4 * smallLines));
  return { ...facts, seen: true, minLines, lineBytes: Math.max(facts.lineBytes ?? 0, TYPICAL_LINE_BYTES) };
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

export function describeFiles({ known, unknown }: NamedFiles): GivenFile[] {
  return [...new Map([...unknown, ...known])].map(([path, facts]) => {
    const { seen, text } = facts;
    const { lines, bytes } = seen ? standInSize(facts) : { lines: 0, bytes: 0 };
    return { path, given: seen, standIn: seen && text === undefined, sizeUnknown: unknown.has(path), lines, bytes };
  });
}
