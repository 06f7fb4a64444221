import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { analyseCommand } from '../../src/shell/analyse-command.ts';
import { linesInRange } from '../../src/shell/analysis.ts';
import { analyseWhenNeeded } from '../../src/shell/defer-analysis.ts';
import { quoteWord } from '../../src/shell/quote.ts';
import { scratch } from '../support/scratch.ts';
import { source } from '../support/session.ts';

test.each([
  'cat f',
  'head f',
  'head -n 7 f',
  'head -n7 f',
  'head -n -7 f',
  'tail -12 f',
  'tail -n +40 f',
  'sed -n 5,9p f',
  "sed -n '45,$p' f",
  'sed -n 5,+3p f',
  'sed 8q f',
  "awk 'NR>=10 && NR<20' f",
  "awk 'NR==3,NR==6' f",
  'grep "" f',
  'grep -n ^ f',
  'grep -ne^ f',
  "grep -e '$' f",
  "grep -A 2 '.*' f",
  'nl f | sed -n 3,4p',
  'cat f | tail -n +11 | head -5',
  'cat f | head -30 | tail -5',
  'cat f > /dev/null',
  'cat f 2>&1 >/dev/null',
  '{ cat f; } > g',
  'x=$(cat f)',
  'x=$(cat f); echo "$x"',
  'echo "$(<f)"',
  'x=$(<f); x=a; echo -n "$x"',
  'cut -c1-5 f',
  'cut -d= -f2- f',
  'cat f | tr a-z A-Z | head -7',
  'tr a-z A-Z < f',
  'head -9 f | expand -t 4',
  'sort -k 2 f',
  'sort -o g f',
  'rev f | rev',
  'gzip -k f; gzip -dc f.gz',
  'gzip f; zcat f.gz | tail -4',
  'gzip f; gunzip f.gz',
  '{ cat; } < f',
  'while read -r l; do echo "$l"; done < f',
  'cat f | while IFS= read -r l || [ -n "$l" ]; do printf "%s\\n" "$l"; done',
  'while read; do echo "$REPLY"; done < f | head -3',
  'while read l; do echo "$l" >> g; done < f',
  'while read l; do [ -e "$l" ] && echo "$l"; done < f; true',
])('`%s` prints as many lines as bash does', (command) => {
  const printed =
    execFileSync('bash', ['-c', command], { cwd: scratch({ f: source(50) }), encoding: 'utf8' }).split('\n').length - 1;
  const shown = analyseCommand(command, '/p').reads.filter((read) => read.shown);
  expect(shown.reduce((lines, { range, cap }) => lines + Math.min(cap, linesInRange(range, 50)), 0)).toBe(printed);
});

test.each([
  ['make > out 2> err', ['/p/out', '/p/err']],
  ['cd /tmp && tee -a log < in', ['/tmp/log']],
  ['mv a ../b; cp c d', ['/p/a', '/b', '/p/d']],
  ['make 2>&1 >/dev/null', []],
])('`%s` writes %j', (command, paths) => {
  expect(analyseCommand(command, '/p').writes.map(({ path }) => path)).toEqual(paths);
});

test.each([
  ['for f in a b; do cat -n "lib/$f.rb"; done', ['/p/lib/a.rb', '/p/lib/b.rb']],
  ['for d in */; do cat $d/x; done', ['/p/*/x']],
  ['D=/srv; F=$D/a; cat "$F" $HOME/b', ['/srv/a', '/home/user/b']],
  ['F=a; F=$(ls); cat $F', [undefined]],
  ['F=a; read F; cat $F', [undefined]],
  ['F=a cat $F', [undefined]],
  ['(F=a); cat $F', [undefined]],
])('`%s` reads %j', (command, paths) => {
  expect(analyseCommand(command, '/p').reads.flatMap(({ operands }) => operands.map(({ path }) => path))).toEqual(
    paths,
  );
});

test.each(['xargs -I{} grep {} f', 'xargs -I % grep -e % f', 'xargs -I{} grep -r {} .', 'find . -exec awk {} f \\;'])(
  '`%s` is a search, because its pattern comes at run time',
  (command) => {
    expect(analyseCommand(command, '/p').reads).toEqual([]);
  },
);

const PIECES = [
  ...'cat head tail sed awk grep rg nl tac wc tee rm mv cp git show checkout stash xargs find -exec sh bash -c eval cd pushd sudo timeout echo python3 perl node cut jq zcat sort rtk proxy read gofmt -w -v -m json.tool prettier --write for in do done if then fi while'.split(
    ' ',
  ),
  ...[
    'c"a"t',
    'c\\at',
    '/bin/cat',
    '-n',
    '-5',
    '-l',
    '-e',
    '-i',
    '-p',
    '+3',
    'a',
    '/x',
    '*.ts',
    '.',
    '^',
    '.*',
    '""',
    "''",
    '"."',
    "'^'",
    '{}',
    'HEAD:a',
    'p',
    '"print(open(a).read())"',
    '/dev/null',
  ],
  ...[
    '|',
    '|',
    ';',
    '&&',
    '||',
    '\n',
    '>',
    '2>&1',
    '<',
    '<<E',
    'E',
    '(',
    ')',
    '$(',
    '`',
    '"',
    "'",
    '{',
    '}',
    '$x',
    'x=a',
    'x=$x$x',
    '\\',
    '#',
  ],
];
const command = fc
  .array(fc.tuple(fc.constantFrom(...PIECES), fc.constantFrom(' ', ' ', ' ', '')), { maxLength: 14 })
  .map((words) => words.flat().join(''));

// Random words seldom fall into the few shapes that are skipped although they name a reader.
const nearlySkipped = fc
  .tuple(
    fc.constantFrom('', 'ls | ', 'ls |', 'cat a | ', "sh -c 'ls | ", 'eval "', 'xargs -I x ', 'x=1 '),
    fc.constantFrom(
      'sed',
      'sed -n',
      'awk',
      'grep',
      'grep -rn',
      'egrep',
      'rg',
      'g"r"ep',
      '/bin/grep',
      'head',
      'wc -l',
      'cut',
      'jq',
      'python -m json.tool',
      'git show',
      'rtk read',
      '| sort',
    ),
    fc.array(
      fc.constantFrom(
        ...`'p'|'1'|'p f'|'p<f'|''|"x"|x|f|.|^|-e|-e ''|-ie.|-A|-A2|--include=*.a|^x|2|-i|-v|-c 5|a:b|-5|<f|2>&1|;|'|"|$(grep . f)`.split(
          '|',
        ),
      ),
      { maxLength: 4 },
    ),
    fc.constantFrom('', ';', ";'", '"', ' | head', '\n'),
  )
  .map(([start, program, args, end]) => start + [program, ...args].join(' ') + end);

test('fuzzed commands never crash, and putting the parse off changes nothing', () => {
  const view = ({ reads, writes, writesAnything, cwdAfter, program }) => ({
    reads,
    writes,
    writesAnything,
    cwdAfter,
    program,
  });
  fc.assert(
    fc.property(
      fc.oneof(
        { arbitrary: command, weight: 9 },
        { arbitrary: nearlySkipped, weight: 9 },
        { arbitrary: fc.string({ unit: 'binary' }), weight: 1 },
      ),
      (text) => {
        expect(view(analyseWhenNeeded(text, '/p', '/h'))).toEqual(view(analyseCommand(text, '/p', '/h')));
      },
    ),
    { numRuns: fc.readConfigureGlobal().numRuns * 100 },
  );
});

test('a quoted word reaches a program as it is', () => {
  const words = ["it's", '$(touch x)', '`id`', 'a b\n', '*', '~', ''];
  expect(
    execFileSync('sh', ['-c', `printf '%s\\0' ${words.map(quoteWord).join(' ')}`], { encoding: 'utf8', cwd: scratch() })
      .split('\0')
      .slice(0, -1),
  ).toEqual(words);
});
