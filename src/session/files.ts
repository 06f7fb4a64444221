import type { TextSize } from './session.ts';

/** What is known of a file's size. A size nobody recorded runs from 0 to Infinity. */
export interface FileFacts {
  /** Lines, counting a last one with no newline. */
  minLines: number;
  maxLines: number;
  /** Lines as `wc -l` counts them. */
  minNewlines: number;
  maxNewlines: number;
  minBytes: number;
  maxBytes: number;
  /** It was seen to exist. */
  seen: boolean;
  binary: boolean;
  text: string | undefined;
  /** The mean length of the lines that were seen, where only a part was. */
  lineBytes?: number;
}

export type FileState = FileFacts | 'missing';

/** All that a policy may learn about files. Paths are absolute, with forward slashes. */
export interface Files {
  stat(path: string): FileState;
  /** The known files that match, sorted. Absent where no policy expands globs. */
  glob?(pattern: string): string[];
  /** The folders that are known to exist. Absent on a real disk. */
  folders?(): string[];
}

export const UNKNOWN_FILE: FileFacts = {
  minLines: 0,
  maxLines: Infinity,
  minNewlines: 0,
  maxNewlines: Infinity,
  minBytes: 0,
  maxBytes: Infinity,
  seen: false,
  binary: false,
  text: undefined,
};

/** Completes some bounds with what they imply for the others. */
export function fileFacts(known: Partial<FileFacts>): FileFacts {
  const facts = { ...UNKNOWN_FILE, ...known };
  facts.minLines = Math.max(facts.minLines, facts.minNewlines);
  facts.maxLines = Math.min(facts.maxLines, facts.maxNewlines + 1, facts.maxBytes);
  facts.minNewlines = Math.max(facts.minNewlines, facts.minLines - 1);
  facts.maxNewlines = Math.min(facts.maxNewlines, facts.maxLines);
  facts.minBytes = Math.max(facts.minBytes, facts.minLines);
  return facts;
}

export function exactFacts({ lines, newlines, bytes }: TextSize, text?: string): FileFacts {
  return {
    minLines: lines,
    maxLines: lines,
    minNewlines: newlines,
    maxNewlines: newlines,
    minBytes: bytes,
    maxBytes: bytes,
    seen: true,
    binary: false,
    text,
  };
}

/** How much of a call's output was file contents, summed over the call. */
export interface Printed {
  minLines: number;
  maxLines: number;
  minBytes: number;
  maxBytes: number;
  /** Some file was printed from end to end. */
  whole: boolean;
}
