import { readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { callId, versionFor } from '../../../src/cases/case.ts';
import { checkCase } from '../../../src/cases/case-schema.ts';
import { differences } from '../../../src/cases/expectations.ts';
import { cli, json, ROOT, start } from '../../support/cli.ts';
import { scratch, scratchFile } from '../../support/scratch.ts';
import { toJsonl } from '../../support/session.ts';
import { everyEvent } from './every-event.ts';

const STORED = `${ROOT}test/features/test/cases-v3.ndjson`;
const ls = { tool: 'Bash', input: { command: 'ls' } };
const printing = (text) => scratchFile('hook.sh', `#!/bin/sh\ncat >/dev/null\ncat <<'EOF'\n${text}\nEOF\n`);

describe('version 3', () => {
  test('a stored file still opens whole, and nothing is found in it', async () => {
    const report = await json(['test', STORED, '--policy', `${everyEvent()}/settings.json`]);
    expect(report).toMatchObject({ passed: 15, errors: 0, warnings: [] });
  });

  test('a hook that does nothing fails every case that wants something, and --update accepts that', async () => {
    const file = scratchFile('c.ndjson', readFileSync(STORED));
    const args = ['test', file, '--policy', printing('')];
    const { cases } = await json(args, { status: 1 });
    expect(cases.flatMap(({ status }, at) => (status === 'passed' ? at + 1 : []))).toEqual([4, 6, 13]);
    await json([...args, '--update']);
    expect(await json(args)).toMatchObject({ passed: 15, knownFaults: 6 });
  });

  test('a bare script runs on the event of each case, and a failure says what was there', async () => {
    const file = scratchFile(
      'c.ndjson',
      toJsonl([
        { version: 3, event: 'SessionStart', expectContext: 'make check' },
        { version: 3, event: 'SessionStart', expectContext: 'hook' },
        { version: 3, tool: 'Bash', input: { command: 'git push' }, expect: 'deny' },
      ]),
    );
    const { stdout, status } = await cli(['test', file, '--policy', `${everyEvent()}/hook.sh`], {
      env: { COLUMNS: '300' },
    });
    expect(status).toBe(1);
    expect(stdout).toMatch(
      /:2 expected context with "hook", got "Today is [\s\S]*:3 expected deny, got ask[\s\S]*1 passed/,
    );
  });

  test('after a Write, a hook finds the file where the response says it is', async () => {
    const linter = `#!/usr/bin/env node
const fs = require('node:fs');
console.error(fs.readFileSync(JSON.parse(fs.readFileSync(0, 'utf8')).tool_response.filePath, 'utf8'));
process.exit(2);`;
    const input = { file_path: 'src/a.js', content: 'var old;' };
    const item = { version: 3, event: 'PostToolUse', tool: 'Write', input, expect: 'block', expectReason: 'var old;' };
    const args = ['test', scratchFile('c.ndjson', toJsonl([item])), '--policy', scratchFile('lint.cjs', linter)];
    expect((await json(args)).passed).toBe(1);
  });

  test("one case's event does not reach a lone script in another case", async () => {
    const cases = [
      { version: 3, event: 'SessionStart', expect: 'allow' },
      { version: 3, ...ls, expect: 'allow' },
    ];
    const { health } = await json(['test', scratchFile('c.ndjson', toJsonl(cases)), '--policy', printing('')]);
    expect(health.runs).toBe(2);
  });

  test.each([
    [{ command: 'b' }, { command: 'b', timeout: 5 }, true],
    [{ command: 'b' }, { command: 'b' }, true],
    [{ command: 'b', timeout: 5 }, { command: 'b' }, false],
    [{ command: 'b' }, { command: 'b', timeout: 6 }, false],
    [{ command: 'b' }, { command: 'b', dangerouslyDisableSandbox: true }, false],
    [{ command: 'b' }, { command: 'b c' }, false],
    [{ file_path: 'a.ts' }, { file_path: '/home/user/project/a.ts' }, true],
  ])('expectInput %j against %j holds: %s', (expectInput, input, holds) => {
    const item = { version: 3, tool: 'Bash', input: { command: 'a', timeout: 5 }, expectInput };
    expect(differences(item, { input }).length === 0).toBe(holds);
  });

  test('a case gets the oldest version that serves, and keeps the id that it had', () => {
    const more = [{}, { output: '' }, { expect: 'ask' }, { branch: 'main' }, { files: { a: { text: '' } } }];
    expect(more.map((fields) => versionFor({ ...ls, ...fields }))).toEqual([1, 2, 3, 3, 3]);
    expect([1, 3].map((version) => callId({ ...ls, version }))).toEqual(Array(2).fill('442157a468c8'));
    expect(callId({ ...ls, version: 3, branch: 'main' })).not.toBe('442157a468c8');
  });
});

test.each([
  [{ ...ls, version: 1, expect: 'allow', expected: 'deny' }, 'there is no "expected"'],
  [{ ...ls, version: 2, expect: 'allow', output: '', expectOuput: '' }, 'there is no "expectOuput"'],
  [{ ...ls, version: 3, expect: 'allow', Expect_reason: 'x' }, 'there is no "Expect_reason"'],
  [{ ...ls, version: 1, expect: 'allow', expectOutput: '' }, '"expectOutput" needs "version":2'],
  [{ ...ls, version: 2, expect: 'deny', expectReason: 'x' }, '"expectReason" needs "version":3'],
  [{ ...ls, version: 2, expect: 'ask' }, 'needs "version":3'],
  [{ version: 1, event: 'Stop', expect: 'allow' }, 'needs "version":3'],
  [{ ...ls, version: 2, expect: 'allow', earlier: [{ ...ls, expect: 'deny' }] }, 'not checked in an earlier call'],
  [{ ...ls, version: 3 }, 'a case needs expect'],
  [{ version: 3, event: 'sessionStart', expect: 'allow' }, 'SessionStart'],
  [{ version: 3, event: 'SessionStart', expectContext: '' }, 'is empty'],
  [{ version: 3, event: 'Stop', prompt: 'x', expect: 'allow' }, 'prompt needs'],
  [{ version: 3, event: 'Stop', expect: 'ask' }, 'only a PreToolUse hook'],
  [{ version: 3, prompt: 'x', expect: 'block' }, 'give event'],
  [{ ...ls, version: 3, expect: 'allow', files: { a: { lines: 1, content: 'x' } } }, 'content'],
  [{ ...ls, version: 3, expect: 'allow', files: { a: {} } }, 'either lines or text'],
  [{ ...ls, version: 3, event: 'PostToolUse', exitCode: 1, expect: 'allow' }, 'PostToolUseFailure'],
])('%j is refused: %s', (item, message) => {
  expect(() => checkCase(item, 'c:1')).toThrow(message);
});

describe('output that the client would not follow', () => {
  const file = () =>
    scratchFile('c.ndjson', toJsonl(['allow', 'deny'].map((expect) => ({ ...ls, version: 1, expect }))));

  test.each([
    '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow",}',
    '{"decision":"deny"}',
    '{"hookSpecificOutput":{"permissionDecision":"deny"}}',
    'Checking\n{"decision":"block"}',
    '{"hookSpecificOutput":{"hookEventName":"PreToolUse","updatedInput":{"cmd":"ls"}}}',
  ])('%j is an error, whatever the case expects', async (output) => {
    const { cases } = await json(['test', file(), '--policy', printing(output), '--update'], { status: 1 });
    expect(cases).toMatchObject(Array(2).fill({ status: 'error', error: { problem: 'rejected' } }));
  });

  test('a plain "allow" is only a warning', async () => {
    const args = ['test', scratchFile('c.ndjson', toJsonl([{ ...ls, version: 1, expect: 'allow' }])), '--github'];
    const { status, stdout } = await cli([...args, '--policy', printing('{"decision":"allow"}')]);
    expect([status, stdout]).toEqual([0, expect.stringMatching(/^::warning .*means "allow"/)]);
  });
});

test('--github annotates each failing line, adds to the summary, and lets no case speak to the runner', async () => {
  const cases = [
    { ...ls, version: 1, expect: 'allow' },
    { ...ls, version: 1, expect: 'deny', name: '100%, a\n::add-mask::b' },
  ];
  const workspace = scratch({ 'sub/c.ndjson': toJsonl(cases), 'summary.md': 'Earlier.\n' });
  const env = { GITHUB_WORKSPACE: workspace, GITHUB_STEP_SUMMARY: `${workspace}/summary.md` };
  const { status, stdout } = await cli(['test', 'c.ndjson', '--policy', printing(''), '--github'], {
    cwd: `${workspace}/sub`,
    env,
  });
  const [first, second, ...rest] = stdout.trimEnd().split('\n');
  expect([status, first]).toEqual([
    1,
    expect.stringMatching(/^::error file=sub\/c\.ndjson,line=2,title=100%25%2C a[^:]*::expected deny, got allow/),
  ]);
  expect(rest.at(-1)).toBe(`::${/^::stop-commands::(.+)/.exec(second)[1]}::`);
  expect(readFileSync(env.GITHUB_STEP_SUMMARY, 'utf8')).toMatch(/^Earlier\.\n[\s\S]*regressed[\s\S]*1 passed/);
});

test('--watch runs again after a change to a library of the hook or to the cases, and outlives a bad line', async () => {
  const line = toJsonl([{ ...ls, version: 1, expect: 'deny' }]);
  const hooks = { PreToolUse: [{ hooks: [{ type: 'command', command: 'bin/hook.sh' }] }] };
  const cwd = scratch({
    'c.ndjson': line,
    '.claude/settings.json': JSON.stringify({ hooks }),
    'bin/hook.sh': '#!/bin/sh\ndate +%N > "$(dirname "$0")/state.json"\n. "$(dirname "$0")/lib/rules.sh"',
    'bin/lib/rules.sh': 'exit 0',
  });
  const child = start(['test', 'c.ndjson', '--policy', '.claude/settings.json', '--watch', '--no-sandbox'], { cwd });
  onTestFinished(() => void child.kill());
  let said = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (data) => (said += data));
  const after = async (file, content, wanted) => {
    said = '';
    if (file) writeFileSync(`${cwd}/${file}`, content);
    await vi.waitFor(
      () => expect([said, said]).toEqual([wanted, 'Waiting'].map((text) => expect.stringContaining(text))),
      20_000,
    );
  };
  await after(undefined, '', '1 regressed');
  await after('bin/lib/rules.sh', 'exit 2', '1 passed');
  await after('c.ndjson', '{"version":', 'c.ndjson:1');
  await after('c.ndjson', line + line, '2 passed');
  // The hook's own state is no change.
  said = '';
  await new Promise((resolve) => setTimeout(resolve, 800));
  expect(said).toBe('');
});
