import { closeSync, createReadStream, openSync, readSync } from 'node:fs';
import { breathe } from '../base/breathe.ts';

const CHUNK_BYTES = 1 << 20;
const MAX_LINE_BYTES = 128 << 20;
const NEWLINE = 10;

export class NotTextError extends Error {}

// Each chunk is used up before the next pause, so one buffer serves all files.
const chunk = Buffer.allocUnsafe(CHUNK_BYTES);

/** `text` is undefined for a line over the limit, and `offset` in a gzipped file. */
type OnLine = (text: string | undefined, line: number, offset: number | undefined) => void;

/** Streams the lines of a plain or gzipped file that end within `upTo` bytes. */
export async function readLines(file: string, onLine: OnLine, upTo: number = Infinity): Promise<void> {
  const descriptor = openSync(file, 'r');
  try {
    let size = readSync(descriptor, chunk);
    const gzipped = size >= 2 && chunk[0] === 0x1f && chunk[1] === 0x8b;
    const splitter = new LineSplitter(gzipped ? (text, line) => onLine(text, line, undefined) : onLine, upTo);
    if (gzipped) {
      const { createGunzip } = await import('node:zlib');
      const { pipeline } = await import('node:stream');
      // An error of either stream ends the loop by being thrown there.
      for await (const piece of pipeline(createReadStream(file), createGunzip({ chunkSize: CHUNK_BYTES }), () => {})) {
        splitter.push(piece);
        if (splitter.isFull) break;
      }
    } else {
      for (; size > 0 && !splitter.isFull; size = readSync(descriptor, chunk)) {
        splitter.push(chunk.subarray(0, size));
        if (size === CHUNK_BYTES) await breathe();
      }
    }
    if (!splitter.isFull) splitter.end();
  } finally {
    closeSync(descriptor);
  }
}

/** The line that starts at `offset` in an open, plain file. */
export function readLineAt(descriptor: number, offset: number): string {
  const pieces: Buffer[] = [];
  for (let done = 0, wanted = 8192; done <= MAX_LINE_BYTES; done += wanted, wanted *= 2) {
    const buffer = Buffer.allocUnsafe(wanted);
    const piece = buffer.subarray(0, readSync(descriptor, buffer, 0, wanted, offset + done));
    const end = piece.indexOf(NEWLINE);
    pieces.push(end === -1 ? piece : piece.subarray(0, end));
    if (end !== -1 || piece.length < wanted) break;
  }
  return Buffer.concat(pieces).toString('utf8');
}

class LineSplitter {
  #pending: Buffer[] = [];
  #pendingBytes = 0;
  #line = 0;
  #offset = 0;

  constructor(
    private readonly onLine: OnLine,
    private room: number,
  ) {}

  /** Whether it was given more than it may read. */
  get isFull(): boolean {
    return this.room < 0;
  }

  push(piece: Buffer): void {
    const bytes = piece.length > this.room ? piece.subarray(0, this.room) : piece;
    this.room -= piece.length;
    if (this.#line === 0 && this.#pendingBytes === 0 && bytes.subarray(0, 256).includes(0)) {
      throw new NotTextError('it is binary or UTF-16, and transcripts are UTF-8');
    }
    let start = 0;
    for (let end = bytes.indexOf(NEWLINE); end !== -1; end = bytes.indexOf(NEWLINE, start)) {
      if (this.#pendingBytes === 0) this.#emit(bytes.toString('utf8', start, end), end - start);
      else {
        this.#hold(bytes.subarray(start, end));
        this.end();
      }
      start = end + 1;
    }
    if (start < bytes.length) this.#hold(Buffer.from(bytes.subarray(start)));
  }

  end(): void {
    if (this.#pendingBytes === 0) return;
    const text = this.#pendingBytes > MAX_LINE_BYTES ? undefined : Buffer.concat(this.#pending).toString('utf8');
    this.#pending = [];
    this.#emit(text, this.#pendingBytes);
    this.#pendingBytes = 0;
  }

  #emit(text: string | undefined, bytes: number): void {
    this.onLine(text, ++this.#line, this.#offset);
    this.#offset += bytes + 1;
  }

  #hold(bytes: Buffer): void {
    this.#pendingBytes += bytes.length;
    if (this.#pendingBytes > MAX_LINE_BYTES) this.#pending = [];
    else this.#pending.push(bytes);
  }
}
