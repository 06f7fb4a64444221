import type { Files, Printed } from '../session/files.ts';
import { type RawOutput, rawOutput } from '../session/raw-output.ts';
import type { ToolResult } from '../session/session.ts';
import { type CommandAnalysis, type FileRead, linesInRange, type ShellShape } from '../shell/analysis.ts';

/** The file contents in a call's raw output. */
export interface PrintedFiles extends Printed {
  shape: ShellShape | 'plain' | 'window';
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
      const known = facts !== 'missing' && !read.afterWrite ? facts : undefined;
      part.most += Math.min(
        read.cap,
        linesInRange(read.range, known?.maxLines ?? Infinity) ?? known?.maxLines ?? Infinity,
      );
      if (!known || read.runs === 'maybe') continue;
      const lines = Math.min(read.cap, linesInRange(read.range, known.minLines) ?? 0);
      part.least += lines;
      if (known.maxBytes - known.minBytes <= 1) part.bytes += (known.minBytes * lines) / Math.max(1, known.minLines);
    }
  }
  return part;
}
