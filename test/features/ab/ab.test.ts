import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { judgeExperiment } from '../../../src/features/ab/ab.ts';
import { cli, json } from '../../support/cli.ts';
import { scratch } from '../../support/scratch.ts';
import { denied, read, Script, sessionOf, toJsonl } from '../../support/session.ts';

const run = (costUsd, lowerBound = false) => ({
  costUsd,
  lowerBound,
  requests: 1,
  failed: false,
  denials: 0,
  delegations: 0,
});
const runs = (...costs) => costs.map((usd) => run(usd));
const judge = (control, treatment) => judgeExperiment([{ control, treatment }]);
const folderOf = (name, turns, lastModel) =>
  scratch(
    Object.fromEntries(
      [0, 1, 2, 3, 4].map((at) => {
        const script = new Script({ id: `${name}${at}` }).idle(turns + at).turn([], { model: lastModel });
        return [`${name}${at}.jsonl`, script.text()];
      }),
    ),
  );

test('an arm with unpriced requests gets no verdict and no p-value, and the screen says why', async () => {
  const args = ['ab', '--control', folderOf('c', 20), '--treatment', folderOf('t', 1, 'mystery-1')];
  expect(await json(args)).toMatchObject({
    conclusion: 'not-measured',
    reason: expect.stringContaining('5 of 5 treatment runs'),
    p: null,
    stratifiedP: null,
    medianChange: null,
    runsNeeded: null,
  });
  const { stdout } = await cli(args);
  expect(stdout).toContain('No verdict');
  expect(stdout).not.toMatch(/cheaper|p =|%/);
});

test('runs whose requests count no tokens get no verdict', () => {
  expect(judge(runs(5, 6, 7, 8, 9), runs(0, 0, 0, 0, 0)).conclusion).toBe('not-measured');
});

test('unmeasured requests withhold the verdict in either arm', () => {
  const control = [...runs(5, 6, 7, 8), { ...run(9, true), unmeasured: true }];
  expect(judge(control, runs(1, 2, 3, 4)).reason).toContain('1 of 5 control runs');
});

test('a lower bound withholds the verdict only if it could change it', () => {
  const [dear, cheap] = [runs(5, 6, 7, 8), runs(1, 2, 3, 4)];
  expect(judge([...dear, run(9, true)], cheap).conclusion).toBe('cheaper');
  expect(judge(cheap, [...dear, run(9, true)]).conclusion).toBe('dearer');
  expect(judge(dear, [...cheap, run(1, true)])).toMatchObject({ conclusion: 'not-measured', p: null });
  expect(judge([...dear, run(0.5, true)], cheap).conclusion).toBe('not-measured');
});

const cost = fc.integer({ min: 1, max: 30 });

test("what the lower bounds hid could only have made a verdict's change larger", () => {
  const arm = (shift) =>
    fc.array(
      fc.tuple(
        cost.map((usd) => usd + shift),
        fc.constantFrom(0, 0, 0, 0, 0, 1, 20, 99),
      ),
      { minLength: 4, maxLength: 9 },
    );
  fc.assert(
    fc.property(arm(20), arm(0), (...arms) => {
      const { conclusion, change } = judge(...arms.map((side) => side.map(([usd, hidden]) => run(usd, hidden > 0))));
      const truth = judge(...arms.map((side) => side.map(([usd, hidden]) => run(usd + hidden))));
      if (conclusion === 'cheaper') expect(truth.change.estimate).toBeLessThanOrEqual(change.estimate);
      if (conclusion === 'dearer') expect(truth.change.estimate).toBeGreaterThanOrEqual(change.estimate);
    }),
  );
});

test('without enough data, it never asks for runs that it already has', () => {
  // The medians are far apart, but the arms overlap: the control is dearer in 47 of 63 pairs.
  const result = judge(
    runs(1, 1.01, 2.1, 2.2, 2.3, 2.4, 2.5),
    runs(0.9, 1.02, 1.03, 1.04, 1.05, 1.06, 1.07, 1.08, 1.09),
  );
  expect(result).toMatchObject({ u: 47, conclusion: 'not-enough-data', runsNeeded: 22 });
  const arm = fc.array(fc.constantFrom(100, 101, 102, 130, 131, 200), { minLength: 1, maxLength: 9, size: 'max' });
  fc.assert(
    fc.property(arm, arm, (a, b) => {
      const { conclusion, runsNeeded } = judge(runs(...a), runs(...b));
      return conclusion !== 'not-enough-data' || runsNeeded === null || runsNeeded > Math.min(a.length, b.length);
    }),
    { numRuns: 500 },
  );
});

describe('runs that were made by hand', () => {
  const arm = (...costs) =>
    scratch(
      Object.fromEntries(
        costs.map((usd, at) => [
          `run-${at}.json`,
          JSON.stringify(
            { type: 'result', session_id: `r${at}`, total_cost_usd: Math.abs(usd), is_error: usd <= 0 },
            null,
            at % 2 ? 2 : 0,
          ),
        ]),
      ),
    );

  test('costs ranked like the published ones give the published tests', async () => {
    const args = [
      'ab',
      '--control',
      arm(0.3, 0.6, 0.7),
      '--treatment',
      arm(0.35, 0.4, 0.45),
      '--control',
      arm(0.38, 0.8, 0.9),
      '--treatment',
      arm(0.1, 0.2, 0.25),
    ];
    const result = await json(args);
    expect([result.u, result.stratifiedU, result.conclusion]).toEqual([31, 15, 'not-enough-data']);
    expect(result.stratifiedP).toBeCloseTo(36 / 400, 12);
    const pooled = await json([
      'ab',
      '--control',
      arm(0.3, 0.36, 0.6, 0.7, 0.8, 0.9),
      '--treatment',
      arm(0.1, 0.2, 0.25, 0.4, 0.45, 0.5),
    ]);
    expect([pooled.u, pooled.p]).toEqual([30, expect.closeTo(60 / 924, 12)]);
    expect((await cli(args)).stdout).toContain('Not enough data');
  });

  test('a clear difference is called, and failed runs stay in and are marked', async () => {
    const args = ['ab', '--control', arm(1, 1.1, 1.2, 1.3, 1.4), '--treatment', arm(0, -0.5, 0.6, 0.7, 0.8)];
    expect(await json(args)).toMatchObject({
      conclusion: 'cheaper',
      p: expect.closeTo(2 / 252, 12),
      medianChange: expect.closeTo(-0.5, 9),
      treatment: { failed: 2, denials: null },
    });
    expect((await cli(args)).stdout).toMatch(/treatment +×/);
  });

  test('an arm whose runs all ended in an error is worse work, however little it cost', async () => {
    const args = ['ab', '--control', arm(1, 1.1, 1.2, 1.3, 1.4), '--treatment', arm(-0.1, -0.2, -0.3, -0.4, -0.5)];
    expect(await json(args)).toMatchObject({ conclusion: 'worse-work', change: { estimate: expect.closeTo(-0.75) } });
  });

  test('results with one name and no session id are separate runs', async () => {
    const result = '{"type":"result","total_cost_usd":1}';
    const runs = scratch({ 'a/result.json': result, 'b/result.json': result });
    expect((await json(['ab', '--control', runs, '--treatment', arm(2)])).control.runs).toHaveLength(2);
  });

  test('transcripts give a run a session, with denials and delegations', async () => {
    const treated = new Script().turns(denied(read('a.ts', 400)), { name: 'Agent', input: {}, text: 'ok' }).file();
    const result = await json(['ab', '--control', sessionOf(read('a.ts', 400)), '--treatment', treated]);
    expect(result).toMatchObject({
      conclusion: 'not-enough-data',
      noiseFrom: 'published',
      control: { denials: 0 },
      treatment: { denials: 1, delegations: 1 },
    });
  });
});

test('runs that were cut off, or that ended in an API error, are failed', async () => {
  const result = (id, more) => ({ type: 'result', subtype: 'success', session_id: id, total_cost_usd: 1, ...more });
  const message = { id: 'm1', role: 'assistant', model: 'claude-opus-5-5', content: [], usage: { input_tokens: 9 } };
  const treatment = scratch({
    'api.json': JSON.stringify(result('api', { is_error: true, terminal_reason: 'api_error' })),
    'budget.json': JSON.stringify(result('budget', { is_error: true, terminal_reason: 'budget_exhausted' })),
    'fine.json': JSON.stringify(result('fine', { is_error: false, terminal_reason: 'completed' })),
    'killed.jsonl': toJsonl([
      { type: 'system', subtype: 'init', session_id: 'killed' },
      { type: 'assistant', session_id: 'killed', message },
    ]),
    'mid-call.jsonl': new Script({ id: 'mid-call' }).turn(read('a.ts', 4)).text(),
  });
  const judged = await json(['ab', '--control', sessionOf(read('a.ts', 4)), '--treatment', treatment]);
  const failed = judged.treatment.runs.filter((each) => each.failed).map(({ sessionId }) => sessionId);
  expect([failed.sort(), judged.control.failed]).toEqual([['api', 'budget', 'killed', 'mid-call'], 0]);
});
