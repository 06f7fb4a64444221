import fc from 'fast-check';
import { expect, test } from 'vitest';
import { buildAudit } from '../../../src/breakdown/audit.ts';
import { GROUPERS, GROUPINGS } from '../../../src/breakdown/groupings.ts';
import { cli, json } from '../../support/cli.ts';
import { randomSession } from '../../support/random-session.ts';
import { assess, audit, total } from '../../support/replay.ts';
import { scratch } from '../../support/scratch.ts';
import { bash, Script } from '../../support/session.ts';

const counts = (groups) => groups.map(({ key, count }) => [key, count]);

/** A session for each time, with one request at just that time. */
function requestsAt(times, more = {}) {
  const files = times.map((time, at) => [
    `s${at}.jsonl`,
    new Script({ id: `s${at}`, startMs: Date.parse(time) }).turn([], { afterSeconds: 0 }).text(),
  ]);
  return scratch({ ...Object.fromEntries(files), ...more });
}

test('every grouping that covers the bill adds up to it, and so do the causes', async () => {
  await fc.assert(
    fc.asyncProperty(randomSession('a'), randomSession('b'), async (a, b) => {
      const assessment = await assess(scratch({ 'a.jsonl': a.text(), 'b.jsonl': b.text() }));
      const { costUsd, requests } = assessment.bill.sums;
      for (const by of GROUPINGS.filter((name) => !GROUPERS[name].resultsOnly)) {
        const { groups, causes } = await buildAudit(assessment, { by, top: 0 });
        expect([total(groups), total(causes)]).toEqual([expect.closeTo(costUsd, 9), expect.closeTo(costUsd, 9)]);
        expect(groups.reduce((sum, { count }) => sum + count, 0)).toBe(requests);
      }
    }),
    { seed: 15, numRuns: 15 },
  );
});

test('bands of context go from small to large, and hold their upper end', async () => {
  const grow = (tokens) => bash('make', 'x', { tokens: tokens - 100 });
  // Prompts of 10,000, 50,000, 200,000, 200,101 and 500,101 tokens.
  const script = new Script().turns(grow(40_000), grow(150_000), grow(101), grow(300_000)).turn();
  expect(counts((await audit(script.file(), 'context')).groups)).toEqual([
    ['up to 50k', 2],
    ['100k to 200k', 1],
    ['200k to 400k', 1],
    ['over 400k', 1],
  ]);
});

test('a request belongs to the branch that it ran on', async () => {
  const script = new Script().idle(4);
  for (const [at, gitBranch] of ['main', 'acme/fix', 'acme/fix'].entries()) script.rows[at + 2].gitBranch = gitBranch;
  expect(Object.fromEntries(counts((await audit(script.file(), 'branch')).groups))).toEqual({
    main: 1,
    'acme/fix': 2,
    'no branch': 1,
  });
  expect((await cli(['audit', script.file(), '--by', 'branch', '--redact'])).stdout).not.toContain('acme');
});

test('a week starts on Monday, in the time zone', async () => {
  // 4 January 2027 is a Monday, and starts at 15:00 UTC the day before in Tokyo.
  const folder = requestsAt(['2026-12-28T12:00:00Z', '2027-01-03T14:59:00Z', '2027-01-03T15:00:00Z']);
  const { groups } = await json(['audit', folder, '--by', 'week', '--timezone', 'Asia/Tokyo']);
  expect(counts(groups)).toEqual([
    ['2026-12-28', 2],
    ['2027-01-04', 1],
  ]);
});

test('each path given is a source, however it is spelt, and the innermost takes a file', async () => {
  const session = (id, requests) => new Script({ id }).idle(requests).text();
  const cwd = scratch({
    'ann/x/a.jsonl': session('a', 4),
    'anna/b.jsonl': session('b', 3),
    'ann/bot/c.jsonl': session('c', 2),
    'idle/notes.txt': '',
  });
  const args = ['audit', './ann/', `${cwd}/anna`, 'ann/bot', 'idle', '-', '--by', 'source'];
  expect(counts((await json(args, { cwd, input: session('d', 1) })).groups)).toEqual([
    ['./ann/', 4],
    [`${cwd}/anna`, 3],
    ['ann/bot', 2],
    ['stdin', 1],
    ['idle', 0],
  ]);
  expect((await cli([...args, '--redact'], { cwd, input: session('d', 1) })).stdout).not.toMatch(/\bann/);
});

// `ccusage claude blocks` 20.0.24 cuts these times in the same way.
const TIMES = [
  '2026-06-01T09:40:00Z',
  '2026-06-01T14:00:00Z',
  '2026-06-01T14:00:01Z',
  '2026-06-01T21:30:00Z',
  '2026-06-02T01:15:00Z',
  '2026-06-02T03:00:00Z',
];

test('a block starts on the hour of its first request, and lasts five hours', async () => {
  const { groups } = await audit(requestsAt(TIMES), 'block');
  expect(groups.map(({ start, end, sessions }) => [start, end, sessions.map(({ sessionId }) => sessionId)])).toEqual([
    ['2026-06-01T09:00:00.000Z', '2026-06-01T14:00:00.000Z', ['s0', 's1']],
    ['2026-06-01T14:00:00.000Z', '2026-06-01T19:00:00.000Z', ['s2']],
    ['2026-06-01T21:00:00.000Z', '2026-06-02T02:00:00.000Z', ['s3', 's4']],
    ['2026-06-02T03:00:00.000Z', '2026-06-02T08:00:00.000Z', ['s5']],
  ]);
});

test.each([
  ['--since', '2026-06-02'],
  ['--session', 's4'],
])('work that %s leaves out still decides where a block starts', async (...selection) => {
  const { groups } = await json(['audit', requestsAt(TIMES), '--by', 'block', ...selection]);
  expect(groups[0]).toMatchObject({ key: '2026-06-01T21:00:00.000Z', count: 1 });
});

test('a limit message shows in its block, with the caution about shares', async () => {
  const text = "You've hit your limit · resets 2pm";
  const limited = new Script({ id: 'late', startMs: Date.parse('2026-06-01T13:05:00Z') }).turn().row({
    type: 'assistant',
    isApiErrorMessage: true,
    message: {
      id: 'x',
      model: '<synthetic>',
      content: [{ type: 'text', text }],
      usage: { input_tokens: 0, output_tokens: 0 },
    },
  });
  const args = ['audit', requestsAt(TIMES, { 'late.jsonl': limited.text() }), '--by', 'block'];
  const { groups } = await json(args);
  expect(groups.map(({ limitMessages }) => limitMessages)).toMatchObject([
    [{ message: text, sessionId: 'late' }],
    [],
    [],
    [],
  ]);
  expect((await cli(args)).stdout).toMatch(/09:00 – 14:00[\s\S]*! 13:05 You've hit your limit[\s\S]*by list price/);
});
