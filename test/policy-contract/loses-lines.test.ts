import fc from 'fast-check';
import { expect, test } from 'vitest';
import { lostLines } from '../../src/policy-contract/loses-lines.ts';

const seq = (count) => Array.from({ length: count }, (_, index) => index + 1).join('\n');

test.each([
  ['17\n4\n-9\n4', '17', ['4', '-9']],
  ['2026-01-01\n2026-01-02', '2026-01-01', ['2026-01-02']],
  ['007\n008\n009', '[3 sequential integers 7..9]', ['007', '008', '009']],
  ['1\n2\n5', '[5 sequential integers 1..5]', ['1', '2', '5']],
  ['1\n2\n3\n9', '1..3', ['9']],
  ['1,ann\r2,bob', '2,bob', ['1,ann']],
  ['a\nb', '[hookreplay] Shortened from 3 bytes.\nb', ['a']],
  ['3 a\na', '3 a', ['a']],
  ['\x1b[1ma\x1b[0m\r\na\n\n---', 'a [×2]', []],
  ['a\na\n7', '      2 a\n      1 7', []],
  ['10%\r100%', '100%', []],
])('from %j, %j loses %j', (original, cleaned, lost) => {
  expect(lostLines(original, cleaned)).toEqual(lost);
});

test('a faithful fold loses nothing', () => {
  expect(lostLines(seq(20_000), '[20000 sequential integers 1..20000]')).toEqual([]);
});

test('of distinct numbers, exactly those left out are lost', () => {
  fc.assert(
    fc.property(fc.uniqueArray(fc.integer()), fc.nat(10), (numbers, kept) => {
      expect(lostLines(numbers.join('\n'), numbers.slice(0, kept).join('\n'))).toEqual(numbers.slice(kept).map(String));
    }),
  );
});
