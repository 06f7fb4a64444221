import { type FileFacts, fileFacts } from '../session/files.ts';
import type { RawOutput } from '../session/raw-output.ts';
import { countLines } from '../session/text-size.ts';
import { type CommandAnalysis, type FileRead, linesInRange } from '../shell/analysis.ts';
import { resolvePath } from '../shell/paths.ts';
import type { Timeline } from './timeline.ts';

const NO_SUCH_FILE =
  /^[^\n]{0,80}?: (?:cannot open |can't read )?'?([^\n']{1,400}?)'?(?: for reading)?: (?:No such file or directory|Is a directory)/gm;
const LINE_COUNT = /^ *(\d{1,9}) (\S[^\n]*)$/gm;
const AROUND_WC = /^(wc|cd|find|xargs|sort|head|tail|echo)$/;
const MAX_COMPLAINTS = 1000;
const NUMBER_PREFIX_BYTES = 8;

/** Learns what a command's output shows about the files it read. */
export function observeOutput(
  timeline: Timeline,
  call: number,
  command: CommandAnalysis,
  output: RawOutput,
  failed: boolean,
): void {
  const complaints = output.text.includes(' directory') ? [...output.text.matchAll(NO_SUCH_FILE)] : [];
  const absent = [...new Set(complaints.map((match) => match[1] ?? ''))]
    .slice(0, MAX_COMPLAINTS)
    .map((name) => resolvePath('/', name));
  const shown = command.reads.filter((read) => read.shown);
  const alone = shown.length === 1 && !command.otherOutput && !failed && absent.length === 0;

  for (const read of command.reads) {
    if (read.afterWrite) continue;
    const ran = read.runs === 'always' || (read.runs === 'on-success' && !failed);
    for (const operand of read.operands) {
      if (operand.kind === 'dynamic') continue;
      const { path } = operand;
      if (absent.some((name) => path.endsWith(name))) timeline.observe(path, call, 'missing');
      else if (read.shown && read.alters !== 'layout') {
        const sole = alone && read.operands.length === 1 && operand.kind === 'file' && read.shape !== 'loop';
        const known = {
          ...(ran && !read.wrapped && upperBounds(read, output)),
          ...(sole && ran && lowerBounds(read, command, output)),
        };
        // In a command that failed, the reader itself may be what failed. A loop may have skipped a file.
        if (Object.keys(known).length > 0)
          timeline[failed || read.shape === 'loop' ? 'suggest' : 'observe'](path, call, fileFacts(known));
      }
    }
  }

  observeLineCounts(timeline, call, command, output.text);
}

function observeLineCounts(timeline: Timeline, call: number, command: CommandAnalysis, text: string): void {
  const [folder, ...others] = command.countsLinesIn;
  if (folder === undefined || others.some((other) => other !== folder) || command.writes.length > 0) return;
  const named = new Set(
    command.named.map((resolve) => resolve()).map((operand) => operand.kind === 'file' && operand.path),
  );
  // Other commands print numbers too. Beside those, a count is believed only for a file that the command names.
  const onlyCounts = command.reads.length === 0 && command.commands.every(([program]) => AROUND_WC.test(program ?? ''));
  for (const [, count, name = ''] of text.matchAll(LINE_COUNT)) {
    const path = resolvePath(folder, name);
    if (!named.has(path) && (!onlyCounts || name === 'total')) continue;
    timeline.observe(path, call, fileFacts({ seen: true, minNewlines: Number(count), maxNewlines: Number(count) }));
  }
}

/** A reader that printed less than it was allowed to has reached the end of its file. */
function upperBounds(
  { range, cap, alters }: FileRead,
  { lines, bytes, complete }: RawOutput,
): Partial<FileFacts> | undefined {
  const most = Math.min(cap, linesInRange(range, Infinity) ?? 0);
  if (!complete)
    return most === Infinity && range.kind === 'whole' && !alters ? { maxBytes: Math.ceil(bytes * 1.01) } : undefined;
  if (lines >= most) return undefined;
  const skipped = range.kind === 'span' ? range.from - 1 : range.kind === 'all-but-last' ? range.count : 0;
  // The client trims the final newline.
  return skipped > 0 || alters ? { maxLines: lines + skipped } : { maxLines: lines, maxBytes: bytes + 1 };
}

function lowerBounds(read: FileRead, { echoed }: CommandAnalysis, output: RawOutput): Partial<FileFacts> | undefined {
  const lines = (output.complete ? output.lines : countLines(output.text)) - echoed.lines;
  if (lines <= 0 || read.shape === 'interpreter') return undefined;
  const { range } = read;
  const bytes = (output.complete ? output.bytes : output.bytes * 0.99) - echoed.bytes;
  const minLines = lines + (range.kind === 'span' ? range.from - 1 : 0);
  const all = range.kind === 'whole' && lines < read.cap && output.complete && echoed.lines === 0;
  return {
    seen: true,
    minLines,
    // Trimming hides whether the file ended in a newline. Nearly all do.
    minNewlines: minLines,
    minBytes: Math.max(0, Math.floor(read.verbatim ? bytes : bytes - output.lines * NUMBER_PREFIX_BYTES)),
    lineBytes: read.alters ? undefined : bytes / lines,
    text: all && read.verbatim ? output.text.replace(/\n?$/, '\n') : undefined,
  };
}

export function observeWrites(timeline: Timeline, call: number, command: CommandAnalysis): void {
  if (command.writesAnything) timeline.writeAnything(call);
  for (const operand of command.writes) {
    if (operand.kind === 'file') timeline.write(operand.path, call);
    else if (operand.kind === 'glob') timeline.writeMatching(operand.path, call);
  }
}
