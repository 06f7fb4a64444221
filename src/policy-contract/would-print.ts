import { asLooseCount, isWindowed } from '../base/fields.ts';
import { pushTo } from '../base/lists.ts';
import type { FileFacts, Files, Printed } from '../session/files.ts';
import { type FileRead, linesInRange, type Operand, type Range } from '../shell/analysis.ts';
import type { Call } from './policy.ts';

/** Which lines of a file a call asks for. `cap` is what a later `| head` lets through. */
export type Part = Pick<FileRead, 'range' | 'cap'>;

const NOTHING: Printed = { minLines: 0, maxLines: 0, minBytes: 0, maxBytes: 0, whole: false };
const ANYTHING: Printed = { ...NOTHING, maxLines: Infinity, maxBytes: Infinity };

/**
 * How many lines and bytes of text files a Read or a shell command would print, before Claude Code's own limits.
 * Each is a range, since a transcript may show only part of a file. Bytes of a part go by the file's average line.
 */
export function wouldPrint({ tool, path, input, command }: Call, files: Files): Printed {
  const ofFile = (file: string, part: Part): Printed => {
    const facts = files.stat(file);
    return facts === 'missing' || facts.binary ? NOTHING : printedOf(facts, part);
  };
  if (!command) return tool === 'Read' && path !== undefined ? ofFile(path, partOfRead(input)) : NOTHING;
  if (command.problem) return ANYTHING;

  const expand = (operand: Operand): string[] =>
    operand.kind === 'file' ? [operand.path] : operand.kind === 'glob' ? (files.glob?.(operand.path) ?? []) : [];
  const shown = command.reads.filter((read) => read.shown);
  // `xargs` and `$(…)` get their files at run time, so the files that the rest of the command names stand in, once.
  const taken = new Set(shown.flatMap(({ operands }) => operands.flatMap(expand)));
  const standIns = (): string[] =>
    command.named
      .flatMap((word) => expand(word()))
      .filter((file) => !taken.has(file) && taken.add(file) && isSeen(files, file));

  const byCap = new Map<number, Printed[]>();
  for (const read of shown) {
    const parts = read.operands.flatMap((operand) => {
      const paths = operand.kind === 'dynamic' ? standIns() : expand(operand);
      return paths.length === 0 && operand.kind === 'dynamic' ? ANYTHING : paths.map((file) => ofFile(file, read));
    });
    pushTo(byCap, read.cap, capped(total(parts), read.cap));
  }
  // Readers with the same cap may share one `| head`, or have one each.
  const groups = [...byCap].map(([cap, parts]) => {
    const { minLines, minBytes } = capped(total(parts), cap);
    return { ...total(parts), minLines, minBytes };
  });
  return total(groups);
}

/** What a Read's input asks for. `limit` stands for one that it leaves out of a window. */
export function partOfRead(input: Call['input'], limit = Infinity): Part {
  const from = Math.max(1, asLooseCount(input.offset) ?? 1);
  const window: Range = { kind: 'span', from, to: from - 1 + (asLooseCount(input.limit) || limit) };
  return { range: isWindowed(input) ? window : { kind: 'whole' }, cap: Infinity };
}

/** What is printed of one file. */
export function printedOf(file: FileFacts, { range, cap }: Part): Printed {
  const minLines = Math.min(cap, linesInRange(range, file.minLines) ?? 0);
  const maxLines = Math.min(cap, linesInRange(range, file.maxLines) ?? file.maxLines);
  const whole = range.kind === 'whole' && cap === Infinity;
  if (whole) return { minLines, maxLines, minBytes: file.minBytes, maxBytes: file.maxBytes, whole };
  const minBytes = Math.max(minLines, Math.floor(file.minBytes * share(minLines, file.maxLines)));
  const maxBytes = maxLines === 0 ? 0 : Math.ceil(file.maxBytes * share(maxLines, file.minLines));
  return { minLines, maxLines, minBytes, maxBytes, whole };
}

function isSeen(files: Files, path: string): boolean {
  const facts = files.stat(path);
  return facts !== 'missing' && facts.seen;
}

function share(part: number, all: number): number {
  return part >= all ? 1 : part / all;
}

function total(parts: Printed[]): Printed {
  return parts.reduce(
    (a, b) => ({
      minLines: a.minLines + b.minLines,
      maxLines: a.maxLines + b.maxLines,
      minBytes: a.minBytes + b.minBytes,
      maxBytes: a.maxBytes + b.maxBytes,
      whole: a.whole || b.whole,
    }),
    NOTHING,
  );
}

function capped(printed: Printed, cap: number): Printed {
  const { minLines, maxLines, minBytes, maxBytes, whole } = printed;
  if (maxLines <= cap) return printed;
  return {
    minLines: Math.min(cap, minLines),
    maxLines: cap,
    minBytes: Math.max(Math.min(cap, minLines), Math.floor(minBytes * share(cap, maxLines))),
    maxBytes: cap === 0 ? 0 : Math.ceil(maxBytes * share(cap, minLines)),
    whole,
  };
}
