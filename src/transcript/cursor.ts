import { basename, normalize } from 'node:path';
import { asText, type Fields } from '../base/fields.ts';
import { hash } from '../base/hash.ts';
import type { WarningCode, Warnings } from '../base/warnings.ts';
import type { Place, Source } from '../session/session.ts';
import type { TranscriptFile } from './find-files.ts';
import { sessionFolder } from './side-files.ts';

export function timeOf(timestamp: unknown): number | undefined {
  const timeMs = typeof timestamp === 'string' ? Date.parse(timestamp) : Number.NaN;
  return Number.isNaN(timeMs) ? undefined : timeMs;
}

/** Where the reading of a file stands. A row that leaves out one of these keeps that of the rows before it. */
export class Cursor {
  source: Source;
  cwd = '';
  branch: string | undefined;
  /** As a stream's first event gives it. */
  clientVersion: string | undefined;
  timestamp: unknown;
  /** The latest time of any response or total so far. */
  clockMs = 0;
  #sessionId: string | undefined;

  constructor(
    readonly file: TranscriptFile,
    private readonly warnings: Warnings,
  ) {
    this.source = { file: file.name, line: 0, offset: undefined, item: undefined };
  }

  moveTo(row: Fields, sessionId: string | undefined, source: Source): void {
    const { cwd, gitBranch, timestamp } = row;
    this.source = source;
    this.#sessionId = sessionId || this.#sessionId;
    this.cwd = asText(cwd) || this.cwd;
    if (typeof gitBranch === 'string') this.branch = gitBranch || undefined;
    this.timestamp = timestamp ?? this.timestamp;
  }

  get sessionId(): string {
    if (this.#sessionId === undefined) {
      // No row has named one. A file name such as `result.json` is shared by many.
      const folder = sessionFolder(normalize(this.file.name));
      this.#sessionId = /^[\da-f-]{36}$/.test(basename(folder))
        ? basename(folder)
        : `file-${hash(folder).toString(36)}`;
    }
    return this.#sessionId;
  }

  get place(): Place {
    return { sessionId: this.sessionId, source: this.source, timeMs: timeOf(this.timestamp) };
  }

  /** Parsing dates is slow, so only the rows whose time is needed move the clock. */
  tick(timestamp: unknown): number | undefined {
    const timeMs = timeOf(timestamp);
    if (timeMs !== undefined && timeMs > this.clockMs) this.clockMs = timeMs;
    return timeMs;
  }

  warn(code: WarningCode): void {
    this.warnings.add(code, `${this.file.name}:${this.source.line}`);
  }
}
