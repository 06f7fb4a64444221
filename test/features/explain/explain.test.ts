import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { scriptArguments } from '../../../src/user-hooks/find-scripts.ts';
import { mayKeepState } from '../../../src/user-hooks/keeps-state.ts';
import { scratch, scratchFile } from '../../support/scratch.ts';
import { bash, read, Script, sessionOf, source } from '../../support/session.ts';
import { cli, hookFile, json, settingsFile } from '../../user-hooks/small-hooks.ts';

const LONG = `#!/bin/sh
file=$(sed -n 's/.*"file_path":"\\([^"]*\\)".*/\\1/p')
[ -f "$file" ] && [ $(wc -l < "$file") -gt 350 ] || exit 0
echo checked; echo 'Too long.' >&2; exit 2`;
const history = () =>
  new Script()
    .turn(bash('ls'))
    .turn(read('a.ts', 900, { limit: 400, tokens: 5000 }))
    .idle(3)
    .file();
const explain = (where, policy, ...more) => json(['explain', where, '--policy', policy, ...more]);

test('a call is found by its line, by that of its result and by its id, and is priced as the report prices it', async () => {
  const [file, hook] = [history(), scratchFile('h.sh', LONG)];
  const found = await explain(`${file}:4`, hook);
  expect(found).toMatchObject({
    decision: 'deny',
    source: `${file}:4`,
    input: { hook_event_name: 'PreToolUse', tool_name: 'Read', tool_input: { limit: 400 } },
    files: [{ path: '/home/dev/shop/a.ts', standIn: true, lines: 900 }],
    runs: [{ command: hook, exitCode: 2, stdout: 'checked\n', stderr: 'Too long.\n', reading: 'It denies the call.' }],
    bill: { result: { tokens: 5000 } },
  });
  const [whole] = (await json([file, '--policy', hook])).policies;
  expect([whole.denials, found.bill.savingUsd]).toEqual([1, expect.closeTo(whole.savingUsd, 9)]);
  for (const args of [
    [`${file}:5`, hook],
    [found.input.tool_use_id, hook, dirname(file)],
  ])
    expect((await explain(...args)).source).toBe(`${file}:4`);
});

test('where a policy does nothing, nothing is saved, whatever it does to other calls', async () => {
  expect(await explain(`${history()}:2`, scratchFile('h.sh', LONG))).toMatchObject({
    decision: 'allow',
    bill: { savingUsd: 0 },
  });
});

test('a rewrite that leaves a field out is said to drop it', async () => {
  const screen = async (input) =>
    (await cli(['explain', `${history()}:4`, '--policy', hookFile(`answer({ updatedInput: ${input} });`)])).stdout;
  expect(await screen('{ file_path: event.tool_input.file_path }')).toMatch(/Drops +limit:/);
  expect(await screen('{ ...event.tool_input, limit: 9 }')).not.toContain('Drops');
});

test('a hook with state meets the earlier calls first, unless --alone', async () => {
  const [where, hook] = [`${history()}:4`, scratchFile('h.sh', '[ ! -f ~/seen ] || exit 2; : > ~/seen')];
  expect((await explain(where, hook)).decision).toBe('deny');
  expect((await explain(where, hook, '--alone')).decision).toBe('allow');
});

test.each([
  ['h.sh', LONG, false],
  ['h.py', 'import json, sys\nif len(json.load(sys.stdin)) > 9: sys.exit(2)', false],
  ['h.sh', 'cat >> "$HOME/log"', true],
  ['h.sh', 'sed -i 1d ~/quota', true],
  ['h.py', 'import shelve', true],
  ['h.cjs', "require('node:fs').writeFileSync('seen', '')", true],
])('%s holding %j may keep state: %s', (name, code, expected) => {
  expect(mayKeepState({ argv: scriptArguments(scratchFile(name, code)) })).toBe(expected);
});

test('late in a long session, a hook with no state is spared most earlier calls, and that is said', async () => {
  const file = sessionOf(...Array.from({ length: 60 }, () => bash('ls')));
  expect(await explain(`${file}:120`, scratchFile('h.sh', 'exit 2'))).toMatchObject({
    decision: 'deny',
    notGiven: expect.arrayContaining([expect.stringContaining('were not replayed')]),
  });
});

test('a built-in shows its rule, and a deny rule itself', async () => {
  const file = sessionOf(read('a.ts', 900), bash('cat a.ts | cat', source(900)));
  expect(await explain(`${file}:4`, 'spotify-shunt')).toMatchObject({
    reason: 'pipe-or-redirect',
    rule: expect.stringContaining('always passes'),
    options: { minLines: 350 },
    files: [{ lines: 900 }],
    runs: [],
    leak: expect.any(String),
  });
  const rules = settingsFile({}, { permissions: { deny: ['Read(*.ts)'] } });
  expect((await explain(`${file}:2`, rules)).rule).toBe('The deny rule Read(*.ts)');
});

test('a prompt shows its hook, and an output its filter', async () => {
  const file = sessionOf(bash('make', 'one\ntwo'));
  const prompt = await explain(`${file}:1`, settingsFile({ UserPromptSubmit: 'echo Be brief.' }));
  expect(prompt).toMatchObject({ on: 'UserPromptSubmit', context: expect.stringContaining('Be brief.') });
  expect(prompt.bill.savingUsd).toBeLessThan(0);
  expect(await explain(`${file}:2`, 'filter:head -n 1')).toMatchObject({
    shown: 'one',
    runs: [{ stdin: 'one\ntwo\n', stdout: 'one\n' }],
  });
});

test("a case's line shows what is wrong with an answer", async () => {
  const item = { version: 1, tool: 'Bash', input: { command: 'ls' }, expect: 'deny' };
  const cases = scratchFile('c.ndjson', `\n${JSON.stringify(item)}\n`);
  const { stdout } = await cli(['explain', `${cases}:2`, '--policy', hookFile("console.log('hi'); deny('no');")]);
  expect(stdout).toMatch(
    /allow .*the case expects deny[\s\S]*Stdin[\s\S]*Stdout +hi[\s\S]*To mend +It prints other text/,
  );
});

test('--keep leaves the tree as the hook found it, and a command that runs the hook as it is now', async () => {
  const [TMPDIR, hook] = [
    scratch(),
    scratchFile('h.sh', `${LONG.replace('echo checked', '[ -f ~/seen ] || echo first; : > ~/seen')}`),
  ];
  const env = { TMPDIR };
  const { kept, input } = await json(['explain', `${history()}:4`, '--policy', hook, '--keep'], { env });
  const again = () =>
    spawnSync('sh', ['-c', kept.again], { encoding: 'utf8', env: { ...env, PATH: process.env.PATH, HOME: scratch() } });
  expect(again()).toMatchObject({ status: 2, stdout: 'first\n', stderr: 'Too long.\n' });
  writeFileSync(hook, readFileSync(hook, 'utf8').replace('350', '1000'));
  expect(again().status).toBe(0);
  expect([existsSync(input.tool_input.file_path), readdirSync(TMPDIR).length]).toEqual([true, kept.folders.length]);
});

test.each([
  [(file) => [`${file}:99`], 'nearest call is at line 4'],
  [(file) => [file], 'Name a line'],
  [(file) => [`${file}.gone:2`], 'no file'],
  [(file) => ['toolu_none', file], 'No call has the id'],
])('a wrong place is named (%#)', async (argsOf, message) => {
  const result = await cli(['explain', ...argsOf(history()), '--policy', 'haiku-shunt']);
  expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});
