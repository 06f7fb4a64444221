import { count, counted } from '../../render/format.ts';
import { code, dim, labelled, line, type Page } from '../../render/page.ts';
import type { Captured } from './capture.ts';

export interface CaptureReport extends Omit<Captured, 'added'> {
  path: string;
  kept: number;
  added: number;
  addedByKind: Record<string, number>;
  undetermined: number;
}

const WORDS: Record<string, [string, string]> = {
  'near-miss': ['near miss', 'near misses'],
  context: ['that adds context', 'that add context'],
};

export function capturePage({
  path,
  kept,
  added,
  addedByKind,
  repeats,
  notReproduced,
  crashed,
  undetermined,
}: CaptureReport): Page {
  const kinds = Object.entries(addedByKind).map(([kind, times]) =>
    counted(times, WORDS[kind]?.[0] ?? kind.replace('-', ' '), WORDS[kind]?.[1]),
  );
  const left = [
    repeats > 0 && counted(repeats, 'repeat'),
    undetermined > 0 && `${count(undetermined)} undetermined`,
    notReproduced > 0 && `${count(notReproduced)} that do not reproduce alone and masked`,
    crashed > 0 && `${count(crashed)} on which the hook gave no valid answer`,
  ].filter(Boolean);
  return [
    labelled('Added', [`${counted(added, 'case')} to `, code(path), kinds.length > 0 && `: ${kinds.join(', ')}`], 8),
    kept > 0 && labelled('Kept', `${counted(kept, 'case')} already there`, 8),
    left.length > 0 && labelled('Left out', left.join(' · '), 8),
    added > 0 &&
      line(dim('Programs, paths and words that the hook needs are kept. Read the file before you commit it.')),
    added > 0 && line(dim('Output is not stored, so a cleaner is tested only by cases with expectOutput.')),
  ];
}
