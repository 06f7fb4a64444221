import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { FAKETIME_LIBRARY } from '../../src/user-hooks/clock.ts';
import { ROOT } from '../support/cli.ts';
import { replay } from '../support/replay.ts';
import { scratch, scratchFile } from '../support/scratch.ts';
import { bash, CWD, edit, read, recorded, Script, START_MS, sessionOf, source, write } from '../support/session.ts';
import { calls, cli, decisions, drive, hookFile, json, seenBy, settingsFile, settingsOf } from './small-hooks.ts';

const TRANSCRIPT = `t=$(sed 's/.*"transcript_path":"\\([^"]*\\)".*/\\1/')`;
const notGiven = ({ policies }) => policies[0].health.notGiven.join('\n');

test.each(['plain', 'gzipped'])('a %s transcript is given up to the call, and no further', async (kind) => {
  const text = new Script().turns(bash('a'), bash('b'), bash('c')).text();
  const file = kind === 'plain' ? scratchFile('s.jsonl', text) : scratchFile('s.jsonl.gz', gzipSync(text));
  const rows = text.split(/(?<=\n)/);
  expect(await seenBy(`${TRANSCRIPT}; cat "$t"`, file)).toBe(
    [2, 4, 6].map((count) => rows.slice(0, count).join('')).join(''),
  );
});

test("a subagent's hook gets the parent's transcript, up to the call that started it", async () => {
  const hook = hookFile(
    `if (event.agent_id) deny(fs.readFileSync(event.transcript_path, 'utf8').trim().split('\\n').at(-1));`,
  );
  const { calls: seen } = await drive(recorded('hook-stdin'), settingsFile({ 'PreToolUse Read': hook }));
  const last = JSON.parse(seen.find(({ call }) => call.agentId).decision.message);
  expect([last.isSidechain, last.message.content[0].name]).toEqual([false, 'Agent']);
});

test.each([
  ['claude-opus-4-5', ['allow', 'deny']],
  ['claude-opus-5-5', ['allow', 'allow']],
])('a hook that fires at 75% of the window of %s', async (model, expected) => {
  const hook =
    hookFile(`const { usage } = JSON.parse(fs.readFileSync(event.transcript_path, 'utf8').trim().split('\\n').at(-1)).message;
if (usage.cache_read_input_tokens + usage.cache_creation_input_tokens > 0.75 * event.context_window.context_window_size) deny('full');`);
  const file = new Script({ model }).turns(bash('a', 'x', { tokens: 150_000 }), bash('b')).file();
  expect(decisions(await replay(file, [hook]))).toEqual(expected);
});

test('the transcript names a file as the call does, and gives the permission mode', async () => {
  const hook =
    hookFile(`const times = fs.readFileSync(event.transcript_path, 'utf8').split(JSON.stringify(event.tool_input.file_path)).length - 1;
deny(times + event.permission_mode);`);
  const file = new Script()
    .turn(read('a.ts', 1))
    .row({ type: 'user', permissionMode: 'plan', message: { content: 'On.' } })
    .turn(read('a.ts', 1))
    .file();
  expect((await drive(file, hook)).calls.map(({ decision }) => decision.message)).toEqual(['1default', '2plan']);
});

test('a hook cannot be made to have the transcript written outside the tree', async () => {
  const outside = scratchFile('kept', 'mine');
  await seenBy(`${TRANSCRIPT}; rm "$t"; ln -s ${outside} "$t"`, sessionOf(bash('a'), bash('b')));
  expect(readFileSync(outside, 'utf8')).toBe('mine');
});

test('PostToolUse sees the file as the call left it, or the report says that it could not', async () => {
  const hook = hookFile(`const file = event.tool_input.file_path;
console.log(JSON.stringify({ decision: 'block', reason: fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : 'absent' }));`);
  const settings = settingsFile({ 'PostToolUse Write|Edit': hook });
  const known = sessionOf(write('a.ts', 'one two'), {
    ...edit('a.ts', 4, 'two', 'three'),
    detail: { originalFile: 'one two' },
  });
  expect((await drive(known, settings)).calls.map(({ after }) => after.blocked)).toEqual(['one two', 'one three']);
  expect(notGiven(await replay(known, [settings]))).not.toContain('edited');
  expect(notGiven(await replay(sessionOf(edit('b.ts', 4)), [settings]))).toContain('edited files');
});

const RULES_PLUGIN = {
  'hooks/hooks.json': settingsOf({ PreToolUse: 'if [ -f .claude/rules ] && grep -qFf .claude/rules; then exit 2; fi' }),
};
const LIST = 'find . -type f | sort';

test("a plugin reads its rules from the current project's .claude folder, or the report says that there is none", async () => {
  const args = [sessionOf(bash('rm -rf x'), bash('ls')), '--policy', scratch(RULES_PLUGIN)];
  const project = scratch({ '.claude/rules': 'rm -rf\n', 'src/.keep': '' });
  expect(decisions({ calls: await calls(args, { cwd: `${project}/src` }) })).toEqual(['deny', 'allow']);
  expect(notGiven(await json(args, { cwd: scratch() }))).toContain('--project-file');
});

test('the folder beside the named settings is copied, with what --project-file names', async () => {
  const log = `${scratch()}/log`;
  const project = scratch({
    '.claude/settings.json': settingsOf({ PreToolUse: `${LIST} > ${log}` }),
    '.claude/worktrees/a/big': '',
    'config/guard.yaml': '',
    'config/other.yaml': '',
  });
  symlinkSync('..', `${project}/.claude/worktrees/loop`);
  symlinkSync('.', `${project}/.claude/self`);
  const loose = scratchFile('loose.toml', '');
  const named = [`${project}/config/guard.yaml`, loose].flatMap((path) => ['--project-file', path]);
  await json([sessionOf(bash('ls')), '--policy', `${project}/.claude/settings.json`, '--no-sandbox', ...named], {
    cwd: scratch({ '.claude/not-this': '' }),
  });
  expect(readFileSync(log, 'utf8')).toBe('./.claude/settings.json\n./config/guard.yaml\n./loose.toml\n');
});

test('the user-level folder is never copied, however it is reached', async () => {
  const log = `${scratch()}/log`;
  const settings = settingsOf({ PreToolUse: `grep -rl SECRE[T] ~ > ${log}; true` });
  const home = scratch({
    '.claude/settings.json': settings,
    '.claude/history.jsonl': 'SECRET',
    '.claude.json': 'SECRET',
    '.claude/hooks/lib.sh': '',
    'p/.claude/settings.json': settings,
  });
  symlinkSync(`${home}/.claude`, `${home}/p/.claude/mine`);
  symlinkSync('../history.jsonl', `${home}/.claude/hooks/link`);
  const run = (args, cwd) =>
    cli([sessionOf(bash('ls')), '--no-sandbox', ...args], { cwd, env: { HOME: home, CLAUDE_CONFIG_DIR: '' } });
  for (const args of [
    ['--policy', '.claude/settings.json'],
    ['--policy', 'p/.claude/settings.json', '--project-file', '.'],
    ['--policy', 'installed', '--yes'],
  ]) {
    expect((await run(args, home)).status).toBe(0);
    expect(readFileSync(log, 'utf8')).toBe('');
    rmSync(log);
  }
  for (const [path, error] of [
    ['.claude/history.jsonl', 'never copied'],
    ['nothing', 'does not exist'],
  ]) {
    expect(await run(['--policy', '.claude/settings.json', '--project-file', path], home)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(error),
    });
  }
});

// It lets anything be removed inside the project or under a temp folder.
const RM_GUARD = `const path = require('node:path');
const target = path.resolve(event.tool_input.file_path ?? event.tool_input.command.split(' ')[2].replace('~', process.env.HOME));
if (![event.cwd, '/tmp', '/private', process.env.TMPDIR + '/../..'].some((safe) => target.startsWith(path.resolve(safe) + '/'))) deny('outside');`;
const removals = (...paths) => paths.map((path) => bash(`rm -rf ${path}`));

test.skipIf(/^\/(tmp|private)\//.test(`${ROOT}`) && !existsSync('/dev/shm'))(
  'paths mean to a guard what they meant in the session',
  async () => {
    // The home folder must not be under a temp folder itself.
    const base = /^\/(tmp|private)\//.test(ROOT) ? '/dev/shm' : `${ROOT}node_modules/.cache`;
    mkdirSync(base, { recursive: true });
    const home = mkdtempSync(`${base}/hr-test-`);
    onTestFinished(() => rmSync(home, { recursive: true }));
    const outside = [
      ...removals('/home/dev/other', '../other', '~/other', '/etc/nginx', '/home/dev'),
      { name: 'Write', input: { file_path: '/home/dev/.zshrc', content: '' }, text: '' },
    ];
    const inside = [
      ...removals(`${CWD}/build`, 'build', '/tmp/build'),
      { name: 'Write', input: { file_path: '/tmp/notes', content: '' }, text: '' },
    ];
    const rows = await calls([sessionOf(...outside, ...inside), '--policy', hookFile(RM_GUARD)], {
      env: { HOME: home },
    });
    expect(decisions({ calls: rows })).toEqual([...outside.map(() => 'deny'), ...inside.map(() => 'allow')]);
    expect(readdirSync(home, { recursive: true }).filter((name) => name.includes('scratch-'))).toEqual([]);
  },
);

test('where only a temp folder can be had, paths outside the project stay as recorded, and the report says so', async () => {
  const args = [
    sessionOf(...removals('/home/dev/other', `${CWD}/build`, `${CWD}ping`)),
    '--policy',
    hookFile(RM_GUARD),
  ];
  expect(decisions({ calls: await calls(args) })).toEqual(['deny', 'allow', 'deny']);
  expect(notGiven(await json(args))).toContain('under the temp folder');
});

test.each([
  ['/home/dev/my shop', 'cat "/home/dev/my shop/a.ts"'],
  ['/home/dev/my shop', 'cat /home/dev/my\\ shop/a.ts'],
  ['/home/dev/shop', 'cd /srv/app/ && cat a.ts'],
  ['/home/dev/shop', "cat '/srv/an app/a.ts'"],
  ['/home/dev/shop', 'cat /home/dev/../dev/shop/a.ts'],
  ['/home/dev/shop', `cat /${'../'.repeat(20)}home/dev/shop/a.ts`],
  ['/tmp/shop', 'cat /tmp/shop/a.ts'],
])('in %s, a hook finds the file of: %s', async (cwd, command) => {
  const hook = hookFile(
    `deny(require('node:child_process').execSync(event.tool_input.command + ' | wc -l').toString().trim());`,
  );
  const file = new Script({ cwd }).turn(bash(command, source(9))).file();
  expect((await drive(file, hook)).calls[0].decision.message).toMatch(/^[89]$/);
});

test.runIf(FAKETIME_LIBRARY)('a hook has the recorded time, also on the files it writes', async () => {
  const file = new Script().turn(bash('a')).turn(bash('b'), { afterSeconds: 7200 }).file();
  const seen = await seenBy('date +%s; [ -f ~/mark ] && stat -c %Y ~/mark; echo > ~/mark', file);
  const minutes = seen.match(/^\d{10}$/gm).map((seconds) => Math.round((seconds * 1000 - START_MS) / 600_000) * 10);
  expect(minutes).toEqual([0, 120, 0]);
});

test.runIf(FAKETIME_LIBRARY && spawnSync('python3', ['-V']).status === 0)(
  'Python can still wait under that clock, which leaves nothing behind',
  async () => {
    const python =
      'import threading, time; time.sleep(0.01); threading.Event().wait(0.01); print(time.gmtime().tm_year)';
    const [year, pid] = (
      await seenBy(`python3 -c '${python}'; echo $$`, sessionOf(bash('ls')), { sandbox: false })
    ).split('\n');
    expect([year, existsSync(`/dev/shm/faketime_shm_${pid}`)]).toEqual(['2026', false]);
  },
);

test("without the recorded time, the report says that the clock was today's", async () => {
  const script = new Script().turn(bash('ls'));
  for (const row of script.rows) delete row.timestamp;
  expect(notGiven(await replay(script.file(), [hookFile('')]))).toContain("The clock was today's");
});

test('a re-read blocker sees an unchanged file as unchanged, and an edited one as changed', async () => {
  const hook = hookFile(`const mark = process.env.HOME + '/' + fs.statSync(event.tool_input.file_path).mtimeMs;
if (fs.existsSync(mark)) deny('read already'); else fs.writeFileSync(mark, '');`);
  const changed = source(9, 'other');
  const file = sessionOf(
    read('a.ts', 9),
    read('a.ts', 9),
    bash('ls'),
    read('a.ts', 9),
    write('a.ts', changed),
    read('a.ts', 9, { content: changed }),
    read('a.ts', 9, { content: changed }),
  );
  expect(decisions(await replay(file, [settingsFile({ 'PreToolUse Read': hook })]))).toEqual([
    'allow',
    'deny',
    'allow',
    'deny',
    'allow',
    'allow',
    'deny',
  ]);
});

test('the tree does not grow with the files that a session has read', async () => {
  const seen = await seenBy(
    'find . -type f | wc -l',
    sessionOf(...['a/b/c.ts', 'd/e/f.ts', 'g/h/i.ts'].map((path) => read(path, 1))),
  );
  expect(seen.trim().split(/\s+/)).toEqual(['1', '1', '1']);
});

test('a filter gets the command and its exit code, as text', async () => {
  const log = `${scratch()}/log`;
  const file = sessionOf(
    bash('echo "$(id)"'),
    bash('make', 'Exit code 7\nfailed', { isError: true }),
    bash(`a\0${'b'.repeat(200_000)}`),
  );
  await replay(file, [`filter:printf '%.20s %s\\n' "$HOOKREPLAY_COMMAND" "$HOOKREPLAY_EXIT_CODE" >> ${log}; cat`], {
    hooks: { sandbox: false },
  });
  expect(readFileSync(log, 'utf8')).toBe(`echo "$(id)" 0\nmake 7\na${'b'.repeat(19)} 0\n`);
});
