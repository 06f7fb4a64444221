import { expect, test } from 'vitest';
import { cli } from '../../support/cli.ts';
import { audit, replay } from '../../support/replay.ts';
import { scratch } from '../../support/scratch.ts';
import { bash, Script } from '../../support/session.ts';
import { auditReport, marked } from './histories.ts';

/** Two prompts. The second starts a subagent that makes three requests. */
function delegating() {
  const agent = { name: 'Agent', input: { prompt: 'Look.' }, text: 'Found.', detail: { agentId: 'a' }, tokens: 100 };
  const main = new Script()
    .turns(bash('make', 'x', { tokens: 900 }))
    .turn()
    .say('Mend the acme cart')
    .turn(agent)
    .turn();
  const sub = new Script({ agentId: 'a', startMs: main.timeMs - 10_000 });
  for (let turn = 0; turn < 3; turn++) sub.turn([], { afterSeconds: 1 });
  return scratch({ 's1.jsonl': main.text(), 's1/subagents/agent-a.jsonl': sub.text() });
}

test('a prompt has all that it set off, subagents included, and the context that it started from', async () => {
  const { groups } = await audit(delegating(), 'prompt');
  const usd = (written, read, requests) => expect.closeTo((written * 5 + read * 0.2 + requests * 2000) / 1e6, 9);
  expect(groups).toMatchObject([
    {
      prompt: 'Mend the acme cart',
      number: 2,
      count: 5,
      contextTokens: 11_100,
      costUsd: usd(100 + 200 + 10_200, 11_000 + 11_100 + 10_000 + 10_100, 5),
    },
    { prompt: 'Go.', number: 1, count: 2, contextTokens: 10_000, costUsd: usd(11_000, 10_000, 2) },
  ]);
});

test('requests that no recorded prompt set off have a row of their own', async () => {
  const script = new Script();
  script.rows.length = 0;
  expect((await audit(script.idle(2).file(), 'prompt')).groups).toMatchObject([{ key: 'no prompt', count: 2 }]);
});

test("a session's story is told by prompt", async () => {
  const { story } = await auditReport(delegating(), 'session', { selection: { session: 's1' } });
  expect(story.prompts).toMatchObject([
    { request: 1, prompt: 'Go.' },
    { request: 3, prompt: 'Mend the acme cart', count: 5 },
  ]);
});

test("one session's story shows what the best setting would have saved in it, and advises nothing", async () => {
  const file = new Script()
    .turns(...Array(16).fill(bash('make', 'x', { tokens: 20_000 })))
    .idle(150)
    .file();
  const { story, recommendation } = await auditReport(file, 'session', { selection: { session: 's1' } });
  expect([story.policy, recommendation.policy]).toEqual([expect.stringContaining('compact:window'), null]);
  expect(story.savingUsd).toBeCloseTo((await replay(file, [story.policy])).policies[0].savingUsd, 9);
});

test.each([[['--by', 'prompt']], [['--by', 'block']], [['--session', 's1']]])(
  'with %j, shared output holds a prompt only under --titles',
  async (flags) => {
    const folder = delegating();
    const shows = async (...more) => (await cli(['audit', folder, ...flags, ...more])).stdout.includes('acme');
    expect(
      await Promise.all([shows('--markdown'), shows('--markdown', '--titles'), shows('--json', '--redact')]),
    ).toEqual([false, true, false]);
  },
);

/** Three responses in one turn. The first thinks for 1,000 of its 1,100 tokens, and the next two carry that. */
function thinking(effort, recorded) {
  const script = new Script().turn(bash('make', 'x', { tokens: 1010 }));
  const { message } = marked(script, { effort }).rows[1];
  message.content.unshift({ type: 'thinking', thinking: '', signature: 'x' });
  message.usage.output_tokens = 1100;
  if (recorded) message.usage.output_tokens_details = { thinking_tokens: 1000 };
  return script.turns(bash('ls')).turn().file();
}

test('thinking costs its writing and its carrying, and its step is one effort lower', async () => {
  const { thinking: found } = await audit(thinking('high', true));
  expect(found).toEqual({
    writtenUsd: expect.closeTo((1000 * 20) / 1e6, 9),
    carriedUsd: expect.closeTo((1000 * (5 + 0.2)) / 1e6, 4),
    costUsd: expect.closeTo((1000 * 25.2) / 1e6, 4),
    estimated: false,
    step: 'hookreplay ab init --effort medium',
  });
  expect((await audit(thinking('low', true))).thinking.step).toBeNull();
});

test('hidden thinking is an estimate, and the causes on screen still add up to the bill', async () => {
  const { stdout } = await cli(['audit', thinking(undefined, false)]);
  expect(stdout).toMatch(/Thinking \(estimate\) +\$0\.02[\s\S]*ab init --effort low\n/);
  const shares = [...stdout.split('Dearest')[0].matchAll(/\$[\d.]+ +([\d.]+)%/g)].map(([, share]) => Number(share));
  expect(shares.reduce((sum, share) => sum + share)).toBeCloseTo(100, 0);
});

test('where nothing thought, thinking costs nothing and has no step', async () => {
  expect((await audit(new Script().idle(3).file())).thinking).toMatchObject({ costUsd: 0, step: null });
});
