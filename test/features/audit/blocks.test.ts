import fc from 'fast-check';
import { expect, test } from 'vitest';
import { dateRange } from '../../../src/base/days.ts';
import { blockAt, cutBlocks } from '../../../src/breakdown/block-bounds.ts';
import { cli, json } from '../../support/cli.ts';
import { audit } from '../../support/replay.ts';
import { Script } from '../../support/session.ts';
import { auditReport, busy, folderOf, requestsAt } from './histories.ts';

const HOUR_MS = 3_600_000;
const at = (clock) => Date.parse(`2026-06-01T${clock}:00Z`);

function refused(script, resetMs, rateLimitType = 'five_hour') {
  const text = `You've hit your ${rateLimitType === 'five_hour' ? 'session' : 'weekly'} limit`;
  return script.row({
    type: 'assistant',
    isApiErrorMessage: true,
    quotaLimits: { status: 'rejected', resetsAt: resetMs / 1000, rateLimitType },
    message: { id: `x${script.rows.length}`, model: '<synthetic>', content: [{ type: 'text', text }], usage: {} },
  });
}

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

test.each([
  ['five_hour', ['06:00 09:40 1', '09:40 14:40 2', '14:40 19:40 2']],
  ['seven_day', ['06:00 11:00 2', '14:00 19:00 3']],
])('a recorded reset of a %s limit gives these blocks', async (type, expected) => {
  const refusal = refused(new Script({ id: 'r', startMs: at('14:20') }), at('14:40'), type);
  const times = ['06:10', '09:47', '14:10', '14:40', '15:30'].map((clock) => new Date(at(clock)).toISOString());
  const { groups } = await audit(
    requestsAt(times, {
      's2.jsonl':
        new Script({ id: 's2', startMs: at('14:10') }).turn().text() + refusal.text().replaceAll('"r"', '"s2"'),
    }),
    'block',
  );
  expect(groups.map(({ start, end, count }) => `${start.slice(11, 16)} ${end.slice(11, 16)} ${count}`)).toEqual(
    expected,
  );
  expect(groups.some(({ limit }) => limit !== null)).toBe(type === 'five_hour');
});

test('whatever resets are recorded, blocks never overlap, and each request lies in one', () => {
  const minute = fc.integer({ min: 0, max: 1500 }).map((count) => count * 60_000);
  const reset = fc.tuple(minute, minute).map(([timeMs, waitMs]) => ({ timeMs, blockEndMs: timeMs + waitMs / 4 }));
  fc.assert(
    fc.property(fc.array(minute), fc.array(reset), (times, resets) => {
      const blocks = cutBlocks(times, resets);
      for (const [place, { startMs, endMs }] of blocks.entries()) {
        expect(startMs).toBeGreaterThanOrEqual(blocks[place - 1]?.endMs ?? -Infinity);
        expect(endMs > startMs && endMs - startMs <= 5 * HOUR_MS).toBe(true);
      }
      for (const timeMs of times) expect(blocks).toContain(blockAt(blocks, timeMs));
    }),
    { seed: 23, numRuns: 300 },
  );
});

test('a block tells what filled it, and how much later a cheaper setting would have met the limit', async () => {
  // Each works from noon for 39 pauses of six minutes and 40 requests of ten seconds, and the last is then refused.
  const history = (ttl, resetMs) => {
    const scripts = ['a', 'b', 'c'].map((id) => busy(id, { pauseSeconds: 360, ttl }));
    refused(scripts[2], resetMs);
    return folderOf(scripts);
  };
  const [short, long] = await Promise.all(['5m', '1h'].map((ttl) => auditReport(history(ttl, at('17:00')), 'block')));
  const [block] = short.groups;
  expect(block).toMatchObject({ recorded: true, count: 120, misses: { count: 117 } });
  expect(block.prompts[0]).toMatchObject({ prompt: 'More.', number: 40, count: 1 });
  expect(block.limit).toMatchObject({
    policy: 'cache-ttl:main=1h',
    usedUsd: expect.closeTo(short.totalUsd, 9),
    savingUsd: expect.closeTo(short.totalUsd - long.totalUsd, 6),
    avoided: true,
    laterSeconds: 5 * 3600 - (39 * 360 + 400),
  });
  expect(long.groups[0].limit).toMatchObject({ policy: null, savingUsd: 0, laterSeconds: 0, avoided: false });

  // One session is too little to advise on, and the limit counts the others too.
  const one = await auditReport(history('5m', at('17:00')), 'block', { selection: { session: 'c' } });
  expect([one.groups[0].count, one.groups[0].limit]).toEqual([40, block.limit]);
});

test('a saving of a share of the block lasts as long as that share took', async () => {
  const history = (ttl) => ['a', 'b', 'c'].map((id) => busy(id, { ttl }));
  const scripts = history('1h');
  refused(scripts[0], at('17:00'));
  const [{ groups, totalUsd }, cheaper] = [
    await auditReport(folderOf(scripts), 'block'),
    await audit(folderOf(history('5m'))),
  ];
  // 390 seconds passed from the first response to the refusal.
  expect(groups[0].limit).toMatchObject({
    avoided: false,
    laterSeconds: Math.round(390 * (totalUsd / cheaper.totalUsd - 1)),
  });
  const { stdout } = await cli(['audit', folderOf(scripts), '--by', 'block']);
  expect(stdout.replace(/\s+/g, ' ')).toMatch(/Reached at 12:06.*would have come about \d+ s later/);
});

test('--last takes hours, from this moment or from the end of --until', async () => {
  expect(dateRange({ last: '5h' }, at('14:20'))).toEqual({ sinceMs: at('09:20') });
  expect(dateRange({ last: '3h', until: '2026-06-01' }, 0).sinceMs).toBe(new Date(2026, 5, 1, 21).getTime());
  const folder = requestsAt([1, 2, 4, 7].map((hours) => new Date(Date.now() - hours * HOUR_MS).toISOString()));
  const { actual, comparison } = await json(['audit', folder, '--last', '3h', '--compare']);
  expect([actual.requests, comparison.hours, comparison.previous.requests]).toEqual([2, 3, 1]);
});
