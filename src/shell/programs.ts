import { type Argument, hasOption, parseOptions } from './words.ts';

/** Programs that run another, with their options that take a value. */
export const WRAPPERS = new Map<string, string[]>([
  ['sudo', ['-u', '-g', '-C', '-h', '-p']],
  ['doas', ['-u']],
  ['env', ['-u', '-C', '--unset', '--chdir']],
  ['command', []],
  ['builtin', []],
  ['exec', ['-a']],
  ['timeout', ['-s', '-k', '--signal', '--kill-after']],
  ['gtimeout', ['-s', '-k']],
  ['nice', ['-n', '--adjustment']],
  ['ionice', ['-c', '-n']],
  ['time', ['-f', '-o']],
  ['nohup', []],
  ['stdbuf', ['-i', '-o', '-e']],
  ['setsid', []],
]);

export function programName({ value }: Argument): string {
  return value.slice(value.lastIndexOf('/') + 1);
}

/** The words of the command that a wrapper runs; undefined when this is no wrapper. */
export function unwrap(program: string, args: Argument[]): Argument[] | undefined {
  const valued = WRAPPERS.get(program);
  if (!valued) return undefined;
  const parsed = parseOptions(args, valued, true);
  if (program === 'command' && hasOption(parsed, '-v', '-V')) return undefined;
  const rest = program.endsWith('timeout') ? parsed.rest.slice(1) : parsed.rest;
  const start = rest.findIndex(({ value }) => !/^\w+=/.test(value));
  return start < 0 ? undefined : rest.slice(start);
}

/** Programs that print nothing, or next to nothing, when they work. */
export const SILENT: ReadonlySet<string> = new Set(
  'cd pushd popd export unset set shopt local declare read true false : test [ sleep exit return break continue mkdir touch rm cp mv ln chmod wait trap'.split(
    ' ',
  ),
);

/** A command is not about such a program. */
export function onlyPrepares(program: string): boolean {
  return SILENT.has(program) || program === 'echo' || program === 'source' || program === '.';
}

export const SHELLS: ReadonlySet<string> = new Set(['sh', 'bash', 'zsh', 'dash', 'ksh']);

const GIT_REWRITES =
  /^(checkout|switch|restore|reset|pull|merge|rebase|apply|am|cherry-pick|revert|clean|mv|rm|stash)$/;
export const FORMATTERS = 'prettier|biome|eslint|gofmt|goimports|ruff|rubocop|clang-format';
export const FORMATTER_WRITES = '--write|--fix|-w|-i|-a|format';
const IS_FORMATTER = new RegExp(`^(${FORMATTERS})$`);
const IS_WRITE = new RegExp(`^(${FORMATTER_WRITES})$`);

/** The files that a program changes, or 'anything'. */
export function writtenBy(program: string, args: Argument[]): Argument[] | 'anything' {
  switch (program) {
    case 'rm':
    case 'mv':
    case 'tee':
    case 'truncate':
      return parseOptions(args, ['-s']).rest;
    case 'cp':
    case 'ln':
      return parseOptions(args, []).rest.slice(-1);
    case 'sed':
    case 'perl': {
      const parsed = parseOptions(args, ['-e']);
      return hasOption(parsed, '-i', '--in-place') ? parsed.rest : [];
    }
    case 'git': {
      const [action, first] = parseOptions(args, ['-C', '-c'], true).rest.map(({ value }) => value);
      const harmless = ['-b', '-c', 'list', 'show'].includes(first ?? '');
      return GIT_REWRITES.test(action ?? '') && !harmless ? 'anything' : [];
    }
    case 'patch':
    case 'black':
    case 'rustfmt':
      return 'anything';
    default: {
      const formats = IS_FORMATTER.test(program) || IS_FORMATTER.test(args[0]?.value ?? '');
      return formats && args.some(({ value }) => IS_WRITE.test(value)) ? 'anything' : [];
    }
  }
}
