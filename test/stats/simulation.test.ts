// Seeded campaigns whose truth is known. With FUZZ_RUNS=1000 each case has 10,000 of them, and prints its figure.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { slotsLeft } from '../../src/experiment/campaign.ts';
import { judgeArm, smallestChange } from '../../src/stats/judge-arm.ts';

const { seed, numRuns } = fc.readConfigureGlobal();
const CAMPAIGNS = numRuns * 10;

function generator() {
  let state = (seed % 2_147_483_646) + 1;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

/** Costs are log-normal, and each task costs `apart` times the one before. Returns the judgement of each other arm. */
function simulate(random, { tasks, runs, factors, spread, apart = 2, passRate = 1, budget = Infinity }) {
  const named = (count) => Array.from({ length: count }, (_, name) => ({ name }));
  const slots = slotsLeft({ runs, tasks: named(tasks), arms: named(factors.length) }, []);
  const cells = factors.map(() => named(tasks).map(() => []));
  let leftUsd = budget * slots.reduce((usd, { task }) => usd + apart ** task.name, 0);
  for (const { task, arm } of slots) {
    if (leftUsd <= 0) break;
    const normal = Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
    const costUsd = apart ** task.name * factors[arm.name] * Math.exp(spread * normal);
    cells[arm.name][task.name].push({ costUsd, passed: random() < passRate });
    leftUsd -= costUsd;
  }
  const [control, ...others] = cells;
  return others.map((own) =>
    judgeArm(
      own.map((arm, at) => ({ arm, control: control[at] })),
      others.length,
    ),
  );
}

function shareOf(name, design, holds) {
  const random = generator();
  const share =
    Array.from({ length: CAMPAIGNS }, () => holds(simulate(random, design))).filter(Boolean).length / CAMPAIGNS;
  if (process.env.FUZZ_RUNS) console.log(name, share);
  return share;
}

const DESIGNS = [
  ['one task', { tasks: 1, runs: 6, spread: 0.11 }],
  ['skewed costs', { tasks: 3, runs: 5, spread: 0.6 }],
  ['very skewed costs', { tasks: 1, runs: 8, spread: 1 }],
  ['one run a task', { tasks: 10, runs: 1, spread: 0.4, apart: 1.2 }],
  ['a budget that ends it early', { tasks: 2, runs: 10, spread: 0.6, budget: 0.6 }],
];

test.each(DESIGNS.flatMap(([name, design]) => [2, 4].map((arms) => [arms, name, design])))(
  '%i identical arms get a verdict at most 5 times in 100, with %s',
  (arms, name, design) => {
    const identical = { ...design, factors: Array(arms).fill(1), passRate: 0.8 };
    const hasVerdict = (judged) => judged.some(({ conclusion }) => conclusion !== 'not-enough-data');
    expect(shareOf(`verdicts, ${arms} arms, ${name}`, identical, hasVerdict)).toBeLessThanOrEqual(0.05);
  },
);

test.each(DESIGNS)('the interval holds the truth about 95 times in 100, with %s', (name, design) => {
  const covers = ([{ change }]) => change !== null && change.low <= -0.3 && -0.3 <= change.high;
  const share = shareOf(`coverage, ${name}`, { ...design, factors: [1, 0.7] }, covers);
  expect(share).toBeGreaterThan(design.spread < 1 ? 0.925 : 0.89);
  expect(share).toBeLessThan(0.975);
});

test.each([1, 3])(
  'with %i like tasks, the smallest change that ab init names is found about four times in five',
  (tasks) => {
    const saving = smallestChange({ tasks, comparisons: 2, noise: 0.11 }, 6);
    const design = { tasks, runs: 6, spread: 0.11, apart: 1, factors: [1, 1 - saving, 1] };
    const share = shareOf(`power, ${tasks} tasks`, design, ([{ conclusion }]) => conclusion === 'saves');
    expect(Math.abs(share - 0.8)).toBeLessThan(0.1);
  },
);
