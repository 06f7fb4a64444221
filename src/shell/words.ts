import type { CommandArgument, ParsedScript, Word, WordPart } from 'unbash';
import type { Operand } from './analysis.ts';
import { resolvePath } from './paths.ts';

/** A word of a command, as far as it can be known without running anything. */
export interface Argument {
  /** Its text with quotes removed. */
  value: string;
  kind: 'literal' | 'glob' | 'variable' | 'substitution';
  /** Starts with an unquoted `~`. */
  tilde: boolean;
}

export interface Place {
  /** Undefined after a `cd` to somewhere that only the run knew. */
  cwd: string | undefined;
  home: string;
  /** The values of variables that the command itself sets to plain words. */
  variables: ReadonlyMap<string, Argument[]>;
}

const PLAIN_WORD = /^(?:[\w./:=,%-]+|'([^']*)'|"((?:[^"$`\\]|\\[^"$`\\\n])*)")$/;

const DYNAMIC: Operand = { kind: 'dynamic' };

export function literal(value: string): Argument {
  return { value, kind: 'literal', tilde: false };
}

/** Stands for words that another command supplies. It has a text because an empty pattern or script prints all. */
export const RUN_TIME_FILE: Argument = { ...literal('$?'), kind: 'variable' };

/** Reads a word. Scripts substituted into it are handed to `onScript`. */
export function readWord(word: CommandArgument | Word, onScript: (script: ParsedScript) => void): Argument {
  if (word.type === 'Assignment') {
    if (word.value.type === 'Word') readWord(word.value, onScript);
    return literal(word.text);
  }
  // Most words need no second look, and the parser splits a word into parts only when asked.
  const plain = PLAIN_WORD.exec(word.text);
  if (plain) return literal(plain[1] ?? plain[2] ?? word.text);
  const argument: Argument = {
    value: word.value,
    kind: 'literal',
    tilde: /^~(\/|$)/.test(word.text),
  };
  const visit = (part: WordPart): void => {
    if (part.type === 'DoubleQuoted' || part.type === 'LocaleString') part.parts.forEach(visit);
    else if (part.type === 'CommandExpansion' || part.type === 'ProcessSubstitution') {
      argument.kind = 'substitution';
      if (part.script) onScript(part.script);
    } else if (part.type === 'Glob' || part.type === 'ExtendedGlob' || part.type === 'BraceExpansion') {
      if (argument.kind === 'literal') argument.kind = 'glob';
    } else if (part.type.endsWith('Expansion') && argument.kind !== 'substitution') argument.kind = 'variable';
  };
  word.parts?.forEach(visit);
  return argument;
}

export function toOperand({ value, kind, tilde }: Argument, { cwd, home }: Pick<Place, 'cwd' | 'home'>): Operand {
  if (kind === 'variable' || kind === 'substitution') return DYNAMIC;
  const text = tilde ? home + value.slice(1) : value;
  if (cwd === undefined && !/^(\/|[A-Za-z]:[\\/])/.test(text)) return DYNAMIC;
  return { kind: kind === 'glob' ? 'glob' : 'file', path: resolvePath(cwd ?? '/', text) };
}

export interface ParsedOptions {
  /** Each option in order. A bundle like `-ni` gives one for each letter. */
  options: [name: string, value: string | undefined][];
  rest: Argument[];
}

/** Splits options from operands. `valued` lists the options that take a value. */
export function parseOptions(args: Argument[], valued: readonly string[], stopAtOperand = false): ParsedOptions {
  const parsed: ParsedOptions = { options: [], rest: [] };
  for (let index = 0; index < args.length; index++) {
    const argument = args[index] as Argument;
    const { value } = argument;
    if (value === '--' || (stopAtOperand && !value.startsWith('-'))) {
      parsed.rest = parsed.rest.concat(args.slice(value === '--' ? index + 1 : index));
      break;
    }
    if (!value.startsWith('-') || value === '-') parsed.rest.push(argument);
    else if (/^-\d+$/.test(value)) parsed.options.push(['-n', value.slice(1)]);
    else if (value.startsWith('--')) {
      const equals = value.indexOf('=');
      if (equals > 0) parsed.options.push([value.slice(0, equals), value.slice(equals + 1)]);
      else parsed.options.push([value, valued.includes(value) ? args[++index]?.value : undefined]);
    } else {
      for (let at = 1; at < value.length; at++) {
        const name = `-${value[at]}`;
        const takesValue = valued.includes(name);
        parsed.options.push([name, takesValue ? value.slice(at + 1) || args[++index]?.value : undefined]);
        if (takesValue) break;
      }
    }
  }
  return parsed;
}

export function hasOption({ options }: ParsedOptions, ...names: string[]): boolean {
  return options.some(([name]) => names.includes(name));
}

export function optionValue({ options }: ParsedOptions, ...names: string[]): string | undefined {
  return options.findLast(([name]) => names.includes(name))?.[1];
}
