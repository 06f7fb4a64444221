/** The construct that hid a file from a hook that only looks for literal readers. */
export type ShellShape =
  | 'loop'
  | 'xargs'
  | 'find-exec'
  | 'nested-shell'
  | 'substitution'
  | 'glob'
  | 'text-tool'
  | 'git-show'
  | 'interpreter'
  | 'wrapper';

/** A word that names files. Paths and patterns are absolute. */
export type Operand =
  | { kind: 'file'; path: string }
  | { kind: 'glob'; path: string }
  /** Decided at run time. */
  | { kind: 'dynamic' };

/** Which lines of each file a reader prints. */
export type Range =
  | { kind: 'whole' }
  | { kind: 'head' | 'tail' | 'all-but-last'; count: number }
  | { kind: 'span'; from: number; to: number }
  /** Some part that cannot be counted in lines, such as `head -c`. */
  | { kind: 'part' };

/** One command that prints file contents. */
export interface FileRead {
  program: string;
  operands: Operand[];
  range: Range;
  /** The most lines that a later `| head` or `| tail` lets through. */
  cap: number;
  /** False when the text goes to a file or through a filter. */
  shown: boolean;
  /** Lines come out as they are in the file, with no numbers or edits. */
  verbatim: boolean;
  /** A filter changed the length of its lines, or also their number. */
  alters?: 'lines' | 'layout';
  shape: ShellShape | undefined;
  /** It stands behind a program such as `rtk`, which the client's own rules do not see through. */
  wrapped?: boolean;
  /** Whether it surely ran: always, only if the command as a whole succeeded, or perhaps not. */
  runs: 'always' | 'on-success' | 'maybe';
  /** The command itself wrote one of the files first, so the output says nothing about the file before. */
  afterWrite: boolean;
}

export type AnalysisProblem = 'too long' | 'too many words' | 'nested too deeply';

export interface CommandAnalysis {
  reads: FileRead[];
  /** Files it may change, move or delete. */
  writes: Operand[];
  /** It may change any file, as `git checkout` does. */
  writesAnything: boolean;
  /** Something other than a reader or a plain `echo` prints too. */
  otherOutput: boolean;
  /** Lines and bytes that plain `echo`s print. */
  echoed: { lines: number; bytes: number };
  /** Every word that may name a file. Few callers need them, so each is resolved on demand. */
  named: (() => Operand)[];
  /** The folder of each `wc -l` whose output is shown. */
  countsLinesIn: string[];
  /** Each simple command as words, for matching permission rules. */
  commands: string[][];
  /** The first program that does more than prepare for the next. */
  program: string | undefined;
  cwdAfter: string;
  /** Bash would reject the text. What could be parsed is still analysed. */
  malformed: boolean;
  problem: AnalysisProblem | undefined;
}

export const MAX_COMMAND_CHARS = 256 * 1024;
export const MAX_COMMAND_WORDS = 5000;
export const MAX_COMMAND_SUBSTITUTIONS = 1000;
export const MAX_COMMAND_DEPTH = 64;

/** Lines that a range prints of a file with `lines` lines; undefined when that cannot be counted. */
export function linesInRange(range: Range, lines: number): number | undefined {
  switch (range.kind) {
    case 'whole':
      return lines;
    case 'head':
    case 'tail':
      return Math.min(range.count, lines);
    case 'all-but-last':
      return Math.max(0, lines - range.count);
    case 'span':
      return Math.max(0, Math.min(range.to, lines) - range.from + 1);
    case 'part':
      return undefined;
  }
}
