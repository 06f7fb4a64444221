import { existsSync, linkSync, readFileSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { runCase } from '../../../src/cases/run-case.ts';
import { cli, json, parseLines } from '../../support/cli.ts';
import { scratch, scratchFile } from '../../support/scratch.ts';
import { Script, toJsonl } from '../../support/session.ts';
import { readOnce } from './read-once.ts';

const bashCase = (command, more = {}) => ({ version: 1, tool: 'Bash', input: { command }, expect: 'allow', ...more });
const settings = (hook) =>
  scratchFile('settings.json', JSON.stringify({ hooks: { PreToolUse: [{ hooks: [{ type: 'command', ...hook }] }] } }));

describe('version 2', () => {
  test('a stored file still opens whole', async () => {
    const policy = `${readOnce()}+filter:grep -v '^ok'`;
    const report = await json(['test', 'test/features/test/cases-v2.ndjson', '--policy', policy]);
    expect(report).toMatchObject({ passed: 8, errors: 0 });
  });

  test('another output fails by its first different line, and --update accepts it', async () => {
    const file = scratchFile(
      'c.ndjson',
      toJsonl([bashCase('make', { version: 2, output: 'a\nb\nc', expectOutput: 'a\nc' })]),
    );
    const args = ['test', file, '--policy', 'filter:head -n 2'];
    expect(await cli(args, { env: { COLUMNS: '200' } })).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('line 2: expected "c", got "b"'),
    });
    expect((await cli([...args, '--update'])).status).toBe(0);
    expect(parseLines(readFileSync(file, 'utf8'))[0].expectOutput).toBe('a\nb');
  });

  test('a session starts before its calls', async () => {
    const seen = [];
    const note = ({ name, tool }) => void seen.push(name ?? tool);
    const policy = { start: () => ({ event: note, before: note, after: note }) };
    await runCase(policy, bashCase('ls', { version: 2, earlier: [{ tool: 'Glob', input: {} }] }));
    expect(seen).toEqual(['SessionStart', 'Glob', 'Glob', 'Bash']);
  });

  test('earlier calls in a version 1 case get a warning', async () => {
    const file = scratchFile('c.ndjson', toJsonl([bashCase('make', { earlier: [] })]));
    expect((await cli(['test', file, '--policy', 'haiku-shunt'])).stderr).toMatch(/c\.ndjson:1: .*"version":2/);
  });
});

describe('a hook with no answer', () => {
  test.each([
    ['crashes', { command: 'exit 1' }],
    ['times out', { command: 'sleep 20', timeout: 1 }],
    ['is missing', { command: 'no-such-program-here' }],
  ])('that %s is an error, and is never accepted', async (_, hook) => {
    const content = toJsonl([bashCase('ls'), bashCase('pwd', { expect: 'deny' })]);
    const file = scratchFile('c.ndjson', content);
    const args = ['test', file, '--policy', settings(hook), '--update', '--junit', `${file}.xml`];
    expect(await json(args, { status: 1 })).toMatchObject({ passed: 0, regressed: 0, errors: 2 });
    expect(readFileSync(`${file}.xml`, 'utf8')).toMatch(/tests="2" failures="0" errors="2"[\s\S]*<error type=/);
    expect(readFileSync(file, 'utf8')).toBe(content);
  });

  test('adopts no starter case', async () => {
    const file = `${scratch()}/c.ndjson`;
    const { status } = await cli(['test', file, '--starter', '--update', '--policy', settings({ command: 'exit 1' })]);
    expect([status, existsSync(file)]).toEqual([1, false]);
  });

  test('a policy that throws is a crash', async () => {
    const policy = { start: () => ({ before: () => Promise.reject(new Error('oops')) }) };
    expect((await runCase(policy, bashCase('ls'))).error).toEqual({ problem: 'crash', output: 'oops' });
  });
});

describe('--junit', () => {
  const files = {
    'cases.ndjson': toJsonl([bashCase('./deploy swordfish')]),
    'other.ndjson': toJsonl([bashCase('ls')]),
    's1.jsonl': new Script().turn().text(),
    'hook.sh': '',
    'pom.xml': '<?xml version="1.0"?>\n<project/>',
  };

  test.each([...Object.keys(files), 'link.xml', 'hard.xml'])('does not replace %s', async (name) => {
    const cwd = scratch(files);
    symlinkSync('hook.sh', `${cwd}/link.xml`);
    linkSync(`${cwd}/hook.sh`, `${cwd}/hard.xml`);
    const { status, stderr } = await cli(['test', 'cases.ndjson', '--policy', './hook.sh', '--junit', name], { cwd });
    expect([status, stderr]).toEqual([2, expect.stringContaining(`Cannot write ${name}`)]);
    for (const [file, content] of Object.entries(files)) expect(readFileSync(`${cwd}/${file}`, 'utf8')).toBe(content);
  });

  test('replaces an earlier report, and holds no private word', async () => {
    const cwd = scratch({ ...files, 'j.xml': '<?xml version="1.0"?>\n<testsuites tests="9"/>' });
    await json(['test', 'cases.ndjson', '--policy', 'filter:grep -v swordfish', '--junit', 'j.xml'], { cwd });
    expect(readFileSync(`${cwd}/j.xml`, 'utf8')).toMatch(/"hookreplay filter:grep -v xxx"[\s\S]*name="\.\/deploy xxx"/);
  });
});
