import type { FileRead, Range, ShellShape } from './analysis.ts';
import {
  type Argument,
  hasOption,
  literal,
  optionValue,
  type ParsedOptions,
  parseOptions,
  RUN_TIME_FILE,
} from './words.ts';

/** How a program prints its files, or its standard input when it is given none. */
export interface Reader {
  files: Argument[];
  range: Range;
  shape: ShellShape | undefined;
  /** It never reads standard input. */
  filesOnly?: boolean;
  /** It adds to each line, as `cat -n` does. */
  decorates?: boolean;
  alters?: FileRead['alters'];
}

const EVERY_LINE = String.raw`(?:|\^|\$|\.\*?)`;
const MATCHES_ALL = new RegExp(`^${EVERY_LINE}$`);
// Such a pattern, alone or joined to its -e.
const MAY_MATCH_ALL = new RegExp(`^(?:-.*e)?${EVERY_LINE}$`, 's');

export const WHOLE: Range = { kind: 'whole' };
export const PART: Range = { kind: 'part' };

/** Recognises a command that prints file contents. Searches and counts are not readers. */
export function asReader(program: string, args: Argument[]): Reader | undefined {
  switch (program) {
    case 'cat':
      return { ...plain(parseOptions(args, []).rest, WHOLE), decorates: args.some(({ value }) => /^-\w/.test(value)) };
    case 'less':
    case 'more':
      return plain(
        parseOptions(args, []).rest.filter(({ value }) => !value.startsWith('+')),
        WHOLE,
      );
    case 'bat':
    case 'batcat':
      return bat(
        parseOptions(args, [
          '-l',
          '--language',
          '-r',
          '--line-range',
          '--style',
          '--theme',
          '--paging',
          '--color',
          '-H',
        ]),
      );
    case 'head':
    case 'tail':
      return headOrTail(program, parseOptions(args, ['-n', '--lines', '-c', '--bytes', '-s', '--pid']));
    case 'nl':
    case 'tac':
      return textTool(parseOptions(args, ['-b', '-w', '-s', '-v', '-n', '-i']).rest, WHOLE);
    case 'sed':
      return sed(parseOptions(args, ['-e', '--expression', '-f']));
    case 'awk':
    case 'gawk':
      return awk(parseOptions(args, ['-F', '-v', '-f']));
    case 'grep':
    case 'egrep':
    case 'rg':
      // Nearly all are searches, which need no look at their options.
      if (!args.some(({ value }) => MAY_MATCH_ALL.test(value))) return undefined;
      return grep(
        parseOptions(args, ['-e', '-A', '-B', '-C', '-m', '-g', '-t', '--glob', '--include', '--exclude', '--type']),
      );
    case 'git':
      return gitShow(parseOptions(args, ['-C', '-c'], true).rest);
    default:
      return undefined;
  }
}

function plain(files: Argument[], range: Range): Reader {
  return { files: files.filter(({ value }) => value !== '-'), range, shape: undefined };
}

export function textTool(files: Argument[], range: Range): Reader {
  return { ...plain(files, range), shape: 'text-tool' };
}

function span(from: number, to: number): Range {
  return from <= 1 && to === Infinity ? WHOLE : { kind: 'span', from: Math.max(1, from), to };
}

function bat(parsed: ParsedOptions): Reader {
  const lines = optionValue(parsed, '-r', '--line-range');
  const bounds = /^(\d*):(\d*)$/.exec(lines ?? ':');
  return plain(parsed.rest, bounds ? span(Number(bounds[1]), Number(bounds[2] || Infinity)) : PART);
}

function headOrTail(program: 'head' | 'tail', parsed: ParsedOptions): Reader {
  const from =
    program === 'tail' && /^\+\d+$/.test(parsed.rest[0]?.value ?? '') ? parsed.rest.shift()?.value : undefined;
  const bound = /^([+-]?)(\d+)$/.exec(optionValue(parsed, '-n', '--lines') ?? from ?? '10');
  if (!bound || hasOption(parsed, '-c', '--bytes', '-f', '-F', '--follow')) return plain(parsed.rest, PART);
  const count = Number(bound[2]);
  if (program === 'tail' && bound[1] === '+') return plain(parsed.rest, span(count, Infinity));
  if (program === 'head' && bound[1] === '-')
    return plain(parsed.rest, count === 0 ? WHOLE : { kind: 'all-but-last', count });
  return plain(parsed.rest, { kind: program, count });
}

function sed(parsed: ParsedOptions): Reader | undefined {
  if (hasOption(parsed, '-i', '--in-place', '-f')) return undefined;
  const given = parsed.options.filter(([name]) => name === '-e' || name === '--expression').map(([, value]) => value);
  const script = (given.length > 0 ? given.join(';') : (parsed.rest.shift()?.value ?? '')).trim();
  if (!hasOption(parsed, '-n', '--quiet', '--silent')) {
    const quit = /^(\d+)q$/.exec(script);
    if (quit) return textTool(parsed.rest, { kind: 'head', count: Number(quit[1]) });
    return textTool(parsed.rest, script === '' || /^s(.)[^;\n]*\1g?$/.test(script) ? WHOLE : PART);
  }
  if (script === 'p') return textTool(parsed.rest, WHOLE);
  const lines = /^(\d+)(?:, ?(\d+|\$|\+\d+))? ?p(; ?\d+q)?;?$/.exec(script);
  if (lines) {
    const from = Number(lines[1]);
    const to = lines[2] === '$' ? Infinity : Number(lines[2] ?? from) + (lines[2]?.startsWith('+') ? from : 0);
    return textTool(parsed.rest, span(from, to));
  }
  // Ranges print stretches of the file. A lone pattern is a search.
  return /^(\d|\$|\/.*\/, ?[/$+\d])/.test(script) ? textTool(parsed.rest, PART) : undefined;
}

function awk(parsed: ParsedOptions): Reader | undefined {
  if (hasOption(parsed, '-f')) return undefined;
  const program = (parsed.rest.shift()?.value ?? '').replace(/\s+/g, '');
  const brace = program.indexOf('{');
  const condition = brace < 0 ? program : program.slice(0, brace);
  const printsLine =
    brace < 0 || /^\{print;?\}$/.test(program.slice(brace)) || /print.*\$0/.test(program.slice(brace, brace + 200));
  if (!printsLine) return undefined;
  if (condition === '' || condition === '1') return textTool(parsed.rest, /\bif\(/.test(program) ? PART : WHOLE);
  const lines = /^(?:F?NR(>=?|==)(\d+))?(?:&&|,)?(?:F?NR(<=?|==)(\d+))?$/.exec(condition);
  if (lines && !(lines[1] === '==' && !lines[3])) {
    const from = Number(lines[2] ?? 1) + Number(lines[1] === '>');
    return textTool(parsed.rest, span(from, Number(lines[4] ?? Infinity) - Number(lines[3] === '<')));
  }
  // As `grep -v` does, `NF` and a negated pattern print all but some lines.
  return /NR|\/,\/|^NF$|^!\//.test(condition) ? textTool(parsed.rest, PART) : undefined;
}

function grep(parsed: ParsedOptions): Reader | undefined {
  if (hasOption(parsed, '-c', '--count', '-l', '-L', '-q', '-v', '-o', '--files', '--files-with-matches'))
    return undefined;
  const pattern = optionValue(parsed, '-e') ?? parsed.rest.shift()?.value;
  if (pattern === undefined || !MATCHES_ALL.test(pattern)) return undefined;
  const recursive = hasOption(parsed, '-r', '-R', '--recursive');
  return textTool(recursive ? [RUN_TIME_FILE] : parsed.rest, pattern === '.' || hasOption(parsed, '-m') ? PART : WHOLE);
}

function gitShow([action, ...args]: Argument[]): Reader | undefined {
  if (action?.value === 'blame') return { files: [RUN_TIME_FILE], range: PART, shape: 'git-show', filesOnly: true };
  if (action?.value !== 'show' && action?.value !== 'cat-file') return undefined;
  const blobs = args.filter(
    ({ value }) => !value.startsWith('-') && /^[^\s]*:[^\s]+$/.test(value) && !value.includes('%'),
  );
  // The blob is a past version, which says nothing about the file on disk.
  return blobs.length > 0 ? { files: [RUN_TIME_FILE], range: WHOLE, shape: 'git-show', filesOnly: true } : undefined;
}

const INTERPRETER = /^(python[\d.]*|node|ruby|perl|php|bun)$/;
const READS_FILE = String.raw`(?:open|Path|readFileSync|File\.read|IO\.read|file_get_contents)\(\s*(?:(['"])([^'"\n]{1,300})\1)?`;
const PRINTS_FILE = new RegExp(
  String.raw`(?:print|console\.log|stdout\.write|puts|echo)[( ]\s*(?:json\.dumps\(json\.load\()?(?:(?:require\(['"][\w:]+['"]\)|fs|pathlib)\.)?${READS_FILE}`,
);
const PRINTS_HANDLE = /(?:print|stdout\.write)\(\s*(?:\w+\.read\(\)|line\b|content\)|text\))/;

/** Recognises an inline program that prints a file as it is. */
export function asInterpreter(program: string, args: Argument[], stdin: string | undefined): Reader | undefined {
  if (!INTERPRETER.test(program)) return undefined;
  const parsed = parseOptions(args, ['-c', '-e', '-r', '--eval']);
  const code = optionValue(parsed, '-c', '-e', '-r', '--eval') ?? stdin ?? '';
  if (/^(perl|ruby)$/.test(program) && hasOption(parsed, '-p', '-n') && !hasOption(parsed, '-i')) {
    return /^\s*(print;?|1)?\s*$/.test(code)
      ? { files: parsed.rest, range: WHOLE, shape: 'interpreter' }
      : printsMost(parsed, code);
  }
  const found = PRINTS_FILE.exec(code) ?? (PRINTS_HANDLE.test(code) ? new RegExp(READS_FILE).exec(code) : null);
  if (!found) return undefined;
  return { files: [found[2] ? literal(found[2]) : RUN_TIME_FILE], range: PART, shape: 'interpreter', filesOnly: true };
}

/** A one-liner that edits each line that it prints, or leaves some out. */
function printsMost(parsed: ParsedOptions, code: string): Reader | undefined {
  const fits = hasOption(parsed, '-p') ? /^\s*s\W/.test(code) : /^\s*print (unless|if \d+ ?\.\.)/.test(code);
  return fits ? { files: parsed.rest, range: PART, shape: 'interpreter' } : undefined;
}
