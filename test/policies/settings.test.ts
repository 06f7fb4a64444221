import fc from 'fast-check';
import { expect, test } from 'vitest';
import { dropTools } from '../../src/policies/drop-tools.ts';
import { cli, json } from '../support/cli.ts';
import { randomSession } from '../support/random-session.ts';
import { replay } from '../support/replay.ts';
import { scratchFile } from '../support/scratch.ts';
import { bash, Script, toJsonl } from '../support/session.ts';

// Opus 5.5, in dollars a million tokens: reads 0.2, five-minute writes 5, one-hour writes 8, output 20.
async function changeOf(script, policy) {
  const { actual, policies } = await replay(script.file(), [policy]);
  return (policies[0].expectedUsd - actual.costUsd) * 1e6;
}

/** A session whose prompt grows by `tokens` at each turn. */
function growing(turns, tokens, options = {}, script = new Script(options)) {
  for (let turn = 0; turn < turns; turn++) script.turn(bash('make', 'ok', { tokens: tokens - 100 }));
  return script.turn();
}

test('a longer cache pays more for each write, and turns a miss after a break into a read', async () => {
  const script = new Script().turn().turn([], { afterSeconds: 600, miss: true });
  const [recorded, simulated] = [10_000 * 5 + 10_100 * 5, 10_000 * 8 + 10_000 * 0.2 + 100 * 8];
  expect(await changeOf(script, 'cache-ttl:main=1h')).toBeCloseTo(simulated - recorded, 3);
});

test('a break of over an hour is a miss under either lifetime', async () => {
  const script = new Script().turn().turn([], { afterSeconds: 4000, miss: true });
  expect(await changeOf(script, 'cache-ttl:main=1h')).toBeCloseTo(20_100 * (8 - 5), 3);
});

test('a shorter cache loses the prompt over a break', async () => {
  const script = new Script({ ttl: '1h' }).turn().turn([], { afterSeconds: 600 });
  const [recorded, simulated] = [10_000 * 8 + 10_000 * 0.2 + 100 * 8, 10_000 * 5 + 10_100 * 5];
  expect(await changeOf(script, 'cache-ttl:main=5m')).toBeCloseTo(simulated - recorded, 3);
});

test('nothing is claimed for a cache lifetime on requests with no times', async () => {
  const { rows } = growing(5, 5000, { ttl: '1h' });
  const file = scratchFile('s1.jsonl', toJsonl(rows.map((row) => ({ ...row, timestamp: undefined }))));
  const { actual, policies } = await replay(file, ['cache-ttl:main=5m']);
  expect(policies[0]).toMatchObject({ expectedUsd: actual.costUsd, verdict: null });
  expect((await replay(file, [], { search: true })).recommendation.policy).toBeNull();
});

test('a trimmed prompt saves one write and every later read', async () => {
  expect(await changeOf(new Script().idle(4), 'trim:tokens=1000')).toBeCloseTo(-1000 * (5 + 3 * 0.2), 3);
});

test('a smaller window compacts once the context reaches it, less the reserve', async () => {
  const count = async (turns) =>
    (await replay(growing(turns, 10_000).file(), ['compact:window=200000'])).policies[0].extraCompactions;
  // The prompts are 10,000, 20,000 and so on, and the client compacts at 167,000.
  expect([await count(15), await count(16)]).toEqual([0, 1]);
});

test('a window that the standing prompt does not fit has no figure', async () => {
  const script = growing(8, 10_000);
  for (const { message } of script.rows) if (message.usage) message.usage.cache_read_input_tokens += 50_000;
  const { policies } = await replay(script.file(), ['compact:window=100000', 'compact:window=150000']);
  expect(policies[0]).toMatchObject({
    savingUsd: null,
    verdictReason: expect.stringMatching(/does not fit.*60k.*67k/),
  });
  expect(policies[1].notes[0]).toMatchObject({
    catch: '1 more summary, 2 minutes',
    caution: expect.stringContaining('CLAUDE.md'),
  });
});

test('a standing prompt that every session starts with is believed, however large', async () => {
  const script = growing(3, 1000);
  for (const { message } of script.rows) if (message.usage) message.usage.cache_read_input_tokens += 110_000;
  const { policies } = await replay(script.file(), ['compact:window=150000']);
  expect(policies[0].verdictReason).toMatch(/does not fit.*120k/);
});

// The real client made three summaries and then stopped when one or two requests filled its window, and went on when three did.
test.each([
  [60_000, 3],
  [20_000, 3],
  [14_000, 5],
])('with %i tokens a turn, the client stops thrashing or goes on', async (tokens, compactions) => {
  const policy = 'compact:window=100000,summaryTokens=2000,rereadTokens=0,extraTurns=0';
  const { policies } = await replay(growing(Math.min(17, 360_000 / tokens - 1), tokens).file(), [policy]);
  expect(policies[0].extraCompactions).toBe(compactions);
});

test('at most half of what a summary dropped is read again', async () => {
  const withRereading = (tokens) =>
    changeOf(growing(6, 10_000), `compact:window=100000,summaryTokens=1350,extraTurns=0,rereadTokens=${tokens}`);
  // The prompt of 70,000 becomes 10,000 + 2,000 + the newest 10,000, and what is read again is written to the cache.
  expect((await withRereading(900_000)) - (await withRereading(0))).toBeCloseTo(24_000 * 5, 3);
});

test.each([
  ['claude-opus-4-7', true],
  ['claude-opus-4-6', false],
])("today's client keeps %s to 400k unasked: %s", async (model, capped) => {
  const { actual, baseline, policies } = await replay(growing(45, 10_000, { model }).file(), ['compact:window=400000']);
  expect([baseline.costUsd !== actual.costUsd, policies[0].extraCompactions]).toEqual([capped, capped ? 0 : 1]);
});

test('a habit of compacting acts only before a break that outlasts the cache', async () => {
  const after = async (afterSeconds) => {
    const script = growing(16, 10_000).turn([], { afterSeconds, miss: afterSeconds > 300 });
    return (await replay(script.file(), ['compact-before-break'])).policies[0].extraCompactions;
  };
  expect([await after(200), await after(2000)]).toEqual([0, 1]);
});

test('ten compactions of its own are measured, and nine are not', async () => {
  const basis = async (compactions) => {
    const script = new Script();
    for (let done = 0; done < compactions; done++) growing(3, 10_000, {}, script).compact();
    return (await replay(script.turn().file(), ['compact'])).policies[0].notes[0].basis;
  };
  expect(await basis(9)).toMatch(/summary of 6k tokens.*assumed/);
  // Each prompt after one has room for a summary of 1,000 tokens at most.
  expect(await basis(10)).toMatch(/summary of (1|0\.\d)k tokens.*measured from this history's 10 compactions/);
});

test('the setting that a session ran with changes nothing', () =>
  fc.assert(
    fc.asyncProperty(randomSession(), async (script) => {
      const same = `cache-ttl:main=${script.ttl}+compact:window=1000000+trim:tokens=0+model:to=claude-opus-5-5`;
      expect(await changeOf(script, same)).toBeCloseTo(0, 3);
    }),
    { numRuns: 40 },
  ));

test('a sweep of two options is refused', async () => {
  expect((await cli(['sweep', '--demo', '--vary', 'minLines=1', '--vary', 'minBytes=2'])).status).toBe(2);
});

test('a setting with no number can be swept too', async () => {
  const file = new Script().turn().turn([], { afterSeconds: 600, miss: true }).file();
  const { best, points } = await json(['sweep', file, '--policy', 'cache-ttl']);
  expect([points.map(({ value }) => value), best.expected]).toEqual([['5m', '1h', 'recorded'], '1h']);
  for (const policy of ['model', 'subagent-model', 'drop-tools'])
    expect((await json(['sweep', file, '--policy', policy])).points.length).toBeGreaterThan(2);
});

test('the first screen fits 30 lines of 80 columns, and leaves the method to --details', async () => {
  const { stdout } = await cli(['--demo']);
  const lines = stdout.trimEnd().split('\n');
  expect(lines.length).toBeLessThanOrEqual(30);
  expect(lines.filter((line) => line.length > 80)).toEqual([]);
  expect(stdout).not.toMatch(/reaction|ceiling|pages 1|an arm|targeted/i);
  expect(stdout).toContain('hookreplay apply');
});

test('drop-tools never picks a tool that the history called', () => {
  const denied = (calledTools) => {
    const history = { definedTools: ['Read', 'Workflow', 'ListAgents'], calledTools };
    return dropTools.install(dropTools.setting.resolve({ names: '' }, { history })).settings.permissions.deny;
  };
  expect([denied(['Workflow']), denied(['Workflow', 'ListAgents'])]).toEqual([['ListAgents'], []]);
});

test('drop-tools with nothing to drop says so', async () => {
  const script = new Script().row({ type: 'api-request-shape', shape: { tools: [{ name: 'Read' }] } }).turn();
  const { policies } = await replay(script.file(), ['drop-tools']);
  expect(policies[0]).toMatchObject({ verdict: null, notes: [{ label: 'Keep every tool' }] });
});
