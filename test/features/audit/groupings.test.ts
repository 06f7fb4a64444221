import fc from 'fast-check';
import { expect, test } from 'vitest';
import { buildAudit } from '../../../src/breakdown/audit.ts';
import { GROUPERS, GROUPINGS } from '../../../src/breakdown/groupings.ts';
import { toMarkdown } from '../../../src/render/markdown.ts';
import { groupSections } from '../../../src/sections/audit/groups-page.ts';
import { cli, json } from '../../support/cli.ts';
import { randomSession } from '../../support/random-session.ts';
import { assess, audit, replay, total } from '../../support/replay.ts';
import { scratch } from '../../support/scratch.ts';
import { bash, Script } from '../../support/session.ts';
import { busy, folderOf, marked, requestsAt } from './histories.ts';

const counts = (groups) => groups.map(({ key, count }) => [key, count]);

test('every grouping that covers the bill adds up to it, and so do the causes', async () => {
  await fc.assert(
    fc.asyncProperty(randomSession('a'), randomSession('b'), async (a, b) => {
      const assessment = await assess(scratch({ 'a.jsonl': a.text(), 'b.jsonl': b.text() }));
      const { costUsd, requests } = assessment.bill.sums;
      for (const by of GROUPINGS.filter((name) => !GROUPERS[name].resultsOnly)) {
        const { groups, causes } = await buildAudit(assessment, { by, top: 0 });
        expect([total(groups), total(causes)]).toEqual([expect.closeTo(costUsd, 9), expect.closeTo(costUsd, 9)]);
        expect(groups.reduce((sum, { count }) => sum + count, 0)).toBe(requests);
      }
    }),
    { seed: 15, numRuns: 15 },
  );
});

test('bands of context go from small to large, and hold their upper end', async () => {
  const grow = (tokens) => bash('make', 'x', { tokens: tokens - 100 });
  // Prompts of 10,000, 50,000, 200,000, 200,101 and 500,101 tokens.
  const script = new Script().turns(grow(40_000), grow(150_000), grow(101), grow(300_000)).turn();
  expect(counts((await audit(script.file(), 'context')).groups)).toEqual([
    ['up to 50k', 2],
    ['100k to 200k', 1],
    ['200k to 400k', 1],
    ['over 400k', 1],
  ]);
});

test('a request belongs to the branch that it ran on', async () => {
  const script = new Script().idle(4);
  for (const [at, gitBranch] of ['main', 'acme/fix', 'acme/fix'].entries()) script.rows[at + 2].gitBranch = gitBranch;
  expect(Object.fromEntries(counts((await audit(script.file(), 'branch')).groups))).toEqual({
    main: 1,
    'acme/fix': 2,
    'no branch': 1,
  });
  expect((await cli(['audit', script.file(), '--by', 'branch', '--redact'])).stdout).not.toContain('acme');
});

test('a week starts on Monday, in the time zone', async () => {
  // 4 January 2027 is a Monday, and starts at 15:00 UTC the day before in Tokyo.
  const folder = requestsAt(['2026-12-28T12:00:00Z', '2027-01-03T14:59:00Z', '2027-01-03T15:00:00Z']);
  const { groups } = await json(['audit', folder, '--by', 'week', '--timezone', 'Asia/Tokyo']);
  expect(counts(groups)).toEqual([
    ['2026-12-28', 2],
    ['2027-01-04', 1],
  ]);
});

test('each path given is a source, however it is spelt, and the innermost takes a file', async () => {
  const session = (id, requests) => new Script({ id }).idle(requests).text();
  const cwd = scratch({
    'ann/x/a.jsonl': session('a', 4),
    'anna/b.jsonl': session('b', 3),
    'ann/bot/c.jsonl': session('c', 2),
    'idle/notes.txt': '',
  });
  const args = ['audit', './ann/', `${cwd}/anna`, 'ann/bot', 'idle', '-', '--by', 'source'];
  const { groups } = await json(args, { cwd, input: session('d', 1) });
  expect(groups.at(-1)).toMatchObject({ step: 'nothing', recommendation: null });
  expect(counts(groups)).toEqual([
    ['./ann/', 4],
    [`${cwd}/anna`, 3],
    ['ann/bot', 2],
    ['stdin', 1],
    ['idle', 0],
  ]);
  expect((await cli([...args, '--redact'], { cwd, input: session('d', 1) })).stdout).not.toMatch(/\bann/);
});

test.each([
  ['skill', 'attributionSkill', 'no skill'],
  ['effort', 'effort', 'not recorded'],
])('a request belongs to the %s that its row names', async (by, field, rest) => {
  const script = new Script().turn();
  for (const value of ['high', 'low', 'low']) marked(script.turn(), { [field]: value });
  expect(Object.fromEntries(counts((await audit(script.file(), by)).groups))).toEqual({ [rest]: 1, high: 1, low: 2 });
});

test('a pull request gets the work before its link, and the fixes on its branch', async () => {
  const script = new Script();
  const work = (gitBranch, requests) => {
    script.say('Next.');
    for (let made = 0; made < requests; made++) marked(script.turn(), { gitBranch });
  };
  const link = (prNumber) => script.row({ type: 'pr-link', prNumber, prRepository: 'acme/shop' });
  work('cart', 3);
  link(1);
  work('cart', 2);
  link(1);
  work('tax', 7);
  link(2);
  // A second one from the same branch.
  work('tax', 11);
  link(3);
  work('main', 4);
  expect(Object.fromEntries(counts((await audit(script.file(), 'pr')).groups))).toEqual({
    'acme/shop#1': 5,
    'acme/shop#2': 7,
    'acme/shop#3': 11,
    'no pull request': 4,
  });
  expect((await cli(['audit', script.file(), '--by', 'pr', '--redact'])).stdout).not.toContain('acme');
});

test('--top cuts every grouping to its dearest rows, and one for the rest', async () => {
  const scripts = [1, 2, 3].map((at) => {
    const script = new Script({ id: `s${at}`, cwd: `/p${at}`, startMs: Date.parse(`2026-0${at}-10T12:00:00Z`) });
    for (let turn = 0; turn < at; turn++) marked(script.turn(), { gitBranch: `b${at}`, attributionSkill: `k${at}` });
    return script;
  });
  const assessment = await assess(folderOf(scripts));
  for (const by of ['session', 'prompt', 'skill', 'project', 'branch', 'day', 'week', 'month', 'block']) {
    const text = toMarkdown(groupSections(await buildAudit(assessment, { by, top: 1 }), 1));
    // One request costs $0.052, and each further one about $0.0045.
    expect(text, by).toMatch(/0\.061[\s\S]*2 more.*0\.11/);
    expect(text, by).not.toMatch(/0\.052|0\.05[67]/);
  }
});

test("each source has the step and the saving of its own report, and none has another's", async () => {
  const paused = [1, 2, 3].map((at) => busy(`a${at}`, { pauseSeconds: 900 }));
  const quick = [1, 2, 3].map((at) => busy(`b${at}`, { ttl: '1h' }));
  const content = [1, 2, 3].map((at) => busy(`c${at}`));
  const folders = [paused, quick, content].map(folderOf);
  const { groups } = await buildAudit(await assess(folders), { by: 'source', top: 0, paths: folders });
  const rows = folders.map((folder) => groups.find(({ key }) => key === folder));
  expect(rows.map(({ step }) => step)).toEqual([
    'hookreplay apply --policy cache-ttl:main=1h',
    'hookreplay apply --policy cache-ttl:main=5m',
    'nothing',
  ]);
  for (const [at, folder] of folders.entries())
    expect(rows[at].savingUsd).toBeCloseTo((await replay(folder, [], { search: true })).recommendation.savingUsd, 9);
});
