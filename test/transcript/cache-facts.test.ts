import { expect, test } from 'vitest';
import { firstPromptTokens } from '../../src/simulator/prompt-cache.ts';
import { assess, replay } from '../support/replay.ts';
import { scratch } from '../support/scratch.ts';
import { bash, read, Script, START_MS } from '../support/session.ts';

const turnsOf = async (script) => (await assess(script.file())).history.sessions[0].view.trace.turns;
const changeUsd = async (paths, policy) => {
  const { actual, policies } = await replay(paths, [policy]);
  return policies[0].expectedUsd - actual.costUsd;
};
const recap = { type: 'system', subtype: 'away_summary' };
const stamp = (script, fields) =>
  Object.assign(
    script.rows.findLast(({ type }) => type === 'assistant'),
    fields,
  ) && script;

test.each([
  ['counts a slow answer before', (script) => script.turn([], { afterSeconds: 250 }).wait(100).say('On.').turn(), 350],
  ['leaves out its own slow answer', (script) => script.turn().say('On.').turn([], { afterSeconds: 400 }), 10],
  [
    'starts again at a retry',
    (script) => script.turn().say('On.').wait(60).row({ type: 'system', subtype: 'api_error' }).turn(),
    70,
  ],
  ['is renewed by a recap', (script) => script.turn().wait(180).row(recap).wait(240).say('On.').turn(), 240],
  ['is not saved by a late recap', (script) => script.turn().wait(900).row(recap).wait(60).say('On.').turn(), 910],
])("the cache's clock %s", async (_, play, seconds) => {
  expect((await turnsOf(play(new Script())))[1].gapMs).toBe(seconds * 1000);
});

test.each([
  [{ effort: 'low' }, 0, 'effort-changed'],
  [{ version: '2.1.301' }, 0, 'client-updated'],
  [{ version: '2.1.301' }, 600, 'idle'],
  [{}, 0, 'unexplained'],
  [{ effort: undefined }, 0, 'unexplained'],
])('a miss after %j and %d seconds is %s', async (change, seconds, cause) => {
  const usual = { effort: 'high', version: '2.1.300' };
  const script = stamp(new Script().turn(), usual).wait(seconds).say('On.').turn([], { miss: true });
  expect((await turnsOf(stamp(script, { ...usual, ...change })))[1].miss).toBe(cause);
});

test('a longer lifetime does not save a cache that an update would have lost', async () => {
  const resumed = (version) => {
    const script = stamp(new Script().turn(), { version: '2.1.300' }).wait(600).say('On.');
    return changeUsd(stamp(script.turn([], { miss: true }), { version }).file(), 'cache-ttl:main=1h');
  };
  // 20,100 tokens are written at $8 a million for $5. With one client, 10,000 of them are read at $0.20.
  expect(await resumed('2.1.301')).toBeCloseTo(20_100 * 3e-6, 9);
  expect(await resumed('2.1.300')).toBeCloseTo(20_100 * 3e-6 - 10_000 * 7.8e-6, 9);
});

test.each([
  ['fork', 3],
  ['general-purpose', 1],
])("a %s carries its parent's result so that it is read %d times", async (type, reads) => {
  const main = new Script().turn(read('a.ts', 400, { tokens: 4000 }));
  main.turn({ name: 'Agent', input: { subagent_type: type }, text: 'Fine.', detail: { agentId: 'a1' } });
  const worker = new Script({ agentId: 'a1', startMs: START_MS + 21_000 });
  if (type === 'fork') worker.rewind({ ...worker.mark(), cached: main.mark().cached, added: 110 });
  const folder = scratch({
    's1.jsonl': main.wait(60).turn().text(),
    's1/subagents/agent-a1.jsonl': worker.turn(bash('ls')).turn().text(),
  });
  expect(await changeUsd(folder, 'ceiling')).toBeCloseTo(-4000 * (5e-6 + reads * 0.2e-6), 9);
});

test('titles and recaps are holes, unless a total holds them', async () => {
  const script = new Script().turn().row(recap);
  script.rows.push(script.rows.at(-1), ...[1, 2].map(() => ({ type: 'ai-title', sessionId: 's1', aiTitle: 'Rates' })));
  // The title sends 900 tokens at $4 a million; the recap 135, and it reads 10,000 at $0.20.
  expect((await replay(script.file())).actual.holes).toEqual([
    { cause: 'side-request', count: 2, hintTokens: 11_035, hintUsd: expect.closeTo(0.00614, 9) },
  ]);
  script.row({ type: 'cost-state', totalCostUSD: 1, modelUsage: {} });
  expect((await replay(script.file())).actual.holes).toEqual([]);
});

test("the client's side requests do not move with the subagents' model", async () => {
  const withSideTokens = (inputTokens) => {
    const main = new Script().turn({ name: 'Agent', input: {}, text: 'Fine.', detail: { agentId: 'a1' } });
    const modelUsage = { 'claude-opus-5-5': { inputTokens, outputTokens: 200, cacheCreationInputTokens: 20_000 } };
    const folder = scratch({
      's1.jsonl': main.wait(60).row({ type: 'cost-state', totalCostUSD: 1, modelUsage }).text(),
      's1/subagents/agent-a1.jsonl': new Script({ agentId: 'a1', startMs: START_MS + 11_000 }).turn().text(),
    });
    return changeUsd(folder, 'subagent-model:force=true');
  };
  // Sonnet 5.6 halves the subagent's 10,000 tokens at $5 a million and 100 at $20.
  expect(await withSideTokens(0)).toBeCloseTo(-0.026, 9);
  expect(await withSideTokens(50_000)).toBeCloseTo(-0.026, 9);
});

test.each([
  ['is taken for a resumed one', 0, 35_000],
  ['is believed where its tools were recorded', 300_000, 100_000],
])('a first prompt of 100,000 tokens %s', async (_, toolBytes, expected) => {
  const script = new Script();
  script.rows.push({
    type: 'api-request-shape',
    shape: { tools: [{ name: 'mcp__db__ask', about: 'x'.repeat(toolBytes) }] },
  });
  const { trace } = (
    await assess(
      script
        .rewind({ ...script.mark(), added: 100_000 })
        .turn()
        .file(),
    )
  ).history.sessions[0].view;
  expect(firstPromptTokens(trace, trace.turns[0])).toBeCloseTo(expected, -1);
});
