import { expect, test } from 'vitest';
import { programOf } from '../../src/shell/main-program.ts';
import { resolveCall } from '../../src/shell/resolve-call.ts';

test.each([
  ['git status', 'git'],
  ['cd "/my app" && echo "a; run this" && CI=1 ./bin/go test', 'go'],
  ['# check\nsleep 5; gh run list', 'gh'],
  ['git commit -m "$(cat message.txt)"', 'git'],
  ['timeout 5 sudo make all', 'make'],
  ['for f in *.ts; do wc -l $f; done', 'wc'],
  ['ROOT=$(git rev-parse --show-toplevel); ls "$ROOT"', 'git'],
  ['env CI=1 NAME="a b" go test', 'go'],
  ['if [ -d x ]; then\n  ls x\nfi', 'ls'],
  ['echo "a" | jq . # then; make', 'jq'],
  ['"$BIN" run; make', '$BIN'],
  ['greet () { echo hi; }', 'echo'],
  ['cd src && echo done', 'echo'],
  [`echo ${'"a" '.repeat(20_000)}`, 'echo'],
])('command %# is put down to its main program', (command, program) => {
  const input = { command };
  expect(programOf({ tool: 'Bash', input, ...resolveCall('Bash', input, '/p', '/h') })).toBe(program);
});
