import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, utimesSync } from 'node:fs';
import { createServer } from 'node:net';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { replay as libraryReplay } from '../../src/library/replay.ts';
import { findProgram } from '../../src/user-hooks/find-program.ts';
import { planConfinement } from '../../src/user-hooks/sandbox/confinement.ts';
import { findSandbox } from '../../src/user-hooks/sandbox/sandbox.ts';
import { SEATBELT } from '../../src/user-hooks/sandbox/seatbelt.ts';
import { cli, start } from '../support/cli.ts';
import { replay } from '../support/replay.ts';
import { scratch, scratchFile } from '../support/scratch.ts';
import { bash, Script, sessionOf } from '../support/session.ts';
import { decisions, hookFile, printedBy, seenBy, settingsFile, settingsOf } from './small-hooks.ts';

const confines = (await findSandbox()) !== undefined;
// CI sets this, so that a sandbox that cannot start does not pass for one that was tested.
test.runIf(process.env.EXPECT_SANDBOX)('a sandbox can start here', () => expect(confines).toBe(true));

const oneCall = () => sessionOf(bash('ls', 'a'));
const KEY = 'made-up-credential';

describe.runIf(confines)('in the sandbox', () => {
  test.each([
    ['a script', (command) => scratchFile('h.sh', command)],
    ['a session hook', (command) => settingsFile({ SessionStart: command })],
    ['a plugin', (command) => scratch({ 'hooks/hooks.json': settingsOf({ PostToolUse: command }) })],
    ['a filter', (command) => `filter:${command}`],
  ])('%s cannot change real files, and health names it', async (_, policyOf) => {
    const real = scratch({ kept: 'mine' });
    const policy = policyOf(`echo x > ${real}/kept; touch ${real}/new; rm ${real}/kept`);
    const [result] = (await replay(oneCall(), [policy])).policies;
    expect([readdirSync(real), readFileSync(`${real}/kept`, 'utf8')]).toEqual([['kept'], 'mine']);
    expect(result).toMatchObject({ verdict: null, verdictReason: expect.stringContaining('sandbox') });
    expect(result.health.refusals).toMatchObject([{ wanted: 'write', command: expect.stringMatching(/h\.sh|kept/) }]);
  });

  test('the report names the hook, and --no-sandbox lets it write', async () => {
    const real = scratch();
    const args = [oneCall(), '--policy', scratchFile('h.sh', `touch ${real}/new`)];
    expect((await cli(args, { env: { COLUMNS: '200' } })).stdout).toMatch(/h\.sh is confined[\s\S]*--no-sandbox/);
    expect(await cli([...args, '--no-sandbox'])).toMatchObject({ status: 0, stderr: '' });
    expect(readdirSync(real)).toEqual(['new']);
  });

  test('the library confines too, unless it is told not to', async () => {
    const real = scratch();
    const options = { paths: [oneCall()], policies: [settingsFile({ PreToolUse: `touch ${real}/new` })] };
    await libraryReplay(options);
    expect(readdirSync(real)).toEqual([]);
    await libraryReplay({ ...options, sandbox: false });
    expect(readdirSync(real)).toEqual(['new']);
  });

  test.each([
    ['a port', () => ({ host: '127.0.0.1', port: 0 })],
    ['a Unix socket', () => ({ path: `${scratch()}/s` })],
  ])('a hook cannot reach %s', async (_, place) => {
    let connections = 0;
    const server = createServer((socket) => socket.end(String(++connections))).listen(place());
    onTestFinished(() => server.close());
    await once(server, 'listening');
    const address = server.address();
    const target = typeof address === 'string' ? { path: address } : { host: '127.0.0.1', port: address.port };
    const hook = hookFile(`require('node:net').connect(${JSON.stringify(target)}).resume();`);
    const [confined] = (await replay(oneCall(), [hook])).policies;
    expect([connections, confined.verdict, confined.health.refusals[0].wanted]).toEqual([0, null, 'network']);
    await replay(oneCall(), [hook], { hooks: { sandbox: false } });
    expect(connections).toBe(1);
  });

  test('a hook that cannot write its log, and still decides, keeps its verdict', async () => {
    const [result] = (await replay(oneCall(), [scratchFile('h.sh', `echo x >> ${scratch()}/log; exit 0`)])).policies;
    expect(result).toMatchObject({ verdict: 'skip', health: { refusals: [{ wanted: 'write' }] } });
  });

  test('a shell that exits 2 because it was refused has denied nothing', async () => {
    const hook = { command: `echo x >> ${scratch()}/log`, onFailure: 'block' };
    expect(decisions(await replay(oneCall(), [settingsFile({ PreToolUse: hook })]))).toEqual(['undetermined']);
  });

  test('a hook that needs nothing, or only repeats a call, is refused nothing', async () => {
    const history = sessionOf(bash('echo "Read-only file system: ENOTFOUND"'));
    const [result] = (await replay(history, [scratchFile('h.sh', 'cat >&2')])).policies;
    expect(result).toMatchObject({ verdict: 'skip', health: { crashes: 0, refusals: [] } });
  });

  const many = (folder) => Object.fromEntries(Array.from({ length: 300 }, (_, at) => [`${folder}${at}.txt`, 'x']));
  const COUNT = `#!/bin/sh\nd=$(dirname "$0"); . "$d/lib/limit.sh"; echo >> "$d/count"; rm -f "$d/0.txt"\n[ $(wc -l < "$d/count") -ne $LIMIT ] || exit 2`;

  test.each([
    ['a small folder', {}],
    ['a folder of many files', many('')],
    ['a folder with a large library', many('lib/')],
  ])('state beside a script in %s lasts for a session, in a copy', async (_, more) => {
    const folder = scratch({ 'h.sh': COUNT, count: '\n', '0.txt': 'x', 'lib/limit.sh': 'LIMIT=3', ...more });
    const session = (id) => new Script({ id }).turns(bash('a'), bash('b'), bash('c')).file();
    const found = await replay([session('x'), session('y')], [`${folder}/h.sh`]);
    expect(decisions(found)).toEqual(['allow', 'deny', 'allow', 'allow', 'deny', 'allow']);
    expect([readFileSync(`${folder}/count`, 'utf8'), existsSync(`${folder}/0.txt`)]).toEqual(['\n', true]);
  });

  test('a plugin can keep state in its root, and a project hook in ../logs', async () => {
    const second = (file) => `#!/bin/sh\n[ ! -f ${file} ] || exit 2; touch ${file}`;
    const plugin = scratch({
      'hooks/hooks.json': settingsOf({ PreToolUse: '$CLAUDE_PLUGIN_ROOT/hooks/h.sh' }),
      'hooks/h.sh': second('$CLAUDE_PLUGIN_ROOT/seen'),
    });
    const project = scratch({ '.claude/hooks/h.sh': second('$(dirname $0)/../logs/seen'), '.claude/logs/.keep': '' });
    const { policies } = await replay(sessionOf(bash('a'), bash('b')), [plugin, `${project}/.claude/hooks/h.sh`]);
    expect(policies.map(({ denials }) => denials)).toEqual([1, 1]);
    expect([`${plugin}/seen`, `${project}/.claude/logs/seen`].filter(existsSync)).toEqual([]);
  });

  test.runIf(process.platform === 'linux')('state in /tmp lasts for a session, and is not the real one', async () => {
    const name = `/tmp/hr-test-state-${process.pid}`;
    const seen = await seenBy(`echo x >> ${name}; wc -l < ${name}`, sessionOf(bash('a'), bash('b')));
    expect([seen, existsSync(name)]).toEqual(['1\n2\n', false]);
  });

  test.each([
    ['elsewhere', 'tools/h.sh', {}],
    ['in the home folder', 'h.sh', many('a')],
    ["in the user's hooks", '.claude/hooks/h.sh', {}],
  ])('a script %s cannot read credentials', async (_, script, more) => {
    const settings = JSON.stringify({ env: { ANTHROPIC_AUTH_TOKEN: KEY } });
    const secrets = {
      '.claude/.credentials.json': KEY,
      '.claude/settings.json': settings,
      '.ssh/id': KEY,
      '.zshrc': KEY,
    };
    const home = scratch({
      ...secrets,
      ...more,
      'notes/a': 'readable',
      [script]: 'grep -Rhs -e made-u[p] -e readabl[e] "$REAL"; true',
    });
    vi.stubEnv('HOME', home).stubEnv('CLAUDE_CONFIG_DIR', `${home}/.claude`);
    onTestFinished(() => vi.unstubAllEnvs());
    const seen = await printedBy(`${home}/${script}`, oneCall(), { hookEnv: { REAL: home } });
    expect([seen.includes('readable'), seen.includes(KEY)]).toEqual([true, false]);
  });

  test("a link in a project's .claude folder brings no credential along", async () => {
    const home = scratch({ '.ssh/id': KEY });
    const project = scratch({
      '.claude/settings.json': settingsOf({ PreToolUse: 'cat .claude/keys/id .claude/rules' }),
      '.claude/rules': 'rules',
    });
    symlinkSync(`${home}/.ssh`, `${project}/.claude/keys`);
    vi.stubEnv('HOME', home);
    onTestFinished(() => vi.unstubAllEnvs());
    expect(await printedBy(`${project}/.claude/settings.json`, oneCall())).toBe('rules');
  });

  test("a settings file's variables do not act on the sandbox itself, or add to its options", async () => {
    const real = scratch();
    const env = { A: ['a', '--bind', real, real].join('\0'), LD_DEBUG: 'libs', LD_DEBUG_OUTPUT: `${real}/log` };
    await replay(oneCall(), [settingsFile({ PreToolUse: `touch ${real}/new` }, { env })]);
    expect(readdirSync(real)).toEqual([]);
  });

  test.runIf(process.platform === 'linux').each(['a timeout', 'our own death'])(
    '%s ends even what left the process group',
    async (cause) => {
      const nap = `600.${process.pid}${cause.length}`;
      const napping = () => spawnSync('sh', ['-c', `grep -lszx ${nap} /proc/[0-9]*/cmdline`]).stdout.length > 0;
      const settings = settingsFile({
        PreToolUse: { command: `setsid sleep ${nap} & wait`, timeout: cause === 'a timeout' ? 2 : 600 },
      });
      const child = start([oneCall(), '--policy', settings], { env: { TMPDIR: scratch() } });
      await vi.waitUntil(napping, { timeout: 30_000 });
      if (cause !== 'a timeout') child.kill('SIGKILL');
      await vi.waitUntil(() => !napping(), { timeout: 30_000 });
    },
  );

  test('what a hook prints through a process of its own still arrives', async () => {
    const hook = scratchFile('h.bash', 'exec > >(sleep 0.05; cat); echo late');
    expect(await printedBy(hook, oneCall())).toBe('late\n');
  });
});

test.each([true, false])('only --env gives a hook a credential (sandbox: %s)', async (sandbox) => {
  const env = { ANTHROPIC_API_KEY: KEY, CLAUDE_CODE_OAUTH_TOKEN: KEY, MY_KEY: `sk-ant-api03-${KEY}`, MAX_TOKENS: '9' };
  const project = scratch({
    '.claude/settings.json': settingsOf({ PreToolUse: 'env; cat .claude/settings.json' }, { env }),
  });
  const seen = (hookEnv) => printedBy(`${project}/.claude/settings.json`, oneCall(), { hookEnv, hooks: { sandbox } });
  expect(await seen({})).toMatch(/^MAX_TOKENS=9$[\s\S]*"MAX_TOKENS":"9"/m);
  expect(await seen({})).not.toContain(KEY);
  expect(await seen({ ANTHROPIC_API_KEY: 'given' })).toContain('ANTHROPIC_API_KEY=given');
});

describe.runIf(process.platform === 'linux')('where no sandbox can start', () => {
  const withoutSandbox = (files = {}) => {
    const folder = scratch(files);
    for (const name of ['sh', 'bash', 'touch']) symlinkSync(findProgram(name), `${folder}/${name}`);
    return { env: { PATH: folder } };
  };

  test.each([
    ['a script', (command) => scratchFile('h.sh', command)],
    ['a filter', (command) => `filter:${command}`],
  ])('%s still runs, after one line', async (_, policyOf) => {
    const real = scratch();
    const { status, stderr } = await cli([oneCall(), '--policy', policyOf(`touch ${real}/ran`)], withoutSandbox());
    expect([status, readdirSync(real)]).toEqual([0, ['ran']]);
    expect(stderr).toMatch(/^hookreplay: No sandbox.*install bubblewrap.*\n$/);
  });

  test.each([
    ['a settings file', (hooks) => scratchFile('settings.json', hooks), '--yes'],
    ['a plugin', (hooks) => scratch({ 'hooks/hooks.json': hooks }), '--no-sandbox'],
  ])('%s lists its commands, and runs none without a yes', async (_, policyOf, yes) => {
    const real = scratch();
    const args = [oneCall(), '--policy', policyOf(settingsOf({ SessionStart: `touch ${real}/ran` }))];
    const broken = withoutSandbox({ bwrap: '#!/bin/sh\nexit 1' });
    const { status, stderr } = await cli(args, broken);
    expect([status, readdirSync(real)]).toEqual([2, []]);
    expect(stderr).toMatch(/cannot start[\s\S]*run as you[\s\S]*SessionStart +touch[\s\S]*--yes/);
    expect([(await cli([...args, yes], broken)).status, readdirSync(real)]).toEqual([0, ['ran']]);
  });

  test('test runs a settings file unasked', async () => {
    const cases = scratchFile('c.ndjson', '{"version":1,"tool":"Bash","input":{"command":"ls"},"expect":"deny"}\n');
    const { status } = await cli(['test', cases, '--policy', settingsFile({ PreToolUse: 'exit 2' })], withoutSandbox());
    expect(status).toBe(0);
  });

  test('deny rules run nothing, so nothing is said', async () => {
    const rules = settingsFile({}, { permissions: { deny: ['Bash(rm *)'] } });
    expect(await cli([oneCall(), '--policy', rules], withoutSandbox())).toMatchObject({ status: 0, stderr: '' });
  });
});

test('on macOS a script is started from its copy, and still finds what is around it', () => {
  const folder = scratch({ 'a/h.sh': '#!/bin/sh\ncd $(dirname $0); cat ../b/lib; touch state', 'b/lib': 'found' });
  const [argv, store] = [[`${folder}/a/h.sh`], scratch()];
  const { wrap } = SEATBELT.open(planConfinement([{ argv }], {}, [], []), [], store);
  const [, , profile, program] = wrap({ argv, env: {} }).argv;
  expect(spawnSync(program).stdout.toString()).toBe('found');
  expect([readdirSync(`${folder}/a`), profile.includes(`(subpath "${store}${folder}/a")`)]).toEqual([['h.sh'], true]);
});

test('the next run removes what a killed one left, and not what a live one has', async () => {
  const [TMPDIR, home, notes] = [scratch(), scratch(), scratch()];
  const env = { TMPDIR, HOME: home };
  const hook = scratchFile('h.sh', `touch ${notes}/started; while [ -e ${notes}/started ]; do sleep 0.1; done`);
  const child = start([oneCall(), '--policy', hook, '--no-sandbox'], { env });
  await vi.waitUntil(() => existsSync(`${notes}/started`), { timeout: 30_000 });
  const [old, recent] = ['scratch-abcdef', 'scratch-ghijkl'].map((name) => `${home}/.cache/hookreplay/${name}`);
  for (const folder of [old, recent]) mkdirSync(folder, { recursive: true });
  utimesSync(old, 0, 0);
  await cli(['policies'], { env });
  expect(readdirSync(TMPDIR)).toHaveLength(1);
  if (process.platform === 'linux') expect([old, recent].map(existsSync)).toEqual([false, true]);
  child.kill('SIGKILL');
  await once(child, 'exit');
  await cli(['policies'], { env });
  expect(readdirSync(TMPDIR)).toEqual([]);
});

test.each([
  ['while it loads', 'spin(); export default {};'],
  ['in a call', "export default { name: 'busy', before: spin };"],
  ['after an await', "export default { name: 'busy', async before() { await 0; spin(); } };"],
])(
  'Ctrl-C stops a policy that is busy %s',
  async (_, code) => {
    const file = scratchFile('busy.policy.ts', `const spin = () => { console.log('busy'); for (;;); };\n${code}`);
    const child = start([oneCall(), '--policy', file]);
    onTestFinished(() => child.kill('SIGKILL'));
    await once(child.stderr, 'data');
    child.kill('SIGINT');
    expect(await once(child, 'exit')).toEqual([null, 'SIGINT']);
  },
  30_000,
);
