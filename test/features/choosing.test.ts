import { describe, expect, test } from 'vitest';
import { verdictOf } from '../../src/advice/verdict.ts';
import { cli, json } from '../support/cli.ts';
import { read, Script } from '../support/session.ts';

test.each([
  [-0.9, -0.5, 'skip'],
  [1, 9, 'skip'],
  [-2, 1, 'saves'],
  [-2, 1.1, 'depends'],
])('on a $100 bill, a change of %f that is %f at worst is %s', (expected, worst, verdict) => {
  expect(verdictOf(100, expected, worst)).toBe(verdict);
});

describe('sweep', () => {
  test('each point equals a report with that option, and the best is marked', async () => {
    const { points, best } = await json([
      'sweep',
      '--demo',
      '--policy',
      'haiku-shunt:bash=false+curator-plus',
      '--vary',
      'minLines=500,50,2000',
    ]);
    for (const { value, policy, ...figures } of points) {
      expect(
        (await json(['--demo', '--policy', `haiku-shunt:bash=false,minLines=${value}+curator-plus`])).policies[0],
      ).toMatchObject(figures);
    }
    expect(points.map(({ value }) => value)).toEqual([50, 500, 2000]);
    expect(best.page).toBe(2000);
  });

  test('names the options that can vary', async () => {
    expect(await cli(['sweep', '--demo', '--vary', 'lines=1,2'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('minLines, minBytes'),
    });
  });
});

describe('breakeven', () => {
  test.each([
    ['1', '0.05'],
    ['0.9', '0.11'],
  ])('4,500 tokens for 17 turns on Opus 5.5, at a hit rate of %s, is the published $%s', async (hitRate, published) => {
    const { avoidedUsd } = await json([
      'breakeven',
      '--model',
      'claude-opus-5-5',
      '--tokens',
      '4500',
      '--turns',
      '17',
      '--hit-rate',
      hitRate,
    ]);
    expect(avoidedUsd.toFixed(2)).toBe(published);
  });

  test.each([
    ['opus-5-5', 1121],
    ['claude-sonnet-5', 2137],
    ['claude-haiku-5-5', null],
  ])('%s breaks even at %s tokens', async (model, tokens) => {
    expect((await json(['breakeven', '--model', model, '--turns', '12', '--hit-rate', '0.9'])).breakEvenTokens).toBe(
      tokens,
    );
  });

  test("the curator's break-even, as published and with caching", async () => {
    const { curator, publishedCuratorSummaryShare } = await json([
      'breakeven',
      '--model',
      'claude-opus-4-1',
      '--turns',
      '0',
      '--ttl',
      '5m',
    ]);
    // 18.75·N = 1.25·(14,600 + N) + (5 + 18.75)·500
    expect([publishedCuratorSummaryShare, curator]).toEqual([
      0.7,
      { uncachedSummaryShare: 0.7, breakEvenTokens: 1721 },
    ]);
  });

  test('given paths, it measures turns and hit rate', async () => {
    const file = new Script()
      .turn(read('a.ts', 100, { tokens: 900 }))
      .idle(2)
      .turn([], { miss: true })
      .file();
    expect(await json(['breakeven', file])).toMatchObject({
      turns: 2,
      ttl: '5m',
      hitRate: expect.closeTo(21_000 / 32_100, 9),
      from: { turns: 'measured' },
    });
  });
});
