import type { FileRead, Range } from './analysis.ts';
import { PART, type Reader, textTool, WHOLE } from './readers.ts';
import { type Argument, hasOption, literal, optionValue, parseOptions, RUN_TIME_FILE } from './words.ts';

type Alters = FileRead['alters'];

/** Programs that pass on all that they are given: what each does to it, and its options that take a value. */
const PASSES_ALL = new Map<string, [Alters, string[]]>([
  ['expand', ['lines', ['-t']]],
  ['unexpand', ['lines', ['-t']]],
  ['rev', ['lines', []]],
  ['iconv', ['lines', ['-f', '-t']]],
  ['sort', ['layout', ['-k', '-t', '-S', '-T']]],
  ['uniq', ['layout', ['-f', '-s', '-w']]],
  ['fold', ['layout', ['-w']]],
  ['fmt', ['layout', ['-w', '-p']]],
  ['pr', ['layout', ['-w', '-l', '-h']]],
  ['column', ['layout', ['-s', '-c', '-N']]],
  ['paste', ['layout', ['-d']]],
  ['xxd', ['layout', ['-l', '-s', '-c', '-g']]],
  ['od', ['layout', ['-A', '-t', '-N', '-j']]],
  ['hexdump', ['layout', ['-n', '-s', '-e']]],
  ['base64', ['layout', ['-w']]],
]);
const UNPACKERS = ['zcat', 'gzcat', 'zless', 'zmore', 'bzcat', 'xzcat', 'zstdcat'];
const PACKERS = ['gzip', 'gunzip', 'bzip2', 'bunzip2', 'xz', 'unxz', 'zstd', 'unzstd'];
const QUERIES = ['jq', 'gojq', 'yq'];

/** Every filter that its name alone may give away. */
export const FILTERS: string[] = [
  ...PASSES_ALL.keys(),
  ...UNPACKERS,
  ...PACKERS,
  ...QUERIES,
  'cut',
  'dd',
  'xmllint',
  'unzip',
  'tar',
];

// The whole document or one branch of it. A field of every item, as in `.[].name`, is a search.
const BRANCH = /^(?:\.[\w-]*|\."[^"]*"|\[[\d:]+\])+(?:\[\])?$/;

/**
 * Recognises a program that prints its files, or its input, in another form: cut short, wrapped, sorted, unpacked.
 * One that picks, counts or writes elsewhere is none.
 */
export function asFilter(program: string, args: Argument[]): Reader | undefined {
  const known = PASSES_ALL.get(program);
  if (known) {
    const parsed = parseOptions(args, known[1]);
    const counts = /^(sort|uniq)$/.test(program) && hasOption(parsed, '-c', '--count', '-d');
    return counts || hasOption(parsed, '-o', '--output') ? undefined : filter(parsed.rest, known[0]);
  }
  if (program === 'cut') return cut(args);
  if (program === 'tr')
    return filter([], args.some(({ value }) => /\\n|\\012|\n|\[:|^-\w*c/.test(value)) ? 'layout' : 'lines');
  if (program === 'grep' || program === 'egrep' || program === 'rg') return allBut(args);
  if (program === 'dd') return dd(args);
  if (QUERIES.includes(program)) return query(program, args);
  if (UNPACKERS.includes(program)) return filter(parseOptions(args, []).rest, 'layout');
  if (PACKERS.includes(program)) {
    const parsed = parseOptions(args, []);
    const unpacks = program.includes('un') || hasOption(parsed, '-d', '--decompress');
    const prints = parsed.rest.length === 0 || hasOption(parsed, '-c', '--stdout');
    return unpacks && prints ? filter(parsed.rest, 'layout') : undefined;
  }
  if (program === 'xmllint' && args[0]?.value === '--format' && args.length === 2)
    return filter(args.slice(1), 'layout');
  if (program === 'dos2unix' || program === 'colrm')
    return args.every(({ value }) => /^\d+$/.test(value)) ? filter([], 'lines') : undefined;
  if (program === 'unzip' || program === 'tar') return fromArchive(program, args);
  if (program === 'diff' && args.at(-2)?.value === '/dev/null') return filter(args.slice(-1), 'layout');
  if (program === 'cp' && args.at(-1)?.value === '/dev/stdout') return filter(args.slice(-2, -1), 'lines');
  return program.startsWith('python') ? jsonTool(args) : undefined;
}

function jsonTool(args: Argument[]): Reader | undefined {
  const parsed = parseOptions(args, ['-m', '--indent']);
  // A second operand is where it writes.
  return optionValue(parsed, '-m') === 'json.tool' && parsed.rest.length < 2
    ? filter(parsed.rest, 'layout')
    : undefined;
}

function fromArchive(program: string, [first]: Argument[]): Reader | undefined {
  const prints = (program === 'tar' ? /^-?(?=\w*x)\w*O/ : /^-\w*[pc]/).test(first?.value ?? '');
  return prints ? filter([RUN_TIME_FILE], 'layout') : undefined;
}

function filter(files: Argument[], alters: Alters, range: Range = WHOLE): Reader {
  return { ...textTool(files, range), alters };
}

/** Some fields of each line are a search, unless they run to its end. */
function cut(args: Argument[]): Reader | undefined {
  const parsed = parseOptions(args, ['-c', '-b', '-f', '-d', '--characters', '--bytes', '--fields', '--delimiter']);
  const fields = optionValue(parsed, '-f', '--fields');
  return fields === undefined || fields.endsWith('-') ? filter(parsed.rest, 'lines') : undefined;
}

/** `grep -v` prints all but the lines that it names. */
function allBut(args: Argument[]): Reader | undefined {
  // Nearly all are searches, which need no look at their options.
  if (!args.some(({ value }) => /^(-[A-Za-z]*v|--invert-match)/.test(value))) return undefined;
  const parsed = parseOptions(args, ['-e', '-f', '-A', '-B', '-C', '-m', '-g', '-t', '--include', '--exclude']);
  if (!hasOption(parsed, '-v', '--invert-match') || hasOption(parsed, '-c', '--count', '-l', '-L', '-q', '-o'))
    return undefined;
  const files = parsed.rest.slice(hasOption(parsed, '-e', '-f') ? 0 : 1);
  return filter(hasOption(parsed, '-r', '-R') ? [RUN_TIME_FILE] : files, 'lines', PART);
}

function dd(args: Argument[]): Reader | undefined {
  const operand = (name: string): Argument | undefined => args.find(({ value }) => value.startsWith(`${name}=`));
  const file = operand('if');
  return file && !operand('of') ? filter([{ ...file, value: file.value.slice(3) }], 'layout', PART) : undefined;
}

function query(program: string, args: Argument[]): Reader | undefined {
  const parsed = parseOptions(args, ['--indent', '-o', '-p', '-I']);
  if (hasOption(parsed, '-n', '-i', '-f', '--inplace')) return undefined;
  const rest = parsed.rest.slice(/^(e|eval)$/.test(parsed.rest[0]?.value ?? '') ? 1 : 0);
  // With no expression, each prints the whole.
  if (rest.length === 0 || (program === 'yq' && /^[^ |]+\.(ya?ml|json|xml|toml)$/.test(rest[0]?.value ?? '')))
    rest.unshift(literal('.'));
  const expression = rest.shift()?.value.trim() ?? '';
  return BRANCH.test(expression) ? filter(rest, 'layout', expression === '.' ? WHOLE : PART) : undefined;
}
