import { expect, test } from 'vitest';
import { costChange } from '../../src/stats/cost-ratio.ts';
import { judgeArm, runsToShow, smallestChange } from '../../src/stats/judge-arm.ts';

const runs = (costs, passes = costs.length) => costs.map((costUsd, at) => ({ costUsd, passed: at < passes }));
const DEAR = [10, 11, 12, 13, 14, 15];
const CHEAP = [1, 2, 3, 4, 5, 6];

test('the interval is that of a worked example', () => {
  // Means 10 and 5, and each arm's deviation is a tenth of its mean: 0.5 ×÷ exp(t(4) · √(0.01/3 + 0.01/3)), t(4) = 2.7764.
  const change = costChange([{ a: [9, 10, 11], b: [4.5, 5, 5.5] }]);
  expect(change).toEqual({ estimate: -0.5, low: expect.closeTo(-0.6014, 3), high: expect.closeTo(-0.3728, 3) });
});

test('a dear task that one arm ran more often is no change', () => {
  const strata = [
    { a: [1, 1, 1, 1], b: [1, 1] },
    { a: [9, 9], b: [9, 9, 9, 9] },
    { a: [50], b: [] },
  ];
  expect(costChange(strata)).toEqual({ estimate: 0, low: 0, high: 0 });
});

test('one run an arm has no interval, and runs that cost nothing have no change', () => {
  expect(costChange([{ a: [2], b: [1] }])).toEqual({ estimate: -0.5, low: null, high: null });
  expect(costChange([{ a: [0, 0], b: [1, 1] }])).toBeNull();
  expect(judgeArm([])).toMatchObject({ conclusion: 'not-enough-data', change: null, passFall: null });
});

test.each([
  ['saves', runs(DEAR), runs(CHEAP)],
  ['costs-more', runs(CHEAP), runs(DEAR)],
  ['worse-work', runs(DEAR), runs(CHEAP, 0)],
  ['worse-work', runs(CHEAP), runs(DEAR, 0)],
  ['not-enough-data', runs(DEAR), runs(DEAR)],
  ['not-enough-data', runs([10, 10]), runs([1, 1])],
])('%s, even among ten arms', (conclusion, control, arm) => {
  expect(judgeArm([{ control, arm }], 10).conclusion).toBe(conclusion);
});

test('runs that cost less save nothing unless a passed run costs less', () => {
  const slightly = DEAR.map((usd) => usd - 5.5);
  const held = { conclusion: 'not-enough-data', cheaperButFailing: true };
  expect(judgeArm([{ control: runs(DEAR), arm: runs(slightly, 3) }])).toMatchObject(held);
  expect(judgeArm([{ control: runs(DEAR, 0), arm: runs(CHEAP, 0) }])).toMatchObject(held);
});

test('an arm that is usually cheaper, and now and then far dearer, does not save', () => {
  const control = runs(Array.from({ length: 20 }, (_, at) => 10 + at / 10));
  const arm = runs(Array.from({ length: 20 }, (_, at) => (at < 2 ? 60 : 8 + at / 20)));
  expect(judgeArm([{ control, arm }]).conclusion).toBe('not-enough-data');
});

test("the fall in passes is that of Newcombe's own example, 56/70 against 48/80", () => {
  const [control, arm] = [runs(Array(70).fill(1), 56), runs(Array(80).fill(1), 48)];
  expect(judgeArm([{ control, arm }]).passFall).toBeCloseTo(0.3339, 3);
});

test('the runs that a change needs are the fewest that can show it', () => {
  const design = { tasks: 1, comparisons: 1, noise: 0.11 };
  expect(smallestChange(design, 3)).toBeNull();
  const needed = runsToShow(design, -0.1);
  expect(smallestChange(design, needed)).toBeLessThanOrEqual(0.1);
  expect(smallestChange(design, needed - 1)).toBeGreaterThan(0.1);
  expect(runsToShow(design, 0)).toBeNull();
});
