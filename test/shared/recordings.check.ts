import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { curatorStage1 } from '../../src/policies/curator-stage1.ts';
import { json, parseLines } from '../support/cli.ts';
import { replay } from '../support/replay.ts';
import { recording, SHARED } from './material.ts';

const scenarios = ['2.1.358', '2.1.281'].flatMap((version) =>
  readdirSync(`${SHARED}/recordings/${version}`)
    .filter((name) => !/^(5-price|6-aliases)/.test(name))
    .map((name) => ({ version, name })),
);

describe.each(scenarios)('$version $name', ({ version, name }) => {
  const { folder, projects, truth } = recording(name, version);
  const streams = truth.runs.map((run) => `${folder}/${run.stream}`);

  test.each([
    ['its transcripts', [projects]],
    ['its transcripts and stream logs together', [projects, ...streams]],
  ])("has the client's bill from %s", async (_, paths) => {
    const { actual, warnings } = await replay(paths);
    expect(actual.costUsd).toBeCloseTo(truth.total_cost_usd, 6);
    expect(actual.reportedCostUsd).toBeCloseTo(truth.total_cost_usd, 6);
    expect(warnings).toEqual([]);
  });

  test("has the client's bill from its stream logs", async () => {
    expect((await replay(streams)).actual.costUsd).toBeCloseTo(truth.total_cost_usd, 6);
  });
});

test.each(readdirSync(`${SHARED}/recordings/2.1.112`))(
  '2.1.112 %s counts a run once, on disk and in its stream log',
  async (name) => {
    const { folder, projects, truth } = recording(name, '2.1.112');
    const { actual } = await replay([projects, ...truth.runs.map((run) => `${folder}/${run.stream}`)]);
    expect(actual.reportedCostUsd).toBeCloseTo(
      truth.runs.reduce((sum, run) => sum + run.total_cost_usd, 0),
      6,
    );
  },
);

test.each(Object.entries(JSON.parse(readFileSync(`${SHARED}/cases/billing/expected.json`, 'utf8'))))(
  'billing case %s',
  async (name, { costUsd }) => {
    expect((await json([`${SHARED}/cases/billing/${name}`])).actual.costUsd).toBeCloseTo(costUsd, 6);
  },
);

test.each(parseLines(readFileSync(`${SHARED}/cases/curator-stage1.jsonl`, 'utf8')))(
  'curator stage 1: $name',
  ({ input, output }) => {
    expect(curatorStage1(input)).toBe(output);
  },
);

test('every decision and leak of 9-shell-shapes', async () => {
  const { folder, projects } = recording('9-shell-shapes');
  const expected = parseLines(readFileSync(`${folder}/expected.jsonl`, 'utf8'));
  const { calls } = await replay(projects, ['haiku-shunt:maxDenies=1000', 'spotify-shunt']);
  const found = expected.map(({ toolUseId }) => {
    const { command, policies } = calls.find((call) => call.toolUseId === toolUseId);
    const [haiku, spotify] = Object.values(policies).map(({ decision, leak }) => ({ decision, leak }));
    return { toolUseId, command, 'haiku-shunt': haiku, 'spotify-shunt': spotify };
  });
  expect(found).toEqual(expected);
});

const SHUNT = 'spotify-shunt:overheadTokens=0';
const REAL_HOOK = `${SHARED}/rig/hooks/deny-big-read.sh`;

test.each([
  ['2.1.358', '4abc-control', '4a-window', SHUNT, 'window', 0.02],
  ['2.1.358', '4abc-control', '4c-page', SHUNT, 'page', 0.02],
  ['2.1.358', '4e-miss-control', '4e-miss-window', SHUNT, 'window', 0.02],
  ['2.1.358', '4abc-control', '4b-delegate-haiku45', SHUNT, 'delegate', 0.03],
  ['2.1.358', '4d-control', '4d-curator', 'curator:stage2=false', 'targeted', 0.02],
  ['2.1.358', '4abc-control', '4a-window', REAL_HOOK, 'window', 0.01],
  ['2.1.358', '4abc-control', '4c-page', REAL_HOOK, 'page', 0.01],
  ['2.1.281', '4abc-control', '4a-window', SHUNT, 'window', 0.02],
  ['2.1.281', '4abc-control', '4b-delegate', SHUNT, 'delegate', 0.03],
  ['2.1.281', '4d-control', '4d-curator', 'curator:stage2=false', 'targeted', 0.02],
])('%s: %s predicts %s with %s', async (version, control, hooked, policy, reaction, tolerance) => {
  const { actual, policies } = await replay(recording(control, version).projects, [policy], {
    worker: 'claude-haiku-4-5',
  });
  const error = (policies[0].simulatedUsd[reaction] - recording(hooked, version).truth.total_cost_usd) / actual.costUsd;
  if (process.env.SHOW_ERRORS) console.log(version, hooked, policy, `${(error * 100).toFixed(2)}%`);
  expect(Math.abs(error)).toBeLessThan(tolerance);
});

test.each(['4abc-control', '4d-control', '4e-miss-control'])(
  'large results of %s are sized within 2%%',
  async (name) => {
    const { projects, truth } = recording(name);
    const { calls } = await replay(projects);
    const large = truth.toolResults.filter(({ tokens }) => tokens > 2000);
    expect(large.length).toBeGreaterThan(1);
    for (const { tool_use_id: id, tokens } of large) {
      const call = calls.find(({ toolUseId }) => toolUseId === id);
      expect(call.tokensMeasured).toBe(true);
      expect(Math.abs(call.tokens / tokens - 1)).toBeLessThan(0.02);
    }
  },
);

test.each([
  ['2.1.358', '4a-window', 'window'],
  ['2.1.358', '4b-delegate', 'delegate'],
  ['2.1.358', '4c-page', 'page'],
  ['2.1.281', '4b-delegate', 'delegate'],
  ['2.1.112', '4a-window', 'window'],
])('%s %s is classified as %s', async (version, name, reaction) => {
  const { observed } = await replay(recording(name, version).projects);
  expect(observed.denials).toBe(2);
  expect(observed.reactions[reaction]).toBe(2);
});

test.each([
  ['4e-miss-control', 1],
  ['4abc-control', 0],
])('%s has %i cache misses', async (name, misses) => {
  expect((await json(['audit', recording(name).projects])).misses).toHaveLength(misses);
});

test('the published A/B', async () => {
  const pairs = [1, 2].flatMap((n) =>
    ['control', 'treatment'].flatMap((arm) => [`--${arm}`, `${SHARED}/cases/ab/campaign-${n}/${arm}`]),
  );
  const result = await json(['ab', ...pairs]);
  expect([result.u, result.pairs, result.stratifiedU]).toEqual([30, 36, 15]);
  expect(result.p).toBeCloseTo(60 / 924, 12);
  expect(result.stratifiedP).toBeCloseTo(36 / 400, 12);
  expect(result.medianChange).toBeCloseTo(-0.1, 2);
});

test("from a real model's control runs, Spotify's shunt adds about the requests that it did, and loses", async () => {
  const { hookedRequests, controlRequests } = JSON.parse(readFileSync(`${SHARED}/cases/real-ab/hooked.json`, 'utf8'));
  const { actual, policies } = await replay(`${SHARED}/cases/real-ab/control`, ['spotify-shunt']);
  expect(Math.abs(policies[0].harm.extraTurns.targeted - (hookedRequests - controlRequests))).toBeLessThan(20);
  expect(policies[0].expectedUsd).toBeGreaterThan(actual.costUsd);
  expect(policies[0].verdict).toBe('skip');
});
