import { countBefore } from '../base/lists.ts';
import { PLAIN_INTEGER, stripEscapes, withoutPaint } from './output-lines.ts';

const COUNT_AFTER = /[[(][×x]\d+[\])]$/;
// As `uniq -c` writes it.
const COUNT_BEFORE = /^\d+ /;
const INTEGER_RUN = /^[[(]?(?:\d+ [a-z ]{1,40})?(-?\d{1,15})\.\.(-?\d{1,15})[\])]?$/;

/** The distinct lines that a cleaner of unknown design dropped, in order. Paint, repeats and faithful folds lose nothing. */
export function lostLines(original: string, cleaned: string): string[] {
  const said = distinctLines(withoutPaint(original));
  const kept = distinctLines(stripEscapes(cleaned));
  for (const line of [...kept]) {
    kept.add(line.replace(COUNT_AFTER, '').trim());
    if (!said.has(line)) kept.add(line.replace(COUNT_BEFORE, '').trim());
  }
  const folded = foldedIntegers(said, kept);
  return [...said].filter((line) => /[^\s-]/.test(line) && !kept.has(line) && !folded.has(line));
}

export function losesLines(original: string, cleaned: string): boolean {
  return lostLines(original, cleaned).length > 0;
}

function distinctLines(text: string): Set<string> {
  return new Set(text.split(/[\r\n]/).map((line) => line.trim()));
}

/** A range stands for its integers only if the original had every one of them. */
function foldedIntegers(said: Set<string>, kept: Set<string>): Set<string> {
  const integers = [...said]
    .filter((line) => PLAIN_INTEGER.test(line))
    .map(Number)
    .sort((a, b) => a - b);
  const runEnds = new Map<number, number>();
  for (const line of kept) {
    const run = INTEGER_RUN.exec(line);
    if (!run) continue;
    const [first, last] = [Number(run[1]), Number(run[2])];
    const start = countBefore(integers, (value) => value < first);
    if (integers[start] === first && integers[start + last - first] === last)
      runEnds.set(first, Math.max(last, runEnds.get(first) ?? last));
  }
  const folded = new Set<string>();
  let end = -Infinity;
  for (const value of integers) {
    end = Math.max(end, runEnds.get(value) ?? end);
    if (value <= end) folded.add(String(value));
  }
  return folded;
}
