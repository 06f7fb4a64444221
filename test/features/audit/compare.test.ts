import fc from 'fast-check';
import { expect, test } from 'vitest';
import { comparePeriods } from '../../../src/breakdown/compare-periods.ts';
import { cli, json } from '../../support/cli.ts';
import { randomSession } from '../../support/random-session.ts';
import { assess } from '../../support/replay.ts';
import { scratch } from '../../support/scratch.ts';
import { bash, Script, START_MS } from '../../support/session.ts';
import { folderOf } from './histories.ts';

const WEEK_MS = 7 * 86_400_000;
const PERIOD = ['--since', '2026-06-08', '--until', '2026-06-14', '--compare'];
const PERIODS = { previousMs: START_MS - 1000, sinceMs: START_MS + WEEK_MS - 1000, untilMs: START_MS + 2 * WEEK_MS };

/** Two kinds of session on two models, each with a cache miss. */
function week(
  name,
  startMs,
  { copies = 1, model = 'claude-opus-5-5', tokens = 5000, missAt = [3], output = 100 } = {},
) {
  const scripts = Array.from({ length: copies }).flatMap((_, copy) =>
    [model, 'claude-haiku-4-5'].map((each, kind) => {
      const script = new Script({ id: `${name}${copy}${kind}`, model: each, startMs });
      for (let turn = 0; turn < 6 + kind * 3; turn++)
        script.turn(bash('make', 'x', { tokens: kind === 0 ? tokens : 700 }), { miss: missAt.includes(turn) });
      for (const { message } of script.rows) if (message.usage) message.usage.output_tokens = output;
      return script;
    }),
  );
  return Object.fromEntries(scripts.map((script) => [`${script.id}.jsonl`, script.text()]));
}

const billOf = async (files) => (await assess(scratch(files))).bill.sums.costUsd;

test.each([
  ['requests', { copies: 3 }],
  ['model mix', { model: 'claude-sonnet-4-6' }],
  ['context size', { tokens: 30_000 }],
  ['context size', { tokens: 100 }],
  ['cache misses', { missAt: [2, 3, 5] }],
  ['cache misses', { missAt: [] }],
  ['output', { output: 900 }],
])('periods that differ only in %s give it all of the change', async (cause, change) => {
  const [before, after] = [week('a', START_MS), week('b', START_MS + WEEK_MS, change)];
  const [previousUsd, currentUsd] = [await billOf(before), await billOf(after)];
  const { totalUsd, comparison } = await json(['audit', scratch({ ...before, ...after }), ...PERIOD]);
  expect([comparison.previousUsd, totalUsd]).toEqual([expect.closeTo(previousUsd, 9), expect.closeTo(currentUsd, 9)]);
  expect(comparison.parts.filter(({ changeUsd }) => changeUsd !== 0)).toEqual([
    { cause, changeUsd: expect.closeTo(currentUsd - previousUsd, 9) },
  ]);
});

test('the parts of any change add up to it, and swapping the periods turns each around', async () => {
  const split = async (earlier, later) => {
    const moved = later.text().replaceAll('2026-06-01T', '2026-06-08T');
    const { history } = await assess(scratch({ 'a.jsonl': earlier.text(), 'b.jsonl': moved }));
    return comparePeriods(history, PERIODS);
  };
  await fc.assert(
    fc.asyncProperty(randomSession('a'), randomSession('b'), async (a, b) => {
      const [forth, back] = [await split(a, b), await split(b, a)];
      const changeUsd = (await billOf({ 'b.jsonl': b.text() })) - (await billOf({ 'a.jsonl': a.text() }));
      expect(forth.parts.reduce((sum, part) => sum + part.changeUsd, 0)).toBeCloseTo(changeUsd, 8);
      expect(back.parts).toEqual(
        forth.parts.map((part) => ({ ...part, changeUsd: expect.closeTo(-part.changeUsd, 8) })),
      );
    }),
    { seed: 15, numRuns: 25 },
  );
});

test('a whole month is set beside the month before', async () => {
  const folder = scratch({ ...week('a', Date.parse('2026-05-01T12:00:00Z')), ...week('b', START_MS) });
  const { comparison } = await json(['audit', folder, '--since', '2026-06-01', '--until', '2026-06-30', '--compare']);
  expect(comparison).toMatchObject({ changeUsd: 0, previous: { firstDay: '2026-05-01', lastDay: '2026-05-31' } });
});

test('it says when there is no period, or nothing before it', async () => {
  const folder = scratch(week('b', START_MS + WEEK_MS));
  expect(await cli(['audit', folder, '--compare'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--last'),
  });
  expect((await cli(['audit', folder, ...PERIOD])).stdout).toMatch(/nothing to compare with.*1 – 7 Jun 2026/);
});

test('damage in the earlier period is warned of', async () => {
  const before = week('a', START_MS);
  before['a00.jsonl'] += '{torn\n';
  const { warnings, comparison } = await json([
    'audit',
    scratch({ ...before, ...week('b', START_MS + WEEK_MS) }),
    ...PERIOD,
  ]);
  expect(warnings).toMatchObject([{ code: 'bad-line', count: 1 }]);
  expect([comparison.previous.lowerBound, comparison.current.lowerBound]).toEqual([true, false]);
});

test('work that moves between models of one price is no change in the model mix', async () => {
  const period = (startMs, long, short) => [
    new Script({ id: `l${startMs}`, model: long, startMs }).turns(
      ...Array(20).fill(bash('make', 'x', { tokens: 9000 })),
    ),
    new Script({ id: `s${startMs}`, model: short, startMs }).idle(4),
    new Script({ id: `h${startMs}`, model: 'claude-haiku-4-5', startMs }).idle(6),
  ];
  const [a, b] = ['claude-opus-4-8', 'claude-opus-4-7'];
  const { history } = await assess(folderOf([...period(START_MS, a, b), ...period(START_MS + WEEK_MS, b, a)]));
  const { parts, current } = comparePeriods(history, PERIODS);
  expect(parts.filter(({ changeUsd }) => changeUsd !== 0)).toEqual([]);
  expect(current.models[0]).toEqual({ model: b, requests: 20 });
});
