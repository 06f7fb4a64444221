import fc from 'fast-check';
import { expect, test } from 'vitest';
import { resolveCall } from '../../src/shell/resolve-call.ts';
import { applyDenyRules } from '../../src/user-hooks/deny-rules.ts';
import { matchesIf, parseRule } from '../../src/user-hooks/matches-call.ts';
import { replay } from '../support/replay.ts';
import { scratch } from '../support/scratch.ts';
import { CWD, read, sessionOf } from '../support/session.ts';
import { decisions, settingsFile } from './small-hooks.ts';

const HOME = '/home/dev';
const callOf = (tool, input) => ({
  tool,
  input,
  home: HOME,
  cwd: CWD,
  project: CWD,
  ...resolveCall(tool, input, CWD, HOME),
});
const denies = (lists, tool, input) =>
  applyDenyRules(
    lists.map((list) => list.map(parseRule)),
    callOf(tool, input),
  ) !== undefined;
const reads = (...patterns) => patterns.map((pattern) => `Read(${pattern})`);

// Each row is what Claude Code 2.1.358 did with these rules and a scripted model.
test.each([
  [
    ['*.pem', '!conf/ok.pem'],
    ['a.pem', 'x/conf/ok.pem'],
    ['conf/ok.pem', 'src/free.txt'],
  ],
  [['*.pem', '!/top.pem'], ['x/top.pem'], ['top.pem']],
  [['*.pem', '!./dot.pem'], ['dot.pem', 'x/dot.pem'], []],
  [['*.pem', '!test/fixtures/**', '!pub/**'], ['test/fixtures/a.pem', 'pub/a.pem', 'x/pub/a.pem'], []],
  [['*.pem', '!star/*.pem'], [], ['star/a.pem']],
  [['secrets/**', '!secrets/public/**', '!secrets/a.txt'], ['secrets/public/a', 'secrets/a.txt'], []],
  [['deep/er/**', '!deep/er/a.txt'], ['deep/er/a.txt'], []],
  [['one/*', '!one/a.txt'], ['one/b.txt'], ['one/a.txt']],
  [['!first.key', '*.key'], ['first.key'], []],
  [['/anch/*.md', '!anch/a.md'], ['anch/a.md'], []],
  [['*.cfg', '!*.x.cfg', 'again.x.cfg'], ['a.cfg', 'again.x.cfg'], ['a.x.cfg']],
  [['*.{aa,bb}', 'Fin (2024)/**', 'CASE.txt'], ['Fin (2024)/a', 'case.txt'], ['f.aa']],
  [['./only/**', 'dironly/'], ['x/only/a', 'x/dironly/a'], ['y/dironly']],
])('Read rules for %j deny %j and not %j', (patterns, denied, allowed) => {
  const isDenied = (path) => denies([reads(...patterns)], 'Read', { file_path: path });
  expect([...denied, ...allowed].filter(isDenied)).toEqual(denied);
});

test.each([
  [['Edit(*.lock)', 'Edit(!ok.lock)'], 'Write', { file_path: 'ok.lock' }, false],
  [['Edit(*.lock)', 'Read(!r.lock)'], 'Write', { file_path: 'r.lock' }, true],
  [['Write(docs/**)', 'MultiEdit(docs/**)'], 'Write', { file_path: 'docs/new.md' }, false],
  [['Grep(src/**)'], 'Grep', { pattern: 'x', path: 'src' }, false],
  [['Glob(src/**)'], 'Glob', { pattern: '*', path: 'src' }, false],
  ...['cut -c1 a.pem', 'sort a.pem', 'jq . a.pem', 'tr a b < a.pem', 'fold a.pem', 'wc -l a.pem', 'nl a.pem'].map(
    (command) => [reads('*.pem'), 'Bash', { command }, true],
  ),
  ...[
    'zcat -f a.pem',
    'dd if=a.pem',
    'echo $(<a.pem)',
    'while read l; do echo $l; done < a.pem',
    'python3 -m json.tool a.pem',
  ].map((command) => [reads('*.pem'), 'Bash', { command }, false]),
])('as in that client, %j denies %s %j: %s', (rules, tool, input, expected) => {
  expect(denies([rules], tool, input)).toBe(expected);
});

test('rules do not see through a wrapper, and a ! does not reach into another file', () => {
  expect(denies([reads('src/**')], 'Bash', { command: 'rtk read src/a.ts; rtk proxy cat src/a.ts' })).toBe(false);
  expect(denies([reads('*.usr'), reads('!u.usr')], 'Read', { file_path: 'u.usr' })).toBe(true);
});

test('a pattern that starts with ! never denies more, and fires no hook', () => {
  const paths = fc
    .array(fc.constantFrom('a', 'b', 'c.ts'), { minLength: 1, maxLength: 3 })
    .map((names) => names.join('/'));
  const patterns = fc
    .tuple(
      fc.constantFrom('', '/', './', '~/', '//'),
      fc.array(fc.constantFrom('a', 'b', '*', '**', '*.ts'), { minLength: 1, maxLength: 3 }),
    )
    .map(([start, names]) => start + names.join('/'));
  fc.assert(
    fc.property(fc.array(patterns, { maxLength: 3 }), patterns, paths, (before, negated, file_path) => {
      const [without, added] = [before, [...before, `!${negated}`]].map((list) =>
        denies([reads(...list)], 'Read', { file_path }),
      );
      expect(added && !without).toBe(false);
      expect(matchesIf(`Read(!${negated})`, callOf('Read', { file_path }))).toBe(false);
    }),
  );
});

test("one leading slash starts at the project, but in the user's file at their Claude Code folder", async () => {
  const settings = JSON.stringify({ permissions: { deny: ['Read(/plans/**)'] } });
  const history = sessionOf(read('plans/a.md', 1), read('/home/dev/.claude/plans/a.md', 1));
  const ofProject = scratch({ '.claude/settings.json': settings });
  const ofUser = scratch({ 'settings.json': settings, '.credentials.json': '' });
  expect(decisions(await replay(history, [`${ofProject}/.claude/settings.json`]))).toEqual(['deny', 'allow']);
  expect(decisions(await replay(history, [`${ofUser}/settings.json`]))).toEqual(['allow', 'deny']);
});

test('a rule that the client never consults is warned of', async () => {
  const { warnings } = await replay(sessionOf(read('a.ts', 1)), [
    settingsFile({}, { permissions: { deny: ['Write', 'Write(docs/**)'] } }),
  ]);
  expect(warnings).toMatchObject([{ code: 'inert-deny-rule', count: 1, message: expect.stringContaining('rule 2') }]);
});
