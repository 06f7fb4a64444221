import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { replay } from '../support/replay.ts';
import { scratch, scratchFile } from '../support/scratch.ts';
import { bash, read, Script, sessionOf, source } from '../support/session.ts';
import { cli, hookFile, json, settingsFile } from './small-hooks.ts';

describe('a program that cannot be started', () => {
  const history = () => sessionOf(bash('ls'), read('a.ts', 9), read('b.ts', 9), read('c.ts', 9));
  const missing = () => settingsFile({ 'PreToolUse Bash': 'no-such-program' });

  test.each([
    ['alone', missing],
    ['as a filter', () => 'filter:no-such-program'],
    ['beside a hook that works', () => settingsFile({ 'PreToolUse Bash': 'no-such-program', PreToolUse: 'true' })],
    ['joined to one', () => `${missing()}+${scratchFile('ok.sh', 'true')}`],
    ['at the start of a session', () => settingsFile({ SessionStart: 'no-such-program', PreToolUse: 'true' })],
  ])('gets no verdict and exits 2, %s', async (_, policy) => {
    const { policies, recommendation } = await json([history(), '--policy', policy()], { status: 2 });
    expect(policies[0]).toMatchObject({
      verdict: null,
      verdictReason: expect.stringContaining('could not be started'),
    });
    expect(recommendation.policy).toBeNull();
  });

  test.each([['calls'], ['leaks'], ['audit'], ['diff', 'ceiling']])('fails %s too', async (command, other) => {
    const args = command === 'diff' ? [other, missing(), history()] : [history(), '--policy', missing()];
    expect(await cli([command, ...args])).toMatchObject({ status: 2, stderr: expect.stringContaining('never ran') });
  });
});

test.each([
  ['a', 'skip'],
  ['[ab]', null],
])('a hook that crashes on %s of a, b and c has the verdict %s, whatever runs beside it', async (crashes, verdict) => {
  const settings = settingsFile({ PreToolUse: [`! grep -q 'echo ${crashes}'`, 'true', 'exit 0'] });
  const sessions = ['a', 'b', 'c'].map((id) =>
    new Script({ id })
      .turn(bash(`echo ${id}`))
      .turn()
      .file(),
  );
  expect((await replay(sessions, [settings])).policies[0].verdict).toBe(verdict);
});

test('a hook whose matcher fits nothing is not said to have been asked', async () => {
  const { stdout } = await cli([sessionOf(bash('ls')), '--policy', settingsFile({ 'PreToolUse bash': 'exit 2' })]);
  expect(stdout).toContain('It matches no call or event');
});

test("a settings file's plugins are not left out silently", async () => {
  const settings = settingsFile({ PreToolUse: 'true' }, { enabledPlugins: { 'a@b': true } });
  const { warnings } = await replay(sessionOf(bash('ls')), [settings]);
  expect(warnings).toMatchObject([{ code: 'hook-not-replayed', message: expect.stringContaining('enabledPlugins') }]);
});

describe('a guard', () => {
  const guard = () =>
    hookFile(`const { command = '' } = event.tool_input;
if (command.startsWith('rm')) deny('No removing: ' + command);
if (command.startsWith('git push')) deny('Ask first.');`);
  const history = () => sessionOf(bash('git push'), bash('rm -r one'), bash('ls'), bash('rm two'));

  test('is listed by reason with file and line, and gets no dollars', async () => {
    const [file, policy] = [history(), guard()];
    const { policies } = await json([file, '--policy', policy]);
    expect(policies[0]).toMatchObject({ guard: true, verdict: null, denials: 3 });
    expect(policies[0].stopped.map(({ count, examples }) => [count, examples.map(({ source }) => source)])).toEqual([
      [2, [`${file}:4`, `${file}:8`]],
      [1, [`${file}:2`]],
    ]);
    const { stdout } = await cli([file, '--policy', policy]);
    expect(stdout).toMatch(/2× No removing[\s\S]*rm two\s+\S+s1\.jsonl:8[\s\S]*1× Ask first/);
    // The actual bill is the only amount.
    expect(stdout.match(/\$\d/g)).toHaveLength(1);
  });

  test('that exits 2 is quoted without its own command, and diff gives it no dollars', async () => {
    const settings = settingsFile({ PreToolUse: 'if grep -q "git push"; then echo Ask first. >&2; exit 2; fi' });
    expect((await cli([history(), '--policy', settings])).stdout).toMatch(/Denies +1× Ask first\./);
    const { stdout } = await cli(['diff', settings, guard(), history()]);
    expect(stdout).toMatch(/Denied +1 +3[\s\S]*The old side has no bill: it is a guard/);
    expect(stdout).not.toContain('Simulated bill');
  });

  test('of deny rules is listed by rule', async () => {
    const deny = ['Read(keys/**)', 'Read(certs/**)', 'Bash(rm *)'];
    const file = sessionOf(read('keys/a', 2), bash('cat keys/b'), read('certs/a', 2));
    const { policies } = await replay(file, [settingsFile({}, { permissions: { deny } })]);
    expect(policies[0].stopped.map(({ hookReason, count }) => [hookReason, count])).toEqual([
      ['The deny rule Read(keys/**)', 2],
      ['The deny rule Read(certs/**)', 1],
    ]);
  });

  test('has its added text and later blocks counted beside its denials', async () => {
    const settings = settingsFile({
      PreToolUse: hookFile("answer({ additionalContext: 'Careful.' });"),
      PostToolUse: 'if grep -q "git push"; then echo Undo it. >&2; exit 2; fi',
    });
    const { stdout } = await cli([history(), '--policy', settings], { env: { COLUMNS: '120' } });
    expect(stdout).toMatch(/Denied +Blocked +Added.*\n.*json +0 +1 +4 /);
    expect(stdout).toMatch(/Blocks +1× Undo it\./);
  });
});

describe('a hook that rewrites commands', () => {
  const wrapper = (program = 'rtk') =>
    hookFile(`const { command } = event.tool_input;
if (command.startsWith('git')) answer({ updatedInput: { command: '${program} ' + command } });`);
  const history = () =>
    new Script()
      .turn(bash('git log', source(100), { tokens: 1000 }))
      .turn(bash('make', source(100), { tokens: 1000 }))
      .idle(3)
      .file();

  test('gets the most that it could save, and no verdict', async () => {
    const { policies } = await json([history(), '--policy', wrapper()]);
    expect(policies[0]).toMatchObject({ verdict: null, unpricedRewrites: 1 });
    // 1,000 tokens, written once at $5 a million and read three times at $0.20.
    expect(policies[0].maxSavingUsd).toBeCloseTo(0.0056, 6);
  });

  test('with a filter is priced on the rewritten calls alone, and nothing is run', async () => {
    const mark = `${scratch()}/ran`;
    const { policies, calls } = await replay(history(), [
      `${wrapper(`touch ${mark};`)}+filter:head -n 1`,
      'filter:head -n 1',
    ]);
    expect(calls.map((call) => Object.values(call.policies).map(({ replaced }) => replaced))).toEqual([
      [true, true],
      [false, true],
    ]);
    expect(policies[0]).toMatchObject({ unpricedRewrites: 0, maxSavingUsd: null, verdictReason: null });
    expect(policies[0].losses).toMatchObject([
      { count: 99, lines: [{ output: expect.stringContaining('value1 ') }, {}, {}] },
    ]);
    expect(existsSync(mark)).toBe(false);
  });

  const adding = (text) => hookFile(`answer({ additionalContext: '${text}' });`);

  test.each([
    ['another filter', () => ['filter:head -n 1', 'filter:tail -n 1'], 2],
    ['another limit', () => ['output-limit', 'filter:head -n 1'], 2],
    ['another wrapper', () => [wrapper('a'), wrapper('b')], 1],
    ['other added text', () => [adding('one'), adding('two')], 2],
    ['the same output', () => ['filter:head -n 1', 'filter:sed -n 1p'], 0],
    ['the same wrapper', () => [wrapper(), wrapper()], 0],
  ])('diff with %s', async (_, sides, changed) => {
    const diff = await json(['diff', ...sides(), history()], { status: changed > 0 ? 1 : 0 });
    expect([diff.differs, diff.replacedDifferently.length]).toEqual([changed > 0, changed]);
  });
});

test('a transcript given as a case file is called no case, by test and by capture', async () => {
  const [file, other] = [sessionOf(bash('ls')), sessionOf(bash('ls'))];
  for (const args of [
    ['test', file],
    ['capture', other, '--out', file],
  ]) {
    const { status, stderr } = await cli([...args, '--policy', 'haiku-shunt']);
    expect([status, stderr]).toEqual([2, expect.stringContaining('s1.jsonl:1: this is not a test case')]);
  }
});

test("a guard's added text is priced apart from its denials", async () => {
  const history = sessionOf(bash('ls'), bash('git push', source(100)), bash('ls'));
  const start = { SessionStart: `echo ${'remember '.repeat(200)}` };
  const [alone, guarded] = await Promise.all(
    [{}, { permissions: { deny: ['Bash(git push*)'] } }].map((more) => replay(history, [settingsFile(start, more)])),
  );
  expect(guarded.policies[0]).toMatchObject({ guard: true, denials: 1, verdict: null });
  expect(guarded.policies[0].addedTextUsd).toBeGreaterThan(0.001);
  expect(guarded.policies[0].addedTextUsd).toBeCloseTo(alone.policies[0].expectedUsd - alone.actual.costUsd, 9);
});

test('a malformed deny rule is warned of', async () => {
  const settings = settingsFile({}, { permissions: { deny: ['mcp__db__*', 'Bash(git diff', 'Read(./.env)'] } });
  const { warnings } = await replay(sessionOf(bash('git diff')), [settings]);
  expect(warnings).toMatchObject([{ code: 'bad-deny-rule', count: 1, message: expect.stringContaining('rule 2') }]);
});
