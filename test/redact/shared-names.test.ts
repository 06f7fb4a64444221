import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { homeHider } from '../../src/redact/home-folders.ts';
import { scrub } from '../../src/redact/scrub.ts';
import { cli } from '../support/cli.ts';
import { scratch } from '../support/scratch.ts';
import { read, Script } from '../support/session.ts';

test.each([
  ['/srv/people/kim/.claude/projects/-srv-people-kim-shop/a.jsonl:3', '~/.claude/projects/~-shop/a.jsonl:3'],
  ['/srv/people/kimberly/a /x/srv/people/kim', '/srv/people/kimberly/a /x/srv/people/kim'],
  ['cat /Users/alice/x /home/bob/y /root/z', 'cat ~/x ~/y ~/z'],
  ['C:\\Users\\Ann Lee\\shop', '~\\shop'],
  ['c:\\users\\bob\\shop and C:/Users/bob/a', '~\\shop and ~/a'],
  ['cat /c/Users/bob/a /mnt/c/Users/bob/b /export/home/bob/c', 'cat ~/a ~/b ~/c'],
  ['\\\\wsl.localhost\\Ubuntu\\home\\bob\\shop', '~\\shop'],
  ['it failed in C:\\Users\\Jo Bloggs\\shop', 'it failed in ~\\shop'],
  ['logs/C--Users-Jo-Bloggs-shop/a.jsonl', 'logs/~-shop/a.jsonl'],
  ['/tmp/claude-501/-Users-Jo-Bloggs-shop/out', '/tmp/claude-501/~-shop/out'],
  ['logs/-home-mary-lee-shop/a.jsonl logs/-Users-bob/a logs/-root-shop', 'logs/~-…/a.jsonl logs/~/a logs/~-shop'],
  ['src/home/page.tsx my-home-page --home-dir /users/7', 'src/home/page.tsx my-home-page --home-dir /users/7'],
])('%j is shared as %j', (text, shared) => {
  expect(homeHider([text, 'C:\\Users\\Jo Bloggs'], '/srv/people/kim/')(text)).toBe(shared);
});

test('a home at the root of a disk hides nothing', () => {
  for (const home of ['/', '', 'C:\\']) expect(homeHider([], home)('C:\\a /b-c')).toBe('C:\\a /b-c');
});

test('no part of a user name is left in a path or a project folder, whether or not the name is known', () => {
  const word = fc.stringMatching(/^zq[a-z]{2,5}$/);
  const name = fc.tuple(word, fc.constantFrom('', '.', '-', '_', ' ', 'é'), word).map((parts) => parts.join(''));
  const parent = fc.constantFrom('/home/', '/Users/', 'C:\\Users\\', '/mnt/c/Users/');
  fc.assert(
    fc.property(parent, name, fc.boolean(), (start, user, known) => {
      const project = `${start}${user}${start.at(-1)}shop`;
      const folder = `logs/${project.replace(/[^A-Za-z0-9]/g, '-')}/a.jsonl`;
      const hide = homeHider(known ? [project] : [], '/');
      expect(hide(project)).toBe(`~${start.at(-1)}shop`);
      expect(hide(folder)).toBe(known ? 'logs/~-shop/a.jsonl' : 'logs/~-…/a.jsonl');
    }),
    { seed: 1, numRuns: 60 },
  );
});

test('titles and prompts are replaced wherever they stand, unless they are asked for', async () => {
  const at = { sessionId: 'abcdef0123', project: '/home/bob/shop', startMs: new Date(2026, 5, 1, 12).getTime() };
  const model = {
    sessions: [
      { ...at, title: 'Sack Ann' },
      { ...at, project: '/home/bob', title: null },
    ],
    deep: { examples: [{ ...at, number: 4, prompt: 'Sack Ann' }, { prompt: 'Sack Ann' }] },
  };
  const shared = await scrub(model, { shared: true });
  expect(shared.sessions.map(({ title }) => title)).toEqual([
    'shop · 2026-06-01 · abcdef01',
    '~ · 2026-06-01 · abcdef01',
  ]);
  expect(shared.deep.examples.map(({ prompt }) => prompt)).toEqual(['Prompt 4 in shop · 2026-06-01 · abcdef01', 'xxx']);
  expect(JSON.stringify(await scrub(model, { shared: true, titles: true })).match(/Sack Ann/g)).toHaveLength(3);
  expect(await scrub(model, {})).toEqual(model);
});

test('Markdown and the page hold no title and no home folder, while JSON and the terminal keep both', async () => {
  const script = new Script({ id: 'abcdef0123', cwd: '/Users/mary.lee/shop' })
    .row({ type: 'custom-title', customTitle: 'Sack Ann' })
    .turns(read('/Users/mary.lee/shop/a.ts', 900))
    .idle(2);
  const home = scratch({ '.claude/projects/-Users-mary-lee-shop/abcdef0123.jsonl': `${script.text()}torn` });
  const options = { env: { HOME: home, CLAUDE_CONFIG_DIR: `${home}/.claude` } };
  const [markdown, json] = await Promise.all([
    cli(['audit', '--details', '--markdown'], options),
    cli(['audit', '--json', '--html', `${home}/page.html`], options),
  ]);
  for (const shared of [markdown.stdout.replaceAll('\\', ''), readFileSync(`${home}/page.html`, 'utf8')]) {
    expect(shared).not.toMatch(/Sack Ann|\bmary|\blee\b/);
    expect(shared).not.toContain(home);
    expect(shared).toContain('shop · 2026-06-01 · abcdef01');
    expect(shared).toContain('~/.claude/projects/~-');
  }
  for (const kept of ['Sack Ann', '/Users/mary.lee/shop', home]) expect(json.stdout).toContain(kept);
});

test("a hook's words about a prompt are shared in neither Markdown nor JUnit", async () => {
  const command = 'printf "No to " >&2; sed \'s/.*"prompt":"//; s/".*//\' >&2; exit 2';
  const cwd = scratch({
    'settings.json': JSON.stringify({ hooks: { UserPromptSubmit: [{ hooks: [{ type: 'command', command }] }] } }),
    'a.jsonl': new Script().turn().say('sack Ann').turn().text(),
    'cases.ndjson':
      '{"version":3,"event":"UserPromptSubmit","prompt":"sack Ann","expect":"block","expectReason":"never"}',
  });
  const report = ['a.jsonl', '--policy', 'settings.json', '--yes', '--markdown'];
  const [plain, titled, tested] = await Promise.all([
    cli(report, { cwd }),
    cli([...report, '--titles'], { cwd }),
    cli(['test', 'cases.ndjson', '--policy', 'settings.json', '--junit', 'junit.xml'], { cwd }),
  ]);
  for (const own of [titled, tested]) expect(own.stdout).toContain('No to sack');
  for (const shared of [plain.stdout, readFileSync(`${cwd}/junit.xml`, 'utf8')]) {
    expect(shared).toContain('xxx');
    expect(shared).not.toContain('sack');
  }
});
