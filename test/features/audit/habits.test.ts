import { expect, test } from 'vitest';
import { compare } from '../../../src/advice/compare.ts';
import { auditPage } from '../../../src/features/audit/audit-page.ts';
import { parsePolicy } from '../../../src/policies/parse-policy.ts';
import { renderScreen } from '../../../src/render/terminal/screens.tsx';
import { assess } from '../../support/replay.ts';
import { bash, edit, Script } from '../../support/session.ts';
import { auditReport, folderOf, marked } from './histories.ts';

/** Two requests, which leave a context of 150,000 tokens. */
function large(id = 's1', tokens = 139_900) {
  return marked(new Script({ id }).turn(bash('make', 'x', { tokens })).turn(), { gitBranch: 'main' });
}

const afterBreak = (script, requests, text = 'Now the tax.') =>
  script
    .wait(7200)
    .say(text)
    .turn([], { miss: true })
    .idle(requests - 1);
const commit = (script) => script.say('commit this').turn(bash('git commit -am x')).turn();
function onBranch(script, gitBranch, ...calls) {
  script.say('Start on the cart.');
  for (const call of calls) marked(script.turn(call), { gitBranch });
  return script;
}
const habitsOf = async (script) => (await auditReport(script.file())).habits;

test('clearing after a break saves what the same work costs less in a new session', async () => {
  const [kept, before, fresh] = [afterBreak(large(), 10), large(), new Script().idle(10)];
  const [keptUsd, beforeUsd, freshUsd] = await Promise.all(
    [kept, before, fresh].map(async (script) => (await assess(script.file())).bill.sums.costUsd),
  );
  const savingUsd = expect.closeTo(keptUsd - beforeUsd - freshUsd, 3);
  expect(await habitsOf(kept)).toMatchObject([
    {
      habit: 'clear-after-break',
      advice: expect.stringContaining('/clear'),
      savingUsd,
      times: 1,
      example: { prompt: 'Now the tax.', contextTokens: 150_100, savingUsd },
    },
  ]);
});

test('a chore saves its own re-reading of the context, and none of what follows it', async () => {
  // Two requests read 140,000 tokens less, at $0.20 a million.
  expect(await habitsOf(commit(large()).say('Go on.').idle(20))).toMatchObject([
    { habit: 'chores-apart', savingUsd: expect.closeTo((2 * 140_000 * 0.2) / 1e6, 3) },
  ]);
});

test('new work on a new branch counts from its prompt', async () => {
  const script = onBranch(large(), 'cart', ...Array(20).fill(edit('a.ts', 5)));
  // Twenty requests read 140,000 tokens less, but the first writes again a fifth of the 10,000 that it starts with.
  expect(await habitsOf(script)).toMatchObject([
    { habit: 'clear-on-branch', savingUsd: expect.closeTo((20 * 140_000 * 0.2 - 2000 * 4.8) / 1e6, 2) },
  ]);
});

test.each([
  ['steady work', () => large().say('Go on.').idle(20)],
  ['a break at a small context', () => afterBreak(large('s1', 50_000), 20)],
  ['a short break', () => large().wait(1800).say('Go on.').turn([], { miss: true }).idle(20)],
  ['a long tool call', () => large().turn(bash('make')).wait(7200).turn([], { miss: true }).idle(20)],
  ['a commit with edits', () => large().say('Fix and commit.').turns(edit('a.ts', 5), bash('git commit -am x')).turn()],
  ['the same branch', () => onBranch(large(), 'main', ...Array(20).fill(edit('a.ts', 5)))],
  ['a rebase', () => onBranch(large(), 'HEAD', ...Array(20).fill(edit('a.ts', 5)))],
  [
    'a branch for work just done',
    () => marked(onBranch(large(), 'main', edit('a.ts', 5)).turn(), { gitBranch: 'cart' }).idle(20),
  ],
])('%s is no habit', async (_, make) => {
  expect(await habitsOf(make())).toEqual([]);
});

test('the dearest of several occasions is the example, and their savings add up', async () => {
  const scripts = [afterBreak(large('a'), 3), afterBreak(large('b'), 30, 'The long one.')];
  const [[both], [a], [b]] = [
    (await auditReport(folderOf(scripts))).habits,
    await habitsOf(scripts[0]),
    await habitsOf(scripts[1]),
  ];
  expect(both).toMatchObject({
    times: 2,
    savingUsd: expect.closeTo(a.savingUsd + b.savingUsd, 9),
    example: { sessionId: 'b', prompt: 'The long one.', savingUsd: expect.closeTo(b.savingUsd, 9) },
  });
});

/** Sessions long enough for a window to be recommended, and two that each have a dear habit of their own. */
function everything() {
  const long = ['a', 'b', 'c'].map((id) => afterBreak(commit(large(id, 340_000).idle(200)), 30));
  const edits = Array(200).fill(edit('a.ts', 5));
  return folderOf([...long, afterBreak(large('d'), 200), onBranch(large('e'), 'cart', ...edits)]);
}

test('nothing counts twice: the recommendation and the habits add up to all of them at once', async () => {
  const folder = everything();
  const { recommendation, habits } = await auditReport(folder);
  const names = [recommendation.policy, ...habits.map(({ habit }) => habit)];
  expect(names).toEqual([expect.stringContaining('compact:window'), 'clear-after-break', 'clear-on-branch']);
  const assessment = await assess(folder);
  const savingOf = async (name) => (await compare(assessment, parsePolicy(name).parts)).savingUsd;
  expect(recommendation.savingUsd + habits[0].savingUsd + habits[1].savingUsd).toBeCloseTo(
    await savingOf(names.join('+')),
    9,
  );
  expect(habits[0].savingUsd).toBeLessThan(await savingOf('clear-after-break'));
});

test('with more to say than fits, the first screen keeps what can be acted on, within 30 lines', async () => {
  const found = await auditReport(everything());
  const thinking = { ...found.thinking, costUsd: found.totalUsd / 4, step: 'hookreplay ab init --effort low' };
  const screen = renderScreen(auditPage({ ...found, thinking, refusals: 2, demo: true }, {}), 80, false);
  expect(found.habits).toHaveLength(2);
  expect(screen.trimEnd().split('\n').length).toBeLessThanOrEqual(30);
  expect(screen).toMatch(/--by block[\s\S]*Next steps[\s\S]*Up to[\s\S]*Up to[\s\S]*Upper bounds[\s\S]*ab init/);
});
