import type { CommandAnalysis, FileRead, Operand, ShellShape } from './analysis.ts';
import { asFilter } from './filters.ts';
import { onlyPrepares, programName, SHELLS, SILENT, unwrap, writtenBy } from './programs.ts';
import { asInterpreter, asReader, PART, type Reader, WHOLE } from './readers.ts';
import { append, emptyStream, otherStream, passThrough, type Stream } from './stream.ts';
import { assign, operandsOf } from './variables.ts';
import {
  type Argument,
  hasOption,
  literal,
  optionValue,
  type Place,
  parseOptions,
  RUN_TIME_FILE,
  toOperand,
} from './words.ts';

/** Where in a script a command stands. */
export interface Scope {
  /** Shared by the commands of one shell, so that `cd` carries on. */
  place: Place;
  shape: ShellShape | undefined;
  runs: FileRead['runs'];
  depth: number;
  wrapped?: true;
}

export interface Input {
  piped: Stream;
  file: Argument | undefined;
  /** A here-document or here-string. */
  text: string | undefined;
}

export interface Walker {
  analysis: CommandAnalysis;
  /** Analyses the text given to `sh -c` or `eval`. */
  script(text: string, scope: Scope, piped: Stream): Stream;
  /** Counts words against the limit, also those that a loop variable stands for. */
  spend(words: number): void;
  deeper(scope: Scope, change?: Partial<Scope>): Scope;
}

const RUNS_IN_PROJECT = /^(uv|poetry|pipenv|pdm)$/;
const XARGS_VALUED = ['-I', '-n', '-P', '-d', '-L', '-s', '-a', '-E', '--max-args', '--delimiter'];

/** What one simple command prints. Nothing is executed. */
export function runCommand(walker: Walker, words: Argument[], input: Input, scope: Scope): Stream {
  const name = words[0];
  // `$(<file)` is the shell's own `cat`.
  if (!name) return input.file ? readInput(walker, '<', input, scope) : emptyStream();
  const args = words.slice(1);
  const { analysis } = walker;
  const program = programName(name);
  if (!scope.wrapped) analysis.commands.push(words.map(({ value }) => value));
  const wrapped = unwrap(program, args);
  if (wrapped) return runCommand(walker, wrapped, input, walker.deeper(scope));
  if (!onlyPrepares(program)) analysis.program ??= program;

  const written = writtenBy(program, args);
  if (written === 'anything') analysis.writesAnything = true;
  else
    for (const argument of written)
      for (const operand of operandsOf(argument, scope.place)) analysis.writes.push(operand);

  if (program === 'cd' || program === 'pushd') changeFolder(args, scope.place);
  else if (/^(read|export|local|declare|unset)$/.test(program)) {
    for (const { value } of args) assign(scope.place, value.replace(/=.*/s, ''), undefined);
  } else if (program === 'popd') scope.place.cwd = undefined;
  else if (program === 'tee') return input.file ? readInput(walker, 'cat', input, scope) : input.piped;
  else if (program === 'rtk' || program === 'busybox' || (RUNS_IN_PROJECT.test(program) && args[0]?.value === 'run'))
    return proxy(walker, args, input, scope);
  else if (program === 'echo' || program === 'printf') return echo(program, args, scope);
  else if (program === 'xargs') return xargs(walker, args, scope);
  else if (program === 'find' || program === 'fd') return find(walker, args, scope);
  else if (program === 'eval' || SHELLS.has(program)) return nestedShell(walker, program, args, input, scope);
  else if (program === 'wc' && scope.place.cwd !== undefined) {
    const { options } = parseOptions(args, []);
    if (options.length === 1 && options[0]?.[0] === '-l') analysis.countsLinesIn.push(scope.place.cwd);
  }

  const reader = asReader(program, args) ?? asInterpreter(program, args, input.text);
  if (reader) return readFiles(walker, program, reader, input, scope);
  const filter = asFilter(program, args);
  // After a pipe, a filter is taken to read the pipe alone. That spares most such commands a parse.
  if (filter && !(input.piped.piped && filter.files.length > 0))
    return readFiles(walker, program, filter, input, scope);
  return SILENT.has(program) ? emptyStream() : otherStream();
}

/** The file of a `<`, whole. */
export function readInput(walker: Walker, program: string, input: Input, scope: Scope): Stream {
  return readFiles(walker, program, { files: [], range: WHOLE, shape: undefined }, input, scope);
}

/** What a reader prints: its files, or else its input. */
export function readFiles(walker: Walker, program: string, reader: Reader, input: Input, scope: Scope): Stream {
  const files = reader.files.length === 0 && input.file && !reader.filesOnly ? [input.file] : reader.files;
  if (files.length === 0) return input.text === undefined ? passThrough(input.piped, reader) : otherStream();

  const { analysis } = walker;
  const stream = emptyStream();
  // One entry for each operand, because each may be hidden in its own way.
  for (const file of files) {
    const operands = operandsOf(file, scope.place).filter(
      (operand) => operand.kind === 'dynamic' || !operand.path.startsWith('/dev/'),
    );
    if (operands.length === 0) continue;
    walker.spend(operands.length - 1);
    const hidden =
      file.kind === 'literal' || file === RUN_TIME_FILE ? undefined : file.kind === 'glob' ? 'glob' : 'substitution';
    const entry: FileRead = {
      program,
      operands,
      range: reader.range,
      cap: Infinity,
      shown: false,
      verbatim: !reader.decorates && !reader.shape && !scope.wrapped && !program.startsWith('bat'),
      alters: reader.alters,
      shape: scope.shape ?? reader.shape ?? hidden,
      wrapped: scope.wrapped,
      runs: scope.runs,
      afterWrite:
        analysis.writesAnything ||
        analysis.writes.slice(-64).some((write) => operands.some((operand) => sameFile(write, operand))),
    };
    analysis.reads.push(entry);
    stream.reads.push(entry);
  }
  return stream;
}

function sameFile(a: Operand, b: Operand): boolean {
  return a.kind !== 'dynamic' && b.kind !== 'dynamic' && a.path === b.path;
}

function changeFolder(args: Argument[], place: Place): void {
  const target = parseOptions(args, []).rest[0];
  const operand = target ? toOperand(target, place) : { kind: 'file' as const, path: place.home };
  place.cwd = operand.kind === 'file' && target?.value !== '-' ? operand.path : undefined;
}

function echo(program: string, args: Argument[], scope: Scope): Stream {
  // A label in a loop is short, but how often it is printed is not known.
  if (scope.shape === 'loop' && args.every(({ kind }) => kind !== 'substitution')) return emptyStream();
  if (args.some(({ kind }) => kind === 'substitution' || kind === 'glob')) return otherStream();
  const text = args.map(({ value }) => value).join(' ');
  const known =
    scope.runs === 'always' &&
    program === 'echo' &&
    !text.startsWith('-') &&
    args.every(({ kind }) => kind === 'literal');
  return known
    ? { ...emptyStream(), echoedLines: text.split('\n').length, echoedBytes: Buffer.byteLength(text) + 1 }
    : emptyStream();
}

/** `rtk read` prints files. `rtk proxy`, like `rtk` before a program that it has no filter for, runs the command as it is. */
function proxy(walker: Walker, args: Argument[], input: Input, scope: Scope): Stream {
  const inner = walker.deeper(scope, { shape: scope.shape ?? 'wrapper', wrapped: true, place: { ...scope.place } });
  const { rest } = parseOptions(args, [], true);
  if (rest[0]?.value === 'read') {
    const parsed = parseOptions(rest.slice(1), ['-l', '--level', '-m', '--max-lines', '--tail-lines']);
    const reader = { files: parsed.rest, range: parsed.options.length > 0 ? PART : WHOLE, shape: inner.shape };
    return readFiles(walker, 'rtk', reader, input, inner);
  }
  const words = /^(proxy|run)$/.test(rest[0]?.value ?? '') ? parseOptions(rest.slice(1), [], true).rest : rest;
  const [only] = words.length === 1 ? words : [];
  const stream = only ? walker.script(only.value, inner, input.piped) : runCommand(walker, words, input, inner);
  // Its own commands, such as `rtk test`, are not the programs of those names.
  return stream.reads.length > 0 ? stream : otherStream();
}

function xargs(walker: Walker, args: Argument[], scope: Scope): Stream {
  const parsed = parseOptions(args, XARGS_VALUED, true);
  if (parsed.rest.length === 0) return otherStream();
  const placeholder = optionValue(parsed, '-I') ?? (hasOption(parsed, '-i') ? '{}' : undefined);
  const words = placeholder ? fill(parsed.rest, placeholder) : [...parsed.rest, RUN_TIME_FILE];
  return runHidden(walker, words, 'xargs', scope);
}

function find(walker: Walker, args: Argument[], scope: Scope): Stream {
  const stream = emptyStream();
  let command: Argument[] | undefined;
  let executes = false;
  for (const argument of [...args, literal(';')]) {
    if (!command) command = /^(-exec|-execdir|-ok|-x|-X|--exec)$/.test(argument.value) ? [] : undefined;
    else if (argument.value !== ';' && argument.value !== '+') command.push(argument);
    else {
      const named = command.some(({ value }) => value.includes('{}'));
      append(stream, runHidden(walker, named ? fill(command, '{}') : [...command, RUN_TIME_FILE], 'find-exec', scope));
      command = undefined;
      executes = true;
    }
  }
  return executes ? stream : otherStream();
}

/** Marks the words that hold a placeholder as decided at run time. In a script's text it becomes a variable. */
function fill(words: Argument[], placeholder: string): Argument[] {
  return words.map((word) => {
    if (word.value === placeholder) return RUN_TIME_FILE;
    return word.value.includes(placeholder)
      ? { ...word, kind: 'variable', value: word.value.replaceAll(placeholder, '$$_') }
      : word;
  });
}

function runHidden(walker: Walker, words: Argument[], shape: ShellShape, scope: Scope): Stream {
  const inner = walker.deeper(scope, { shape: scope.shape ?? shape, runs: 'maybe', place: { ...scope.place } });
  return runCommand(walker, words, { piped: emptyStream(), file: undefined, text: undefined }, inner);
}

function nestedShell(walker: Walker, program: string, args: Argument[], input: Input, scope: Scope): Stream {
  const text = program === 'eval' ? args.map(({ value }) => value).join(' ') : scriptOf(args, input);
  if (text === undefined) return otherStream();
  const inner = walker.deeper(scope, { shape: scope.shape ?? 'nested-shell', place: { ...scope.place } });
  return walker.script(text, inner, input.piped);
}

/** A shell's script, when it is given inline or on standard input and not as a file. */
function scriptOf(args: Argument[], input: Input): string | undefined {
  const parsed = parseOptions(args, ['-o'], true);
  if (hasOption(parsed, '-c')) return parsed.rest[0]?.value;
  return parsed.rest.length === 0 ? input.text : undefined;
}
