import { isDeepStrictEqual } from 'node:util';
import { sum } from '../base/lists.ts';
import type { Files, Printed } from '../session/files.ts';
import { type RawOutput, rawOutput } from '../session/raw-output.ts';
import type { ToolResult } from '../session/session.ts';
import { type CommandAnalysis, type FileRead, linesInRange, type Operand, type ShellShape } from '../shell/analysis.ts';

/** The file contents in a call's raw output. */
export interface PrintedFiles extends Printed {
  shape: ShellShape | 'plain' | 'window' | 'other-program';
}

export function printedByRead(result: ToolResult | undefined, windowed: boolean): PrintedFiles {
  const unseen = result?.shortened ? rawOutput(result) : { lines: 0, bytes: 0 };
  const { lines, bytes } = result?.view?.kind === 'text' ? result.view : unseen;
  return {
    minLines: lines,
    maxLines: lines,
    minBytes: bytes,
    maxBytes: bytes,
    whole: !windowed,
    shape: windowed ? 'window' : 'plain',
  };
}

export function printedByCommand(command: CommandAnalysis, output: RawOutput, files: Files): PrintedFiles | undefined {
  const parts = command.reads.filter((read) => read.shown).map((read) => ({ read, ...linesOf(read, files) }));
  if (parts.length === 0) return undefined;
  const largest = parts.reduce((a, b) => (b.most > a.most ? b : a));
  const shape = largest.read.shape ?? 'plain';
  const whole = parts.some(({ read }) => read.range.kind === 'whole' && read.cap === Infinity);
  const lines = Math.max(0, output.lines - command.echoed.lines);
  const bytes = Math.max(0, output.bytes - command.echoed.bytes);
  if (!command.otherOutput) return { minLines: lines, maxLines: lines, minBytes: bytes, maxBytes: bytes, whole, shape };

  let [least, most, knownBytes] = [0, 0, 0];
  for (const part of parts) {
    least += part.least;
    most += part.most;
    knownBytes += part.bytes;
  }
  const minLines = Math.min(least, lines);
  const maxLines = Math.min(most, lines);
  const minBytes = Math.min(bytes, knownBytes || (bytes * minLines) / Math.max(1, lines));
  return {
    minLines,
    maxLines,
    minBytes,
    maxBytes: maxLines - minLines <= parts.length ? minBytes : bytes,
    whole,
    shape,
  };
}

/** Joins what the command shows with what its output does. They are about the same lines, so the larger counts. */
export function withRecognised(
  printed: PrintedFiles | undefined,
  found: Printed | undefined,
): PrintedFiles | undefined {
  if (!found || !printed) return printed ?? (found && { ...found, shape: 'other-program' });
  return {
    minLines: Math.max(printed.minLines, found.minLines),
    maxLines: Math.max(printed.maxLines, found.maxLines),
    minBytes: Math.max(printed.minBytes, found.minBytes),
    maxBytes: Math.max(printed.maxBytes, found.maxBytes),
    whole: printed.whole || found.whole,
    shape: found.minLines > printed.maxLines ? 'other-program' : printed.shape,
  };
}

/** The bytes of a command's output that are known files, and that a rewrite of the command still prints as before. */
export function bytesLeftAlone(command: CommandAnalysis, rewritten: CommandAnalysis, files: Files): number {
  const left = [...rewritten.reads];
  return sum(command.reads, (read) => {
    const twin = read.shown ? left.findIndex((other) => isSameRead(read, other)) : -1;
    if (twin < 0) return 0;
    left.splice(twin, 1);
    return linesOf(read, files).bytes;
  });
}

/** A hook is given paths that start in its scratch tree, so only their ends are compared. */
function isSameRead({ operands, ...read }: FileRead, { operands: others, ...other }: FileRead): boolean {
  const pathOf = (operand: Operand | undefined): string => (operand && 'path' in operand ? operand.path : '');
  return (
    isDeepStrictEqual(read, other) && operands.every((operand, at) => pathOf(others[at]).endsWith(pathOf(operand)))
  );
}

/** How many lines one reader printed, going by what is known of its files. */
function linesOf(read: FileRead, files: Files): { least: number; most: number; bytes: number } {
  const part = { least: 0, most: 0, bytes: 0 };
  for (const operand of read.operands) {
    const paths =
      operand.kind === 'file' ? [operand.path] : operand.kind === 'glob' ? (files.glob?.(operand.path) ?? []) : [];
    // A glob may match files that the session never showed.
    if (operand.kind !== 'file') part.most += read.shape === 'loop' ? Infinity : read.cap;
    for (const path of paths) {
      const facts = files.stat(path);
      if (facts === 'missing' && !read.afterWrite) continue;
      const known = facts !== 'missing' && !read.afterWrite && read.alters !== 'layout' ? facts : undefined;
      part.most += Math.min(
        read.cap,
        linesInRange(read.range, known?.maxLines ?? Infinity) ?? known?.maxLines ?? Infinity,
      );
      if (!known || read.runs === 'maybe') continue;
      const lines = Math.min(read.cap, linesInRange(read.range, known.minLines) ?? 0);
      part.least += lines;
      if (known.maxBytes - known.minBytes <= 1 && !read.alters)
        part.bytes += (known.minBytes * lines) / Math.max(1, known.minLines);
    }
  }
  return part;
}
