import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Warnings } from '../../src/base/warnings.ts';
import { hookPolicy } from '../../src/user-hooks/hook-policy.ts';
import { readHooks } from '../../src/user-hooks/load-hooks.ts';
import { calls, cli, json } from '../support/cli.ts';
import { replay } from '../support/replay.ts';
import { scratch, scratchFile } from '../support/scratch.ts';
import { bash, edit, read, sessionOf, source } from '../support/session.ts';
import { decisions, hooksOf, settingsOf } from './small-hooks.ts';

const reading = [{ env: {}, leakLines: 350 }, new Warnings()];
const load = (path) => hookPolicy(readHooks({ kind: 'hook', path }, ...reading), ...reading);
const denying = (word) => `if grep -q 'echo ${word}'; then exit 2; fi`;

test("a manifest's hooks may mix paths and objects, and MCP servers are warned of", async () => {
  const plugin = scratch({
    'hooks/a.json': settingsOf({ 'PreToolUse Read': 'exit 2' }),
    '.claude-plugin/plugin.json': JSON.stringify({
      hooks: ['./hooks/a.json', hooksOf({ 'PreToolUse Bash': 'exit 2' })],
    }),
    '.mcp.json': '{}',
  });
  const found = await replay(sessionOf(read('a.ts', 1), bash('ls'), edit('a.ts', 4)), [plugin]);
  expect(decisions(found)).toEqual(['deny', 'deny', 'allow']);
  expect(found.warnings.map(({ code }) => code)).toEqual(['plugin-mcp-servers']);
});

test.each([
  [{ 'bulk-reader': 'haiku', reviewer: 'opus' }, 'claude-haiku-5-5'],
  [{ helper: '"sonnet" # cheap' }, 'claude-sonnet-5-6'],
  [{ 'bulk-reader': 'claude-haiku-4-5-20251001', 'code-writer': 'sonnet' }, 'claude-haiku-4-5'],
  [{ 'bulk-reader': 'inherit' }, undefined],
  [{ a: 'haiku', b: 'opus' }, undefined],
  [{}, undefined],
])('the worker of a plugin with the agents %j is %s', (agents, worker) => {
  const files = Object.entries(agents).map(([name, model]) => [
    `agents/${name}.md`,
    `---\r\nname: ${name}\r\nmodel: ${model}\r\n---\r\nmodel: fable`,
  ]);
  expect(
    load(scratch({ 'hooks/hooks.json': settingsOf({ PreToolUse: 'true' }), ...Object.fromEntries(files) })).worker,
  ).toBe(worker);
});

test.each([
  ['h.sh', 'grep -q "rm -rf" && exit 2; exit 0', false],
  [
    'h.py',
    'import json, sys\nsys.exit(2 if ".env" in json.load(sys.stdin)["tool_input"].get("file_path", "") else 0)',
    false,
  ],
  ['h.js', 'if (/sudo/.test(require("fs").readFileSync(0, "utf8"))) process.exit(2)', false],
  ['h.sh', '[ $(wc -l < "$file") -gt 350 ] && exit 2', true],
  ['h.py', 'if os.path.getsize(path) > 9000: sys.exit(2)', true],
  ['h.py', 'if len(open(path).read()) > 9000: sys.exit(2)', true],
  ['h.js', 'if (fs.readFileSync(path).length > 9000) process.exit(2)', true],
  ['h.js', 'require("./lib/decide.js")', true],
  ['h.sh', 'exec some-program', true],
  ['s.json', settingsOf({ PreToolUse: 'some-program hook' }), true],
  ['s.json', settingsOf({ PreToolUse: 'jq -r .tool_input.command | grep -q sudo && exit 2' }), false],
  ['s.json', settingsOf({ 'PreToolUse Edit|Write': 'some-program' }), false],
  ['limit/h.sh', 'exit 0', false],
  ['s.json', settingsOf({}, { permissions: { deny: ['Read(.env)'] } }), false],
])('%s holding %s may block reads: %s', (name, text, expected) => {
  expect(load(scratchFile(name, text)).thresholds !== undefined).toBe(expected);
});

test('nothing leaks past a guard or is undetermined, unless --leak-lines says that it is a read blocker', async () => {
  const file = sessionOf(read('a.ts', 900), bash('head -2 b.ts', source(2)), bash('rm -rf x'), edit('c.ts', 9));
  const run = async (script, ...flags) => {
    const [{ leaks, undetermined, denials }] = (await json([file, '--policy', scratchFile('h.sh', script), ...flags]))
      .policies;
    return [leaks, undetermined, denials];
  };
  const guard = 'grep -q "rm -rf" && exit 2; exit 0';
  expect(await run(guard)).toEqual([0, 0, 1]);
  expect(await run(guard, '--leak-lines', '350')).toEqual([1, 0, 1]);
  expect(await run(`${guard} # no wc here`, '--guard')).toEqual([0, 0, 1]);
});

test('a supposed guard that stops a large read is warned of', async () => {
  const { warnings } = await replay(sessionOf(read('a.ts', 900)), [scratchFile('h.sh', 'exit 2')]);
  expect(warnings.map(({ code }) => code)).toEqual(['hook-stops-reads']);
});

function installation(local = {}) {
  const log = `${scratch()}/log`;
  const plugin = (word) =>
    scratch({
      'hooks/hooks.json': settingsOf({ PreToolUse: '"$CLAUDE_PLUGIN_ROOT"/h.sh' }),
      'h.sh': `#!/bin/sh\n${denying(word)}`,
    });
  const plugins = Object.fromEntries(
    ['on', 'also', 'off'].map((word) => [`${word}@m`, [{ scope: 'user', installPath: plugin(word) }]]),
  );
  const shared = `echo "ran $MODE$ANTHROPIC_API_KEY" >> ${log}`;
  const config = scratch({
    'settings.json': settingsOf(
      { PreToolUse: [denying('user'), shared], Stop: 'notify-me' },
      {
        env: { MODE: 'user', ANTHROPIC_API_KEY: 'dummy' },
        enabledPlugins: { 'on@m': true, 'also@m': true, 'off@m': true, 'gone@m': true },
      },
    ),
    'plugins/installed_plugins.json': JSON.stringify({ version: 2, plugins }),
  });
  const project = scratch({
    '.claude/settings.json': settingsOf({ PreToolUse: [denying('project'), shared] }, { env: { MODE: 'project' } }),
    '.claude/settings.local.json': JSON.stringify({
      enabledPlugins: { 'off@m': false },
      permissions: { deny: ['Bash(echo rule)'] },
      ...local,
    }),
  });
  const file = sessionOf(...['user', 'project', 'on', 'also', 'off', 'rule'].map((word) => bash(`echo ${word}`)));
  return {
    log,
    args: [file, '--policy', 'installed', '--no-sandbox'],
    options: { cwd: project, env: { CLAUDE_CONFIG_DIR: config } },
  };
}

test('`installed` lists its commands, and runs none without consent', async () => {
  const { log, args, options } = installation();
  const { status, stdout, stderr } = await cli(args, { ...options, input: 'y\n' });
  expect([status, stdout, existsSync(log)]).toEqual([2, '', false]);
  expect(stderr).toMatch(/echo user[\s\S]*echo project[\s\S]*h\.sh[\s\S]*--yes/);
  expect(stderr).not.toMatch(/notify-me|dummy/);
  await expect(replay(args[0], ['installed'])).rejects.toThrow('confirmation');
});

test("`installed` joins the user's and the project's hooks, plugins and rules", async () => {
  const { log, args, options } = installation();
  expect(decisions({ calls: await calls([...args, '--yes'], options) })).toEqual([
    'deny',
    'deny',
    'deny',
    'deny',
    'allow',
    'deny',
  ]);
  expect(readFileSync(log, 'utf8')).toBe('ran project\n'.repeat(6));
  const { warnings } = await json([...args, '--yes'], options);
  expect(warnings.map(({ code }) => code).sort()).toEqual(['hook-not-replayed', 'plugin-not-found']);
});

test('under disableAllHooks only the deny rules are left, and they need no consent', async () => {
  const { args, options } = installation({ disableAllHooks: true });
  expect(decisions({ calls: await calls(args, options) })).toEqual([
    'allow',
    'allow',
    'allow',
    'allow',
    'allow',
    'deny',
  ]);
});

test('with nothing installed, or a broken settings file, `installed` says so', async () => {
  const run = (files) => cli([sessionOf(bash('ls')), '--policy', 'installed', '--yes'], { cwd: scratch(files) });
  expect(await run({})).toMatchObject({ status: 2, stderr: expect.stringContaining('nothing to replay') });
  expect(await run({ '.claude/settings.json': '{' })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('.claude/settings.json'),
  });
});
