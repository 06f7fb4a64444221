import { expect, test } from 'vitest';
import { compact, count, dayRange, percent, usd } from '../../src/render/format.ts';

test('numbers', () => {
  expect([1234.5, 0.0612, 0.0006, -0.00001, -0.2].map((value) => usd(value))).toEqual([
    '$1,234.50',
    '$0.061',
    '$0.0006',
    '$0.00',
    '−$0.20',
  ]);
  expect([count(1_234_567.6), count(-0.2), percent(-0.0812, 1), percent(-0.001), percent(12.5)]).toEqual([
    '1,234,568',
    '0',
    '−8.1%',
    '0%',
    '1,250%',
  ]);
  expect([950, 1000, 12_340, 32_000, 455_400, 999_700, 4_520_000].map(compact)).toEqual([
    '950',
    '1.0k',
    '12.3k',
    '32.0k',
    '455k',
    '1.0M',
    '4.5M',
  ]);
});

test.each([
  ['2026-11-03', '2026-12-30', '3 Nov – 30 Dec 2026'],
  ['2026-12-31', '2027-01-01', '31 Dec 2026 – 1 Jan 2027'],
  ['2026-11-03', '2026-11-09', '3 – 9 Nov 2026'],
  ['2026-11-03', '2026-11-03', '3 Nov 2026'],
  ['1-01-01', '12345-01-01', '1 Jan 1 – 1 Jan 12345'],
])('the days from %s to %s', (first, last, text) => expect(dayRange(first, last)).toBe(text));
