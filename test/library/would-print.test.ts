import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { diskFiles } from '../../src/plugin/disk-files.ts';
import { wouldPrint } from '../../src/policy-contract/would-print.ts';
import { fileFacts, UNKNOWN_FILE } from '../../src/session/files.ts';
import { resolveCall } from '../../src/shell/resolve-call.ts';
import { scratch } from '../support/scratch.ts';

const callOf = (tool, input, cwd = '/p') => ({ tool, input, cwd, ...resolveCall(tool, input, cwd, '/h') });
const rows = (count) => '123456789\n'.repeat(count);

test.each([
  'cat a.ts',
  'cat *.ts',
  'cat *.ts | head -n 520',
  'head -n 30 a.ts; tail -n 5 b.ts',
  "sed -n '100,140p' a.ts",
  'for f in a.ts b.ts; do cat "$f"; done',
  'ls *.ts | xargs cat',
  'cat b.ts; ls a.ts | xargs cat',
  'cat a.ts > copy.txt',
  'cat absent.ts; true',
])('%s prints what bash prints', (command) => {
  const cwd = scratch({ 'a.ts': rows(500), 'b.ts': rows(40) });
  const real = execFileSync('bash', ['-c', command], { cwd, encoding: 'utf8', stdio: 'pipe' });
  const [lines, bytes] = [real.split('\n').length - 1, real.length];
  expect(wouldPrint(callOf('Bash', { command }, cwd), diskFiles)).toMatchObject({
    minLines: lines,
    maxLines: lines,
    minBytes: expect.closeTo(bytes, -1),
    maxBytes: expect.closeTo(bytes, -1),
  });
});

test('a Read prints its window, and other tools print no file', () => {
  const cwd = scratch({ 'a.ts': rows(2500), 'b.png': Buffer.alloc(9000) });
  const lines = (input, tool = 'Read') =>
    wouldPrint(callOf(tool, { file_path: 'a.ts', ...input }, cwd), diskFiles).minLines;
  expect([lines({}), lines({ offset: 2401 }), lines({ offset: 5, limit: 60 })]).toEqual([2500, 100, 60]);
  expect([lines({}, 'Edit'), lines({ file_path: 'b.png' })]).toEqual([0, 0]);
});

test('what is not known is a range', () => {
  const files = { stat: (path) => (path === '/p/a' ? fileFacts({ seen: true, minLines: 400 }) : UNKNOWN_FILE) };
  const range = (command) => wouldPrint(callOf('Bash', { command }), files);
  expect(range('cat a')).toMatchObject({ minLines: 400, maxLines: Infinity });
  expect(range('head -n 20 b')).toMatchObject({ minLines: 0, maxLines: 20 });
  expect(range('cat a a | head -n 20')).toMatchObject({ minLines: 20, maxLines: 40 });
  expect(range('find . | xargs cat')).toMatchObject({ minLines: 0, maxLines: Infinity });
});

test('the bounds are numbers, and in order', () => {
  const bound = fc.oneof(fc.nat(3000), fc.constant(Infinity));
  const commands = ['cat a', 'head -n 0 a', 'tail -n 9 a b', 'cat a b | head -5', 'head -c 9 a', 'cat $X | tail -3'];
  fc.assert(
    fc.property(fc.nat(3000), bound, bound, fc.constantFrom(...commands), (minLines, more, bytes, command) => {
      const facts = fileFacts({ minLines, maxLines: minLines + more, maxBytes: minLines + more + bytes });
      const printed = wouldPrint(callOf('Bash', { command }), { stat: () => facts });
      expect([printed.minLines <= printed.maxLines, printed.minBytes <= printed.maxBytes]).toEqual([true, true]);
    }),
    { seed: 1 },
  );
});
