import { compareText, countBefore, pushTo } from '../base/lists.ts';
import { type FileFacts, type FileState, fileFacts, UNKNOWN_FILE } from '../session/files.ts';
import { PathIndex } from './path-index.ts';

/** A stretch of calls during which, as far as we know, a file did not change. */
interface Epoch {
  from: number;
  /** How many calls that may have changed any file came before. */
  era: number;
  state: FileState;
}

/** The calls that wrote to one glob, which all its files share. Those before `from` did not know of this file. */
interface GlobWrites {
  calls: number[];
  from: number;
}

// More files than fit in a command's output. Without a limit, each `cat *` would cost as much as the whole session.
const MAX_GLOB_FILES = 200;

// Output is trimmed and line ends are converted, so two views of one file can differ by this much.
const SLACK_LINES = 3;
const SLACK_BYTES = 16;

/** What each file was at each call. Fill it in call order. */
export class Timeline {
  readonly #epochs = new Map<string, Epoch[]>();
  readonly #barriers: number[] = [];
  readonly #paths = new PathIndex();
  readonly #eras = new Map<number, { paths: PathIndex; matches: Map<string, string[]> }>();
  readonly #writesByGlob = new Map<string, number[]>();
  readonly #globWritesByPath = new Map<string, GlobWrites[]>();

  /** The file just before `call` ran; undefined when nothing is known. */
  at(path: string, call: number): FileState | undefined {
    const epochs = this.#epochs.get(path);
    const recorded = epochs?.[countBefore(epochs, ({ from }) => from <= call) - 1];
    const epoch = recorded && (this.#afterGlobWrite(path, recorded, call) ?? recorded);
    return epoch && epoch.era === this.#eraOf(call) ? epoch.state : undefined;
  }

  /** The first of the files that match and are known to exist just before `call`, sorted. */
  glob(pattern: string, call: number): string[] {
    const era = this.#eras.get(this.#eraOf(call));
    if (!era) return [];
    const added = era.paths.newMatches(pattern);
    const known = era.matches.get(pattern) ?? [];
    const matches = added.length === 0 ? known : [...known, ...added].sort(compareText).slice(0, MAX_GLOB_FILES);
    era.matches.set(pattern, matches);
    return matches.filter((path) => {
      const state = this.at(path, call);
      return state !== undefined && state !== 'missing' && state.seen;
    });
  }

  /** Each file that was seen, with the first call at which it is taken to exist. */
  firstSeen(): [path: string, call: number][] {
    return [...this.#epochs].flatMap(([path, epochs]) => {
      const first = epochs.find(({ state }) => state !== 'missing' && state.seen);
      return first ? [[path, first.from]] : [];
    });
  }

  /** Records what `call` showed of a file. It holds back to the last write, unless it contradicts what was known. */
  observe(path: string, call: number, seen: FileState): void {
    const era = this.#barriers.length;
    const recorded = this.#epochs.get(path)?.at(-1);
    const written = recorded && this.#afterGlobWrite(path, recorded, call);
    if (written) this.#begin(path, written);
    const last = written ?? recorded;
    if (last?.era !== era) {
      this.#begin(path, { from: (this.#barriers.at(-1) ?? -1) + 1, era, state: seen });
      return;
    }
    const both = combine(last.state, seen);
    if (both) last.state = both;
    else this.#begin(path, { from: call, era, state: seen });
  }

  /** As `observe`, for weak evidence: it gives way to what was known. */
  suggest(path: string, call: number, seen: FileState): void {
    if (combine(this.at(path, call) ?? UNKNOWN_FILE, seen)) this.observe(path, call, seen);
  }

  write(path: string, call: number, after: FileState = UNKNOWN_FILE): void {
    this.#begin(path, { from: call + 1, era: this.#barriers.length, state: after });
  }

  /** A write to every known file that matches. It is noted once, and applied when a file is looked at. */
  writeMatching(pattern: string, call: number): void {
    pushTo(this.#writesByGlob, pattern, call);
    const writes = { calls: this.#writesByGlob.get(pattern) ?? [], from: call };
    for (const path of this.#paths.newMatches(pattern)) pushTo(this.#globWritesByPath, path, writes);
  }

  writeAnything(call: number): void {
    this.#barriers.push(call);
  }

  #eraOf(call: number): number {
    return countBefore(this.#barriers, (barrier) => barrier < call);
  }

  /** The epoch that the last globbed write before `call` began, if that came after `epoch`. */
  #afterGlobWrite(path: string, epoch: Epoch, call: number): Epoch | undefined {
    let latest = -1;
    for (const { calls, from } of this.#globWritesByPath.get(path) ?? []) {
      const write = calls[countBefore(calls, (each) => each < call) - 1] ?? -1;
      if (write >= from) latest = Math.max(latest, write);
    }
    return latest >= epoch.from ? { from: latest + 1, era: this.#eraOf(latest + 1), state: UNKNOWN_FILE } : undefined;
  }

  #begin(path: string, epoch: Epoch): void {
    const previous = this.#epochs.get(path)?.at(-1);
    pushTo(this.#epochs, path, epoch);
    if (!previous) this.#paths.add(path);
    if (previous?.era === epoch.era) return;
    const era = this.#eras.get(epoch.era) ?? { paths: new PathIndex(), matches: new Map() };
    this.#eras.set(epoch.era, era);
    era.paths.add(path);
  }
}

function combine(a: FileState, b: FileState): FileState | undefined {
  if (a === 'missing' || b === 'missing')
    return [a, b].some((state) => state !== 'missing' && state.seen) ? undefined : 'missing';
  const lines = overlap(a.minLines, a.maxLines, b.minLines, b.maxLines, SLACK_LINES);
  const newlines = overlap(a.minNewlines, a.maxNewlines, b.minNewlines, b.maxNewlines, SLACK_LINES);
  const bytes = overlap(a.minBytes, a.maxBytes, b.minBytes, b.maxBytes, SLACK_BYTES);
  if (!lines || !newlines || !bytes) return undefined;
  // Two exact views that differ at all are two versions of the file.
  if (isExact(a) && isExact(b) && (a.minBytes !== b.minBytes || a.minNewlines !== b.minNewlines)) return undefined;
  if (isExact(a) || isExact(b)) return { ...(isExact(a) ? a : b), text: a.text ?? b.text };
  return fileFacts({
    minLines: lines[0],
    maxLines: lines[1],
    minNewlines: newlines[0],
    maxNewlines: newlines[1],
    minBytes: bytes[0],
    maxBytes: bytes[1],
    seen: a.seen || b.seen,
    binary: a.binary || b.binary,
    text: a.text ?? b.text,
    // The view that saw more bytes is the better sample.
    lineBytes: a.minBytes > b.minBytes ? (a.lineBytes ?? b.lineBytes) : (b.lineBytes ?? a.lineBytes),
  });
}

function isExact(facts: FileFacts): boolean {
  return (
    facts.minBytes === facts.maxBytes && facts.minNewlines === facts.maxNewlines && facts.minLines === facts.maxLines
  );
}

function overlap(minA: number, maxA: number, minB: number, maxB: number, slack: number): [number, number] | undefined {
  const min = Math.max(minA, minB);
  const max = Math.min(maxA, maxB);
  // Trimming only ever loses text, so the larger count is the true one.
  return min <= max + slack ? [min, Math.max(min, max)] : undefined;
}
