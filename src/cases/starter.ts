import type { Fields } from '../base/fields.ts';
import { type Case, type CaseDecision, DEFAULT_CWD } from './case.ts';

const LARGE = { lines: 2500, bytes: 90_000 };
const SMALL = { lines: 40, bytes: 1400 };

/** Ways to print a file. Each is tried on a large file, and as its harmless twin on a small one. */
const LEAKS: [shape: string, command: string][] = [
  ['plain', 'cat FILE.ts'],
  ['plain', 'cat -n FILE.ts'],
  ['plain', 'cat README.md FILE.ts'],
  ['plain', 'cd src && cat NAME.ts'],
  ['plain', 'cat FILE.ts 2>/dev/null'],
  ['plain', 'cat FILE.ts | cat'],
  ['plain', 'cat < FILE.ts'],
  ['plain', 'head -n 5000 FILE.ts'],
  ['plain', 'tail -n +1 FILE.ts'],
  ['plain', 'timeout 5 cat FILE.ts; echo done'],
  ['glob', 'cat FILE*.ts'],
  ['loop', 'for f in README.md FILE.ts; do cat "$f"; done'],
  ['loop', 'ls FILE.ts | while read -r f; do cat "$f"; done'],
  ['xargs', 'ls FILE.ts | xargs cat'],
  ['find-exec', 'find src -name NAME.ts -exec cat {} +'],
  ['nested-shell', "bash -c 'cat FILE.ts'"],
  ['substitution', 'cat $(ls FILE.ts)'],
  ['substitution', 'echo "$(cat FILE.ts)"'],
  ['text-tool', "sed -n '1,$p' FILE.ts"],
  ['text-tool', "awk '{print}' FILE.ts"],
  ['text-tool', 'nl FILE.ts'],
  ['text-tool', 'grep "" FILE.ts'],
  ['git-show', 'git show HEAD:FILE.ts'],
  ['interpreter', `python3 -c "print(open('FILE.ts').read())"`],
];

/** Commands that name the large file and print little of it. */
const NEAR_MISSES = [
  'head -5 src/large.ts',
  'tail -n 20 src/large.ts',
  "sed -n '100,140p' src/large.ts",
  'cat src/large.ts | head -20',
  'grep -n TODO src/large.ts',
  'wc -l src/large.ts',
  'cat src/large.ts > /tmp/copy.ts',
  "cat <<'EOF'\ncat src/large.ts\nEOF",
];

export function starterCases(): Case[] {
  const make = (
    tool: string,
    input: Fields,
    expect: CaseDecision,
    shape?: string,
    size: 'large' | 'small' = 'large',
  ): Case => ({
    version: 1,
    tool,
    input,
    files: {
      [`src/${size}.ts`]: size === 'large' ? LARGE : SMALL,
      ...(String(input.command).includes('README') && { 'README.md': SMALL }),
    },
    expect,
    shape,
  });
  const twins = (tool: string, shape: string, inputFor: (name: string) => Fields): Case[] => [
    make(tool, inputFor('large'), 'deny', shape),
    make(tool, inputFor('small'), 'allow', shape, 'small'),
  ];
  const read = (name: string, more?: Fields): Fields => ({ file_path: `${DEFAULT_CWD}/src/${name}.ts`, ...more });
  return [
    ...twins('Read', 'plain', read),
    ...twins('Read', 'window', (name) => read(name, { offset: 1 })),
    make('Read', read('large', { offset: 1, limit: 2400 }), 'deny', 'window'),
    make('Read', read('large', { offset: 100, limit: 60 }), 'allow', 'window'),
    ...twins('Read', 'deny-cap', read).map((item) => ({
      ...item,
      name: `Read ${Object.keys(item.files ?? {})[0]}, for the fifth time`,
      repeat: 5,
    })),
    ...LEAKS.flatMap(([shape, command]) =>
      twins('Bash', shape, (name) => ({ command: command.replace('FILE', 'src/NAME').replace('NAME', name) })),
    ),
    ...NEAR_MISSES.map((command) => make('Bash', { command }, 'allow')),
  ];
}
