import { type FileRead, linesInRange } from './analysis.ts';
import type { Reader } from './readers.ts';

/** What is on a command's standard output. */
export interface Stream {
  reads: FileRead[];
  /** Output that is not file contents. */
  other: boolean;
  echoedLines: number;
  echoedBytes: number;
  /** It comes from the command before, in a pipeline. */
  piped?: true;
}

export function emptyStream(): Stream {
  return { reads: [], other: false, echoedLines: 0, echoedBytes: 0 };
}

export function otherStream(): Stream {
  return { reads: [], other: true, echoedLines: 0, echoedBytes: 0 };
}

export function append(stream: Stream, more: Stream): Stream {
  for (const read of more.reads) stream.reads.push(read);
  stream.other ||= more.other;
  stream.echoedLines += more.echoedLines;
  stream.echoedBytes += more.echoedBytes;
  return stream;
}

/** Sends a stream through a reader that was given no file, as in `| head -20` or `| cat`. */
export function passThrough(stream: Stream, { range, shape, decorates, alters }: Reader): Stream {
  if (alters && stream.reads.length === 0) return otherStream();
  for (const read of stream.reads) {
    if (shape || decorates) read.verbatim = false;
    read.shape ??= shape;
    if (alters && read.alters !== 'layout') read.alters = alters;
    if (range.kind === 'whole') continue;
    const onlyOne = stream.reads.length === 1 && read.operands.length === 1 && read.operands[0]?.kind === 'file';
    const alone = onlyOne && !stream.other && stream.echoedLines === 0;
    if (alone && read.range.kind === 'whole' && read.cap === Infinity) read.range = range;
    else {
      read.cap = Math.min(read.cap, linesInRange(range, Infinity) ?? Infinity);
      // What is left of each file can no longer be counted, unless the stream is only cut at one end.
      if (range.kind === 'head' || range.kind === 'tail') continue;
      if (read.operands.length === 1 && read.operands[0]?.kind === 'file')
        read.cap = Math.min(read.cap, linesInRange(read.range, Infinity) ?? Infinity);
      read.range = { kind: 'part' };
    }
  }
  return range.kind === 'whole' ? stream : { ...stream, echoedLines: 0, echoedBytes: 0 };
}
