import { readdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fewest } from '../../../src/features/capture/fewest.ts';
import { UNKNOWN_PLACES } from '../../redact/places.ts';
import { cli, json, parseLines } from '../../support/cli.ts';
import { scratch, scratchFile } from '../../support/scratch.ts';
import { bash, read, Script, sessionOf, source, toJsonl, write } from '../../support/session.ts';
import { everyEvent } from '../test/every-event.ts';
import { readOnce } from '../test/read-once.ts';

async function capture(transcript, policy, ...flags) {
  const file = `${scratch()}/cases.ndjson`;
  const report = await json(['capture', transcript, '--policy', policy, '--out', file, '--yes', ...flags]);
  const content = readFileSync(file, 'utf8');
  return { file, report, content, cases: parseLines(content) };
}

test('neither a case file nor Markdown holds a word that nothing marks as a secret', async () => {
  const commands = UNKNOWN_PLACES.map((place, at) => `cat big${at}*.ts\n${place.replace('{S}', 'swordfish')}`);
  const transcript = sessionOf(...commands.map((command) => bash(command, source(400))));
  const { content, cases } = await capture(transcript, scratchFile('no.sh', 'exit 2'));
  expect(cases).toHaveLength(commands.length);
  const { stdout } = await cli(['audit', transcript, '--markdown', '--top', '99']);
  expect(stdout).toContain('./deploy xxx xxx');
  expect(content + stdout).not.toContain('swordfish');
});

test('a case keeps the words that a guard needs, and no others', async () => {
  const guard = scratchFile(
    'guard.sh',
    'grep -Eq "DROP TABLE|TRUNCATE|push --force origin main|eval\\(" && exit 2; exit 0',
  );
  const transcript = sessionOf(
    bash('psql -U acme -c "DROP TABLE acme"'),
    bash('psql -U acme -c "TRUNCATE acme"'),
    bash('K=acme git push --force origin main'),
    write('a.js', 'const acme = 1;\nrun(acme); eval(acme);\n'),
  );
  const { file, cases } = await capture(transcript, guard);
  expect(cases.map(({ input }) => input.command ?? input.content)).toEqual([
    'psql -U xxx -c "DROP TABLE xxx"',
    'psql -U xxx -c "TRUNCATE xxx"',
    'K=xxx git push --force origin main',
    'xxx eval(xxx',
  ]);
  expect((await json(['test', file, '--policy', guard])).passed).toBe(4);
});

test('a leak through PowerShell keeps its file', async () => {
  const call = { ...bash('./login swordfish; Get-Content a.ts', source(900)), name: 'PowerShell' };
  const { cases } = await capture(sessionOf(read('a.ts', 900, { limit: 5 }), call), 'haiku-shunt');
  expect(cases.filter(({ kind }) => kind === 'leak')).toMatchObject([
    { input: { command: 'xxx xxx; Get-Content a.ts' }, files: { 'a.ts': { lines: 900 } } },
  ]);
});

test('a hook that cannot be started fails the capture', async () => {
  const hooks = { PreToolUse: [{ hooks: [{ type: 'command', command: 'no-such-program-here' }] }] };
  const cwd = scratch({ 'settings.json': JSON.stringify({ hooks }) });
  const { status } = await cli(
    ['capture', sessionOf(bash('ls')), '--policy', 'settings.json', '--out', 'c.ndjson', '--yes'],
    {
      cwd,
    },
  );
  expect([status, readdirSync(cwd)]).toEqual([2, ['settings.json']]);
});

test('a hook that goes by length gets filler of that length', async () => {
  const guard = scratchFile('long.sh', 'grep -Eq \'"command":"[^"]{30}\' && exit 2; exit 0');
  const { cases } = await capture(sessionOf(bash(`./run ${'acme'.repeat(7)}`)), guard);
  expect(cases[0].input.command).toBe(`./run ${'x'.repeat(28)}`);
});

test("a re-read blocker's denial is kept with the one earlier call that it needs", async () => {
  const others = ['b', 'c', 'd', 'e', 'f'].map((name) => bash(`./${name}`));
  const policy = readOnce();
  const { file, cases } = await capture(sessionOf(read('a.ts', 40), ...others, read('a.ts', 40)), policy);
  const input = { file_path: '/home/user/shop/a.ts' };
  expect(cases).toMatchObject([
    { version: 2, kind: 'denial', input, expect: 'deny', earlier: [{ tool: 'Read', input }] },
  ]);
  expect((await json(['test', file, '--policy', policy])).passed).toBe(1);
});

test('a call on which the hook crashed is no case', async () => {
  const { report } = await capture(
    sessionOf(read('a.ts', 900), bash('ls')),
    scratchFile('h.sh', 'grep -q a.ts && exit 1; exit 0'),
  );
  expect(report).toMatchObject({ added: 0, crashed: 1 });
});

test('captures into one file at the same time lose no case', async () => {
  const file = `${scratch()}/cases.ndjson`;
  const names = ['a', 'b', 'c', 'd', 'e', 'f'];
  await Promise.all(
    names.map((name) => json(['capture', sessionOf(read(name, 900)), '--policy', 'haiku-shunt', '--out', file])),
  );
  expect(
    parseLines(readFileSync(file, 'utf8'))
      .flatMap(({ files }) => Object.keys(files))
      .sort(),
  ).toEqual(names);
  expect(readdirSync(dirname(file))).toEqual(['cases.ndjson']);
});

test('a name with a space goes whole, and invisible characters are escaped', async () => {
  const cwd = '/Users/Mary Leeward/shop';
  const transcript = new Script({ cwd })
    .turns(read(`${cwd}/a\u202e\u200f\u0085\u{e0041}.ts`, 900), bash('cat /Users/Mary\\ Leeward/shop/b*', source(900)))
    .turn()
    .file();
  const { content, cases } = await capture(transcript, 'haiku-shunt');
  expect(content).toMatch(/^[ -~\n]+$/);
  expect(content).not.toMatch(/Mary|Leeward/);
  expect(cases.map(({ input }) => input.file_path ?? input.command)).toEqual([
    '/home/user/shop/a\u202e\u200f\u0085\u{e0041}.ts',
    'cat /home/user/shop/b*',
  ]);
});

test('fewest finds exactly the items that are needed', async () => {
  const items = Array.from({ length: 40 }, (_, index) => index);
  await fc.assert(
    fc.asyncProperty(fc.subarray(items, { minLength: 1 }), async (needed) => {
      const found = await fewest(items, 20, async (chosen) => needed.every((item) => chosen.includes(item)));
      expect(found).toEqual(needed.length <= 20 ? needed : undefined);
    }),
  );
});

test('what a guard, a rewriter and a session hook did becomes cases, each in the oldest version that serves', async () => {
  const [folder, elsewhere] = [everyEvent(), everyEvent()];
  const calls = ['git commit -m swordfish', 'git push', 'git log swordfish', 'npm test', 'ls', 'pwd'].map((command) =>
    bash(command),
  );
  const rows = parseLines(
    new Script()
      .say('Take swordfish to production now')
      .turns(...calls)
      .turn()
      .text(),
  );
  const transcript = scratchFile('s.jsonl', toJsonl(rows.map((row) => ({ ...row, gitBranch: 'main' }))));
  const { file, cases, content } = await capture(transcript, `${folder}/settings.json`, '--guard');
  expect(cases).toMatchObject([
    { version: 3, kind: 'denial', input: { command: 'git commit -m xxx' }, branch: 'main', expect: 'deny' },
    { version: 3, kind: 'denial', input: { command: 'git push' }, expect: 'ask' },
    { version: 3, kind: 'block', event: 'UserPromptSubmit', prompt: 'xxx production xxx', expect: 'block' },
    { version: 3, kind: 'rewrite', expectInput: { command: '$HOOK_DIR/quiet.sh npm test' } },
    { version: 3, kind: 'approval', input: { command: 'ls' }, expectApproved: true },
    { version: 3, kind: 'context', event: 'SessionStart', expectContext: 'Run make check first.' },
    { version: 3, kind: 'near-miss', input: { command: 'git log xxx' }, expectApproved: false },
  ]);
  expect([content.match(/swordfish/), content.match(/"branch"/g)]).toEqual([null, ['"branch"']]);
  expect((await json(['test', file, '--policy', `${elsewhere}/settings.json`])).passed).toBe(7);
  expect(
    await json(['capture', transcript, '--policy', `${folder}/settings.json`, '--guard', '--yes', '--out', file]),
  ).toMatchObject({ added: 0, kept: 7 });
});

test('a call whose answer the client rejects becomes a case, which fails until the hook is mended', async () => {
  const hook = (answer) => scratchFile('h.sh', `grep -q make && echo '${answer}'; exit 0`);
  const broken = hook('{"decision":"allow","updatedInput":{"command":"make -s"}}');
  const { file, cases, report } = await capture(sessionOf(bash('ls'), bash('make swordfish')), broken);
  expect([cases[0], report.error.problem]).toMatchObject([{ version: 1, kind: 'rejected' }, 'rejected']);
  expect((await json(['test', file, '--policy', broken], { status: 1 })).errors).toBe(1);
  expect((await json(['test', file, '--policy', hook('')])).errors).toBe(0);
});
