import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { audit, replay } from '../support/replay.ts';
import { scratch, scratchFile } from '../support/scratch.ts';
import { bash, read, recorded, Script, toJsonl } from '../support/session.ts';

// 10,000 tokens written at $5 and 100 out at $20 a million.
const FIRST_USD = 0.052;
const main = () => new Script().turn();
const worker = () => new Script({ agentId: 'a1' }).turn();

test.each([
  ['under subagents/', () => ({ 's1.jsonl': main().text(), 's1/subagents/agent-a1.jsonl': worker().text() })],
  [
    'deeper under subagents/',
    () => ({ 's1.jsonl': main().text(), 's1/subagents/flows/w/agent-a1.jsonl': worker().text() }),
  ],
  ['beside the session', () => ({ 's1.jsonl': main().text(), 'agent-a1.jsonl': worker().text() })],
  ['in an unrelated folder', () => ({ 'x/one.jsonl': main().text(), 'y/two.jsonl': worker().text() })],
  [
    'inline, with no id',
    () => ({ 's1.jsonl': toJsonl([...main().rows, ...worker().rows.map((row) => ({ ...row, agentId: undefined }))]) }),
  ],
  [
    'in progress rows and in its own file',
    () => ({
      's1.jsonl': toJsonl([
        ...main().rows,
        ...worker().rows.map((message, at) => ({ type: 'progress', uuid: `p${at}`, data: { agentId: 'a1', message } })),
      ]),
      's1/subagents/agent-a1.jsonl': worker().text(),
    }),
  ],
  [
    'in progress rows alone',
    () => ({
      's1.jsonl': toJsonl([
        ...main().rows,
        ...worker().rows.map((message) => ({ type: 'progress', data: { agentId: 'a1', message } })),
      ]),
    }),
  ],
])('a subagent %s is billed once, in its session', async (_, files) => {
  const folder = scratch(files());
  const { actual } = await replay(folder);
  expect(actual).toMatchObject({ sessions: 1, requests: 2, reportedCostUsd: null });
  expect(actual.costUsd).toBeCloseTo(2 * FIRST_USD, 9);
  expect((await audit(folder, 'agent')).groups.map(({ key }) => key).sort()).toEqual(['main', 'subagent']);
});

test('rows of one response count once, at the largest of each count', async () => {
  const { rows } = main();
  const early = structuredClone(rows[1]);
  early.message.usage.output_tokens = 1;
  const { actual } = await replay(
    scratchFile('s.jsonl', toJsonl([rows[0], early, { ...rows[1], uuid: 'next' }, { ...early, uuid: 'last' }])),
  );
  expect(actual.requests).toBe(1);
  expect(actual.costUsd).toBeCloseTo(FIRST_USD, 9);
});

test('a synthetic response is no request', async () => {
  const script = main().row({ type: 'assistant', message: { id: 'x', model: '<synthetic>', content: [] } });
  expect(await replay(script.file())).toMatchObject({ actual: { requests: 1, unpricedModels: [] }, warnings: [] });
});

test("resumes, a fork and a compaction add up to the client's own total", async () => {
  const { actual } = await replay(recorded('resume-fork-compact'));
  expect(actual.costUsd).toBeCloseTo(0.5482994, 7);
  expect(actual.reportedCostUsd).toBeCloseTo(0.5482994, 7);
  // The compaction call has no row.
  expect(actual.costUsd - actual.loggedCostUsd).toBeCloseTo(0.012516, 7);
  expect((await audit(recorded('resume-fork-compact'))).groups.map(({ costUsd }) => costUsd.toFixed(7))).toEqual([
    '0.2910018',
    '0.2572976',
  ]);
});

test('shared requests go to the session whose own first request is earliest, and a call is carried in both', async () => {
  const parent = new Script({ id: 'zz' }).turn(read('a.ts', 100, { tokens: 1000 })).turn();
  const fork = parent.fork('aa').idle(2);
  parent.idle(1);
  const folder = scratch({ 'aa.jsonl': fork.text(), 'zz.jsonl': parent.text() });
  expect(Object.fromEntries((await audit(folder)).groups.map(({ key, count }) => [key, count]))).toEqual({
    zz: 3,
    aa: 2,
  });
  const { calls } = await replay(folder);
  expect(calls).toMatchObject([{ sessionId: 'zz', turns: 4 }]);
  expect(calls[0].costUsd).toBeCloseTo((1000 * (5 + 3 * 0.2)) / 1e6, 9);
});

function streamLog(script, result) {
  const events = script.rows.map(({ sessionId, uuid, type, message, toolUseResult }) => ({
    type,
    uuid,
    session_id: sessionId,
    tool_use_result: toolUseResult,
    message:
      type === 'assistant' ? { ...message, stop_reason: null, usage: { ...message.usage, output_tokens: 1 } } : message,
  }));
  return toJsonl([
    { type: 'system', subtype: 'init', session_id: script.id, cwd: script.cwd },
    ...events,
    ...(result ? [{ type: 'result', session_id: script.id, ...result }] : []),
  ]);
}
const RESULT = {
  total_cost_usd: FIRST_USD,
  modelUsage: { 'claude-opus-5-5[1m]': { inputTokens: 0, outputTokens: 100, cacheCreationInputTokens: 10_000 } },
};

test("a stream log's result corrects its placeholder output", async () => {
  const { actual } = await replay(scratchFile('log.jsonl', streamLog(new Script().turn(bash('ls')), RESULT)));
  expect(actual).toMatchObject({ lowerBound: false, reportedCostUsd: FIRST_USD });
  expect(actual.loggedCostUsd).toBeCloseTo(0.05002, 9);
  expect(actual.costUsd).toBeCloseTo(FIRST_USD, 9);
});

test('without its result, a stream log gives a lower bound', async () => {
  const { actual } = await replay(scratchFile('log.jsonl', streamLog(new Script().turn(bash('ls')))));
  expect(actual).toMatchObject({ lowerBound: true, placeholderRequests: 1, reportedCostUsd: null });
});

test('a stream log and a transcript of one run count once', async () => {
  const script = new Script().turn(bash('ls'));
  const { actual, calls } = await replay(
    scratch({ 'log.jsonl': streamLog(script, RESULT), 's1.jsonl': script.text() }),
  );
  expect([actual.sessions, actual.requests, calls.length]).toEqual([1, 1, 1]);
  expect(actual.costUsd).toBeCloseTo(FIRST_USD, 9);
});

test('a total that is less than the rows lowers nothing, and is not reported', async () => {
  const script = main().row({
    type: 'cost-state',
    startTime: 1,
    totalCostUSD: 0.01,
    modelUsage: { 'claude-opus-5-5': { outputTokens: 5 } },
  });
  const { actual } = await replay(script.file());
  expect(actual.costUsd).toBeCloseTo(FIRST_USD, 9);
  expect(actual.reportedCostUsd).toBeNull();
});

test('a stream log follows cd, which it does not record', async () => {
  const script = new Script().turns(
    read('src/a.ts', 900, { limit: 5 }),
    bash('cd src'),
    bash('head -3 a.ts', 'a\nb\nc'),
  );
  const { calls } = await replay(scratchFile('log.jsonl', streamLog(script)), ['spotify-shunt']);
  expect(calls[2].policies['spotify-shunt'].decision).toBe('deny');
});

test('linked folders are followed, once, even in a loop', async () => {
  const [real, links] = [scratch({ 'p/s1.jsonl': main().text() }), scratch()];
  symlinkSync(real, `${links}/one`);
  symlinkSync(real, `${links}/two`);
  symlinkSync(links, `${real}/back`);
  expect(await replay(links)).toMatchObject({ actual: { requests: 1 }, warnings: [] });
});

test('the results of a long stream accumulate, and each turn counts once', async () => {
  const usageAfter = (turns) => ({
    'claude-opus-5-5': { outputTokens: 100 * turns, cacheCreationInputTokens: 1000 * turns },
  });
  const events = Array.from({ length: 300 }, (_, turn) => [
    {
      type: 'assistant',
      session_id: 's',
      message: {
        id: `m${turn}`,
        model: 'claude-opus-5-5',
        usage: { input_tokens: 0, output_tokens: 1, cache_creation_input_tokens: 1000 },
      },
    },
    { type: 'result', session_id: 's', total_cost_usd: 0.007 * (turn + 1), modelUsage: usageAfter(turn + 1) },
  ]);
  const { actual } = await replay(scratchFile('log.jsonl', toJsonl(events.flat())));
  expect([actual.costUsd, actual.reportedCostUsd]).toEqual([expect.closeTo(2.1, 9), expect.closeTo(2.1, 9)]);
});
