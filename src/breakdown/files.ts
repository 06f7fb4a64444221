// Files that are read more often than they need be. Paths stay marks here: see name-mark.ts.
import { dearestFirst } from '../base/lists.ts';
import type { SessionView } from '../record/session-view.ts';
import { formatSource } from '../session/session.ts';
import { carriedUsd } from '../simulator/carrying-costs.ts';
import { nameMark } from './name-mark.ts';

/** Reads of text that the context still held. */
export interface Reread {
  path: string;
  reads: number;
  tokens: number;
  costUsd: number;
  /** The first of the repeats. */
  source: string;
}

/** A file that is read in session after session. */
export interface CommonFile {
  path: string;
  sessions: number;
  reads: number;
  costUsd: number;
}

export type FileReads = [name: number, sessions: number, reads: number, costUsd: number];

const MIN_SESSIONS = 3;

export function findRereads({ details, billed, costs }: SessionView): Reread[] {
  return mergeRereads(
    details.calls.flatMap(({ reread, turn, files: [file], tokens, source }, index) => {
      if (!reread || !billed[turn] || file === undefined) return [];
      const costUsd = carriedUsd(costs.calls.get(index));
      return { path: nameMark(file), reads: 1, tokens: Math.round(tokens), costUsd, source: formatSource(source) };
    }),
  );
}

export function mergeRereads(rereads: Reread[]): Reread[] {
  const merged = new Map<string, Reread>();
  for (const reread of rereads) {
    const kept = merged.get(reread.path) ?? { ...reread, reads: 0, tokens: 0, costUsd: 0 };
    kept.reads += reread.reads;
    kept.tokens += reread.tokens;
    kept.costUsd += reread.costUsd;
    merged.set(reread.path, kept);
  }
  return [...merged.values()].sort(dearestFirst);
}

export function findFileReads(view: SessionView): FileReads[] {
  const { details, billed, costs } = view;
  const byFile = new Map<number, FileReads>();
  const met = new Set<string>();
  details.calls.forEach(({ tool, program, files, turn }, index) => {
    if (!billed[turn] || (tool !== 'Read' && program === null)) return;
    for (const name of files) {
      const kept = byFile.get(name) ?? [name, 0, 0, 0];
      const meeting = `${name} ${view.sessionIdOf(turn)}`;
      if (!met.has(meeting)) kept[1]++;
      kept[2]++;
      kept[3] += carriedUsd(costs.calls.get(index)) / files.length;
      met.add(meeting);
      byFile.set(name, kept);
    }
  });
  return [...byFile.values()];
}

/** Dearest first. */
export function commonFiles(all: FileReads[]): CommonFile[] {
  const totals = new Map<number, CommonFile>();
  for (const [name, sessions, reads, costUsd] of all) {
    const kept = totals.get(name) ?? { path: nameMark(name), sessions: 0, reads: 0, costUsd: 0 };
    kept.sessions += sessions;
    kept.reads += reads;
    kept.costUsd += costUsd;
    totals.set(name, kept);
  }
  return [...totals.values()].filter(({ sessions }) => sessions >= MIN_SESSIONS).sort(dearestFirst);
}
