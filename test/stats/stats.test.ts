import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mannWhitney } from '../../src/stats/mann-whitney.ts';
import { runsNeeded, smallestDetectable } from '../../src/stats/power.ts';

const uOf = (a, b) => a.reduce((u, x) => u + b.reduce((wins, y) => wins + (x > y ? 1 : x === y ? 0.5 : 0), 0), 0);

/** U under every way of dealing the values to the two arms. */
function everyU({ a, b }) {
  const all = [...a, ...b];
  const deal = (mask, bit) => all.filter((_, at) => ((mask >> at) & 1) === bit);
  return Array.from({ length: 2 ** all.length }, (_, mask) => mask)
    .filter((mask) => deal(mask, 1).length === a.length)
    .map((mask) => uOf(deal(mask, 1), deal(mask, 0)));
}

test.each([
  ['one sample', 1, 6],
  ['campaigns', 3, 3],
])('the exact test equals brute force on %s with ties', (_, maxStrata, maxLength) => {
  const arm = fc.array(fc.integer({ min: 1, max: 5 }), { minLength: 1, maxLength });
  fc.assert(
    fc.property(fc.array(fc.record({ a: arm, b: arm }), { minLength: 1, maxLength: maxStrata }), (strata) => {
      const sums = strata.map(everyU).reduce((left, right) => left.flatMap((x) => right.map((y) => x + y)));
      const u = strata.reduce((sum, { a, b }) => sum + uOf(a, b), 0);
      const centre = strata.reduce((sum, { a, b }) => sum + (a.length * b.length) / 2, 0);
      const found = mannWhitney(strata);
      expect([found.u, found.exact]).toEqual([u, true]);
      expect(found.p).toBeCloseTo(
        sums.filter((other) => Math.abs(other - centre) >= Math.abs(u - centre)).length / sums.length,
        12,
      );
    }),
  );
});

test('large samples get the normal approximation, and say so', () => {
  const a = Array.from({ length: 400 }, (_, at) => at);
  const { u, p, exact } = mannWhitney([{ a, b: a.map((value) => value + 16.5) }]);
  // U = 383·384/2 = 73,536; z = (80,000 − 73,536 − 0.5) / √(400·400·801/12) = 1.9778
  expect([u, exact]).toEqual([73_536, false]);
  expect(p).toBeCloseTo(0.04795, 4);
});

test('the published power figures', () => {
  expect([runsNeeded(0.11, 0.1), runsNeeded(0.14, 0.1), smallestDetectable(0.11, 6).toFixed(2)]).toEqual([
    19,
    31,
    '0.18',
  ]);
});
