import type { Operand } from './analysis.ts';
import { type Argument, type Place, toOperand } from './words.ts';

const VARIABLE = /\$(?:(\w+)|\{(\w+)\})/;
const MAX_VALUES = 256;
const MAX_VARIABLES = 64;
const MAX_VALUE_CHARS = 1024;

/** Notes the values that a variable takes, or with undefined, that they are no longer known. */
export function assign(place: Place, name: string, words: Argument[] | undefined): void {
  const values = words?.flatMap((word) => expand(word, place));
  const variables = new Map(place.variables);
  const known = values?.every(({ kind }) => kind === 'literal' || kind === 'glob');
  if (values && known && values.length <= MAX_VALUES && variables.size < MAX_VARIABLES) variables.set(name, values);
  else variables.delete(name);
  place.variables = variables;
}

/** The files that a word names, once for each value of the variables in it that the command itself sets. */
export function operandsOf(word: Argument, place: Place): Operand[] {
  return expand(word, place).map((each) => toOperand(each, place));
}

function expand(word: Argument, { variables, home }: Place): Argument[] {
  if (word.kind !== 'variable') return [word];
  let words: Argument[] = [{ ...word, kind: 'literal' }];
  for (let found = VARIABLE.exec(word.value); found; found = VARIABLE.exec(words[0]?.value ?? '')) {
    const name = found[1] ?? found[2] ?? '';
    const values = variables.get(name) ?? (name === 'HOME' ? [{ value: home, kind: 'literal', tilde: false }] : []);
    const usable = values.every(({ value }) => value.length < MAX_VALUE_CHARS && !/[$\s]/.test(value));
    if (
      values.length === 0 ||
      !usable ||
      values.length * words.length > MAX_VALUES ||
      found.input.length > MAX_VALUE_CHARS
    )
      return [word];
    const opens = found.index === 0;
    words = words.flatMap((start) =>
      values.map(({ value, kind, tilde }) => ({
        value: start.value.replace(VARIABLE, () => value),
        kind: start.kind === 'glob' || kind === 'glob' || /[*?]/.test(word.value) ? 'glob' : 'literal',
        tilde: start.tilde || (opens && tilde),
      })),
    );
  }
  return words.some(({ value }) => value.includes('$')) ? [word] : words;
}
