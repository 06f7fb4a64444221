import { closeSync, createReadStream, openSync, readSync } from 'node:fs';

const CHUNK_BYTES = 1 << 20;
const MAX_LINE_BYTES = 128 << 20;
const NEWLINE = 10;

export class NotTextError extends Error {}

// Plain files are read without yielding, so one buffer serves them all.
const chunk = Buffer.allocUnsafe(CHUNK_BYTES);

/** Streams a plain or gzipped file. `onLine` gets undefined in place of a line over the limit. */
export async function readLines(file: string, onLine: (text: string | undefined, line: number) => void): Promise<void> {
  const splitter = new LineSplitter(onLine);
  const descriptor = openSync(file, 'r');
  try {
    let size = readSync(descriptor, chunk);
    if (size >= 2 && chunk[0] === 0x1f && chunk[1] === 0x8b) {
      const { createGunzip } = await import('node:zlib');
      const { pipeline } = await import('node:stream/promises');
      await pipeline(createReadStream(file), createGunzip({ chunkSize: CHUNK_BYTES }), async (pieces) => {
        for await (const piece of pieces) splitter.push(piece);
      });
    } else {
      for (; size > 0; size = readSync(descriptor, chunk)) splitter.push(chunk.subarray(0, size));
    }
    splitter.end();
  } finally {
    closeSync(descriptor);
  }
}

class LineSplitter {
  #pending: Buffer[] = [];
  #pendingBytes = 0;
  #line = 0;

  constructor(private readonly onLine: (text: string | undefined, line: number) => void) {}

  push(bytes: Buffer): void {
    if (this.#line === 0 && this.#pendingBytes === 0 && bytes.subarray(0, 256).includes(0)) {
      throw new NotTextError('it is binary or UTF-16, and transcripts are UTF-8');
    }
    let start = 0;
    for (let end = bytes.indexOf(NEWLINE); end !== -1; end = bytes.indexOf(NEWLINE, start)) {
      if (this.#pendingBytes === 0) this.onLine(bytes.toString('utf8', start, end), ++this.#line);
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
    this.#pendingBytes = 0;
    this.onLine(text, ++this.#line);
  }

  #hold(bytes: Buffer): void {
    this.#pendingBytes += bytes.length;
    if (this.#pendingBytes > MAX_LINE_BYTES) this.#pending = [];
    else this.#pending.push(bytes);
  }
}
