import { expect, test } from 'vitest';
import { folderOf } from '../features/apply/home.ts';
import { replay } from '../support/replay.ts';
import { Script } from '../support/session.ts';

// A first request writes 10,000 tokens and answers with 100. In dollars a million tokens:
const costOn = (write, output) => (10_000 * write + 100 * output) / 1e6;
const [OPUS_USD, SONNET_USD] = [costOn(5, 20), costOn(2.5, 10)];

async function billWith(policy, ...scripts) {
  return (await replay(folderOf(scripts), [policy])).policies[0].expectedUsd;
}

test.each([
  ['claude-opus-4-6', 'claude-sonnet-5-6', SONNET_USD * 1.29],
  ['claude-opus-4-7', 'claude-sonnet-5-6', SONNET_USD],
  ['claude-opus-5-5', 'claude-sonnet-4-6', costOn(3.75, 15) / 1.29],
  ['claude-opus-4-6', 'claude-sonnet-4-6', costOn(3.75, 15)],
])('from %s to %s, the tokens follow the tokenizer', async (model, to, costUsd) => {
  expect(await billWith(`model:to=${to}`, new Script({ model }).turn())).toBeCloseTo(costUsd, 9);
});

test.each([
  ['general-purpose', undefined, '', true],
  ['general-purpose', 'opus', '', false],
  ['general-purpose', 'opus', ':force=true', true],
  ['Explore', undefined, '', false],
  ['Explore', undefined, ':force=true', true],
  ['fork', undefined, ':force=true', false],
])('an agent of type %s that was asked to use %s, under subagent-model%s', async (agentType, model, options, moves) => {
  const main = new Script().turn({ name: 'Agent', input: { subagent_type: agentType, model }, text: 'Done.' });
  const agent = Object.assign(new Script({ agentId: 'a1' }).turn(), { agentType, toolUseId: 'toolu_s1_1_0' });
  expect(await billWith(`subagent-model${options}`, main, agent)).toBeCloseTo(
    OPUS_USD + (moves ? SONNET_USD : OPUS_USD),
    9,
  );
});

async function yourCalls(...scripts) {
  const { settings } = await replay(folderOf(scripts), [], { search: true });
  return Object.fromEntries(
    settings.filter(({ status }) => status === 'your-call').map(({ label, savingUsd }) => [label, savingUsd]),
  );
}

test('each step down in model has a row, also for a model that is not the most used', async () => {
  const [fable, opus] = [
    new Script({ id: 'f', model: 'claude-fable-5-2' }).turn(),
    new Script({ model: 'claude-opus-4-8' }).idle(3),
  ];
  const rows = await yourCalls(fable, opus);
  expect(Object.keys(rows)).toEqual(['Sonnet throughout', 'Opus, not Fable']);
  expect(rows['Opus, not Fable']).toBeCloseTo(costOn(10, 40) - OPUS_USD, 9);
});

test('fast mode is a row only where it was used, and off it costs half', async () => {
  const fast = new Script().turn();
  fast.rows.at(-1).message.usage.speed = 'fast';
  expect((await yourCalls(fast))['Fast mode off']).toBeCloseTo(OPUS_USD, 9);
  expect(await yourCalls(new Script().turn())).not.toHaveProperty('Fast mode off');
});

test('effort has no figure', async () => {
  const { policies } = await replay(new Script().turn().file(), ['effort:level=low']);
  expect(policies[0]).toMatchObject({ verdict: null, savingUsd: null });
});
