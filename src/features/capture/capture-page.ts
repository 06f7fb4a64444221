import type { CaseError } from '../../cases/run-case.ts';
import { count, counted, shortened } from '../../render/format.ts';
import { code, dim, labelled, line, type Page, toned } from '../../render/page.ts';
import type { Captured } from './capture.ts';

export interface CaptureReport extends Omit<Captured, 'added'> {
  path: string;
  kept: number;
  added: number;
  addedByKind: Record<string, number>;
  undetermined: number;
  cleaned: number;
  /** Why the hook gave no valid answer somewhere. */
  error?: CaseError;
}

const QUOTED_CHARS = 160;
const WORDS: Record<string, [string, string]> = {
  'near-miss': ['near miss', 'near misses'],
  rejected: ['with a rejected answer', 'with rejected answers'],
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
  cleaned,
  error,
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
    error &&
      labelled(toned('bad', 'Broken'), [code(shortened(error.output, QUOTED_CHARS)), ` ${error.advice ?? ''}`], 8),
    'rejected' in addedByKind && line('Cases with rejected answers fail until the hook is mended.'),
    added + kept === 0 &&
      line('Nothing that the hook did here makes a case. Write some yourself: hookreplay test --help shows one.'),
    added > 0 &&
      line(dim('Programs, paths and words that the hook needs are kept. Read the file before you commit it.')),
    cleaned > 0 &&
      line(`It cleaned ${counted(cleaned, 'output')}. Output is not stored, so test that with expectOutput.`),
  ];
}
