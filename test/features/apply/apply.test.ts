import { once } from 'node:events';
import {
  chmodSync,
  chownSync,
  existsSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { growing } from '../../advice/histories.ts';
import { json, ROOT, start } from '../../support/cli.ts';
import { bash, Script } from '../../support/session.ts';
import { homeWith } from './home.ts';

const MINE =
  '{\n\t"model": "opus",\n\t"env": { "API_TOKEN": "hunter2" },\n\t"permissions": { "deny": ["Bash(rm *)"] }\n}';
const POLICY = 'compact+drop-tools:names=Workflow';
const DEMO = `${ROOT}transcripts`;
const TERMINAL = ['--require', `${ROOT}test/support/pretend-terminal.cjs`];

describe('what it applies', () => {
  test("is the report's recommendation, whether found again or passed as its step prints it", async () => {
    const [found, passed] = [homeWith(), homeWith()];
    const { recommendation, settings } = await found.json([DEMO]);
    expect(settings.some(({ status }) => status === 'your-call')).toBe(true);
    const applied = await found.json(['apply', DEMO, '--yes']);
    expect(found.settings()).toEqual(recommendation.settings);
    expect(found.settings()).toEqual({ autoCompactWindow: 250_000, promptCacheTtl: '5m' });
    expect(applied.forecast.savingUsd).toBeCloseTo(recommendation.savingUsd, 9);
    expect(await found.json(['apply', DEMO, '--yes'])).toMatchObject({ status: 'nothing-to-do', policy: null });
    await passed.json([...recommendation.step.split(' ').slice(1), '--yes']);
    expect(passed.text()).toBe(found.text());
  });

  test('is in place where the settings amount to it, and is priced on top of those that differ', async () => {
    const args = ['apply', DEMO, '--policy', 'compact', '--dry-run'];
    const perModel = JSON.stringify({ modelSettings: { 'claude-opus-5-6': { autoCompactWindow: 200_000 } } });
    expect(await homeWith(perModel).json(args)).toMatchObject({ inPlace: true, forecast: { savingUsd: 0 } });
    expect((await homeWith('{"autoCompactWindow":200000}').cli(args)).stdout).toMatch(/In place.*hookreplay.*verify/s);
    const [fromDefault, from250] = await Promise.all(
      [homeWith(), homeWith('{"autoCompactWindow":250000}')].map((home) => home.json(args)),
    );
    const billWith = ({ forecast }) => forecast.baselineUsd - forecast.savingUsd;
    expect(billWith(from250)).toBeCloseTo(billWith(fromDefault), 9);
    expect(from250.forecast.baselineUsd).toBeLessThan(fromDefault.forecast.baselineUsd);
    expect(fromDefault.forecast.cautions.join()).toContain('CLAUDE.md');
  });

  test.each([
    ['{"model":"sonnet"}', 'claude-fable-5-2', 'model:from=fable,to=opus', 2],
    ['{}', 'claude-sonnet-5-6', 'model:from=claude-fable-5-2,to=claude-opus-5-6', 2],
    ['{"model":"opus"}', 'claude-opus-5-6', 'model:from=claude-haiku-4-5', 2],
    ['{}', 'claude-fable-5-2', 'model:from=fable,to=opus', 0],
  ])('is never a dearer model in place of another: %s on %s, %s', async (settings, model, policy, status) => {
    const home = homeWith(settings);
    const run = await home.cli(['apply', new Script({ model }).turn().file(), '--policy', policy, '--yes']);
    expect([run.status, home.text() === settings]).toEqual([status, status === 2]);
    expect(run.stderr.includes('costs more')).toBe(status === 2);
  });

  test('is an effort for the model that the user will be on', async () => {
    const home = homeWith('{"model":"opus"}');
    await home.apply('effort:level=high+model:to=sonnet');
    const own = { effortLevel: 'high' };
    expect(home.settings()).toEqual({
      model: 'claude-sonnet-5-6',
      ...own,
      modelSettings: { 'claude-sonnet-5-6': own },
    });
  });

  test('is nothing for a history with nothing to gain', async () => {
    const home = homeWith(MINE);
    const result = await home.json(['apply', new Script().idle(3).file(), '--yes']);
    expect(result).toMatchObject({ status: 'nothing-to-do', policy: null, diff: [] });
    expect([home.text(), existsSync(home.recordFile)]).toEqual([MINE, false]);
  });

  test('leaves out an optional tool that the history called', async () => {
    const home = homeWith();
    await home.apply('drop-tools', new Script().turn({ name: 'Workflow', input: {}, text: 'ok' }).turn().file());
    expect(home.settings().permissions.deny).toEqual(['ScheduleWakeup', 'ReportFindings', 'ListAgents']);
  });

  test('is a plugin for a hook, with the commands that install and remove it', async () => {
    const home = homeWith(MINE);
    const folder = join(home.data, 'plugin');
    await home.json(['apply', '--policy', 'curator-plus', '--dry-run']);
    expect(existsSync(folder)).toBe(false);
    expect((await home.apply('curator-plus')).steps).toContain(`  claude plugin marketplace add ${folder}`);
    expect([existsSync(join(folder, 'hooks/hook.cjs')), home.text()]).toEqual([true, MINE]);
    await home.apply('curator-plus');
    const undone = await home.undo();
    expect(undone.steps).toContain('  claude plugin uninstall hookreplay@hookreplay');
    expect(undone.remaining).toBe(0);
  });

  test("may hold a user's own policy file, as the report's step does", async () => {
    const policy = `import { definePolicy } from 'hookreplay';
      export default definePolicy({ name: 'mine', about: '', options: {}, before: () => ({ decision: 'allow', reason: 'ok' }) });`;
    const home = homeWith(undefined, { 'mine.policy.ts': policy });
    const { plugin, olderClient } = await home.apply(
      'mine.policy.ts+compact',
      new Script().turn(bash('ls')).turn().file(),
    );
    expect([home.settings(), olderClient]).toEqual([{ autoCompactWindow: 200_000 }, true]);
    expect(readFileSync(join(plugin.folder, 'README.md'), 'utf8')).toContain('mine.policy.ts');
  });

  test('with too little history, leaves the user only the update to do', async () => {
    const old = growing(new Script(), 20, 20_000, 60);
    for (const row of old.rows) row.version = '2.1.100';
    const { policy, byHand } = await json(['apply', old.file(), '--dry-run']);
    expect([policy, byHand]).toEqual([null, ['claude update']]);
  });

  test('names the parts that only the user can do', async () => {
    const home = homeWith();
    expect((await home.apply('client-update+cache-ttl:main=1h')).byHand).toEqual(['claude update']);
    expect(home.settings()).toEqual({ promptCacheTtl: '1h' });
  });

  test.each([
    [['--policy', 'trim'], 'Shorten your CLAUDE.md'],
    [['--policy', 'compact+filter:touch ran'], 'not something that apply can set up'],
    [['--policy', 'compact:window=50000'], 'from 100000'],
    [['--policy', 'compact', 'no-such-folder'], 'no-such-folder'],
    [[], 'No transcripts found'],
    [['--undo', 'some-path'], '--settings'],
  ])('%j is refused', async (args, message) => {
    const home = homeWith(MINE);
    const { status, stderr } = await home.cli(['apply', '--yes', ...args]);
    expect([status, home.text()]).toEqual([2, MINE]);
    expect(stderr).toContain(message);
  });
});

describe('asking', () => {
  test('a dry run shows the change and no other value, and writes nothing', async () => {
    const home = homeWith(MINE);
    const { stdout, status } = await home.cli(['apply', '--policy', `${POLICY}+model`, '--dry-run', '--yes']);
    expect(stdout.match(/[+-] \S+: .*/g)).toEqual([
      '+ autoCompactWindow: 200000',
      '+ permissions.deny[]: "Workflow"',
      '- model: "opus"',
      '+ model: "claude-sonnet-5-6"',
    ]);
    expect(stdout).not.toContain('hunter2');
    expect([status, home.text(), existsSync(home.data)]).toEqual([0, MINE, false]);
  });

  test('with no terminal and no --yes, neither apply nor undo changes anything', async () => {
    const home = homeWith(MINE);
    const unasked = { input: 'y\n', status: 2 };
    expect((await home.json(['apply', '--policy', POLICY], unasked)).status).toBe('not-confirmed');
    expect(home.text()).toBe(MINE);
    await home.apply(POLICY);
    expect((await home.json(['apply', '--undo'], unasked)).status).toBe('not-confirmed');
    expect(home.settings().autoCompactWindow).toBe(200_000);
  });

  test.each([
    ['y\n', 200_000],
    ['\n', undefined],
  ])('the answer %j at a terminal', async (input, window) => {
    const home = homeWith(MINE);
    const { status, stderr } = await home.cli(['apply', '--policy', POLICY, '--json'], { input, node: TERMINAL });
    expect(stderr).toContain('+ autoCompactWindow: 200000');
    expect([status, home.settings().autoCompactWindow]).toEqual([0, window]);
  });

  test('the sample changes only a file that is named', async () => {
    const home = homeWith(MINE);
    const { status, stdout } = await home.cli(['apply', '--demo', '--yes']);
    expect([status, home.text(), existsSync(home.data)]).toEqual([2, MINE, false]);
    expect(stdout).toContain('--settings');
    await home.json(['apply', '--demo', '--yes', '--settings', 'try.json']);
    expect([home.text(), existsSync(join(home.home, 'try.json'))]).toEqual([MINE, true]);
  });

  test.each([[[]], [['--json']]])('with a closed output %j, it exits 0 only if it was applied', async (more) => {
    const home = homeWith(MINE);
    const child = start(['apply', '--policy', POLICY, '--yes', ...more], home.options());
    child.stdout.destroy();
    const [status] = await once(child, 'close');
    expect([status, home.text() !== MINE]).toEqual(more.length > 0 ? [0, true] : [3, false]);
  });

  test('a file that changed while the question was open is left alone', async () => {
    const home = homeWith(MINE);
    const child = start(['apply', '--policy', POLICY], home.options({ node: TERMINAL }));
    let stderr = '';
    child.stderr.on('data', (chunk) => {
      stderr += chunk;
      if (!String(chunk).includes('[y/N]')) return;
      writeFileSync(home.file, '{}');
      child.stdin.end('y\n');
    });
    const [[status]] = await Promise.all([once(child, 'close'), text(child.stdout)]);
    expect(stderr).toContain('changed since it was shown');
    expect([status, home.text(), existsSync(home.recordFile)]).toEqual([2, '{}', false]);
  });
});

describe('files as people save them', () => {
  test.each([
    ['tabs', MINE],
    ['a byte order mark and CRLF', `\ufeff${MINE.replaceAll('\n', '\r\n')}\r\n`],
    ['nothing', ''],
    ['a blank line', '\r\n'],
    ['no file and no folder', undefined],
  ])('%s: applied, and undone byte for byte', async (_, content) => {
    const home = homeWith(content);
    const { backup } = await home.apply(POLICY);
    expect(JSON.parse(home.text().replace('\ufeff', '')).permissions.deny.at(-1)).toBe('Workflow');
    expect(backup === null ? undefined : readFileSync(backup, 'utf8')).toBe(content);
    await home.undo();
    expect(home.text()).toBe(content);
    expect(readdirSync(dirname(home.file))).toEqual(content === undefined ? [] : ['settings.json']);
  });

  test('a link stays a link, the mode stays, and the backup is private', async () => {
    const home = homeWith(undefined, { 'dotfiles/claude.json': MINE, '.claude/CLAUDE.md': '' });
    chmodSync(join(home.home, 'dotfiles/claude.json'), 0o664);
    symlinkSync('../dotfiles/claude.json', home.file);
    const state = () => [lstatSync(home.file).isSymbolicLink(), statSync(home.file).mode & 0o777];
    const { backup } = await home.apply(POLICY);
    expect([...state(), home.settings().autoCompactWindow]).toEqual([true, 0o664, 200_000]);
    expect(statSync(backup).mode & 0o777).toBe(0o600);
    await home.undo();
    expect([...state(), home.text()]).toEqual([true, 0o664, MINE]);
  });

  test('a hard link, the owner and the group all stay', async () => {
    const home = homeWith(MINE);
    const other = join(home.home, 'dotfile.json');
    linkSync(home.file, other);
    await home.apply(POLICY);
    expect(JSON.parse(readFileSync(other, 'utf8')).autoCompactWindow).toBe(200_000);
    await home.undo();
    expect([readFileSync(other, 'utf8'), statSync(home.file).nlink]).toEqual([MINE, 2]);
    rmSync(other);
    // Only root can give a file away.
    if (process.getuid?.() !== 0) return;
    chownSync(home.file, 1234, 5678);
    await home.apply(POLICY);
    expect(statSync(home.file)).toMatchObject({ uid: 1234, gid: 5678 });
  });

  test.each([
    ['{"includeGitInstructions": "hunter2"}', '"includeGitInstructions" is not true or false'],
    ['{"hooks": {"PreToolUse": "x"}}', '"hooks.PreToolUse" is not a list'],
    ['{"model": 5}', 'ignores the whole file'],
    ['{\n  // mine\n  "a": 1\n}', 'line 2, column 3: invalid comment token'],
    ['{\n  "a": "hunter2",\n}', 'line 3, column 1'],
    ['[]', 'does not hold a JSON object'],
    ['{"permissions": null}', '"permissions" is not an object'],
    ['{"permissions": {"deny": "Workflow"}}', '"permissions.deny" is not a list'],
    ['{"permissions": {}, "permissions": {}}', 'twice'],
    [Buffer.from('\ufeff{}', 'utf16le'), 'utf-8'],
  ])('%s is refused', async (content, cause) => {
    const home = homeWith(content);
    const { status, stderr } = await home.cli(['apply', '--policy', POLICY, '--yes']);
    expect(stderr).toContain(cause);
    expect(stderr).not.toContain('hunter2');
    expect([status, readFileSync(home.file)]).toEqual([2, Buffer.from(content)]);
  });

  test.each([
    ['it is read-only', (file) => chmodSync(file, 0o444)],
    ['which does not exist', (file) => rmSync(file) ?? symlinkSync('gone.json', file)],
    ['it is a folder', (file) => rmSync(file) ?? mkdirSync(file)],
  ])('refused, as %s', async (cause, spoil) => {
    const home = homeWith(MINE);
    spoil(home.file);
    const { status, stderr } = await home.cli(['apply', '--policy', POLICY, '--yes']);
    expect(stderr).toContain(cause);
    expect([status, existsSync(home.recordFile)]).toEqual([2, false]);
  });
});

describe('undo', () => {
  test('takes back one apply at a time, and an apply that changed nothing does not count', async () => {
    const home = homeWith(MINE);
    await home.apply(POLICY);
    const first = home.text();
    await home.apply('compact:window=300000');
    expect((await home.apply('compact:window=300000')).status).toBe('nothing-to-do');
    expect([(await home.undo()).remaining, home.text()]).toEqual([1, first]);
    expect([(await home.undo()).remaining, home.text()]).toEqual([0, MINE]);
    expect([(await home.undo()).status, home.text()]).toEqual(['nothing-to-do', MINE]);
    expect(readdirSync(join(home.data, 'backups'))).toEqual([]);
  });

  test("leaves what the user changed or added since, and an entry that was the user's already", async () => {
    const home = homeWith('{"model": "opus", "permissions": {"deny": ["ListAgents"]}}');
    await home.apply('compact+model+subagent-model+drop-tools:names=Workflow|ListAgents');
    const mine = { ...home.settings(), autoCompactWindow: 250_000, theme: 'dark' };
    mine.permissions.deny.push('WebFetch');
    writeFileSync(home.file, JSON.stringify(mine));
    expect((await home.undo()).kept).toEqual(['autoCompactWindow']);
    expect(home.text()).toBe(
      '{"model":"opus","permissions":{"deny":["ListAgents","WebFetch"]},"autoCompactWindow":250000,"theme":"dark"}',
    );
  });

  test('needs no backup, and names it when the file is beyond reading', async () => {
    const home = homeWith(MINE);
    const { backup } = await home.apply(POLICY);
    const applied = home.text();
    writeFileSync(home.file, applied.slice(0, -1));
    expect((await home.cli(['apply', '--undo', '--yes'])).stderr).toContain(backup);
    writeFileSync(home.file, applied);
    writeFileSync(backup, '{"not": "mine"}');
    await home.undo();
    expect(home.text()).toBe(MINE);
  });

  test('keeps to the named file, and out of another Claude Code folder', async () => {
    const home = homeWith(MINE, { 'team.json': '{}', 'work/settings.json': '{}' });
    const read = (name) => readFileSync(join(home.home, name), 'utf8');
    await home.apply('compact', '--settings', 'team.json');
    await home.apply('compact');
    await home.json(['apply', '--policy', 'compact', '--yes'], { env: { CLAUDE_CONFIG_DIR: `${home.home}/work` } });
    await home.undo('--settings', 'team.json');
    expect([read('team.json'), home.settings().autoCompactWindow]).toEqual(['{}', 200_000]);
    await home.undo();
    expect((await home.undo()).status).toBe('nothing-to-do');
    expect([home.text(), JSON.parse(read('work/settings.json'))]).toEqual([MINE, { autoCompactWindow: 200_000 }]);
  });

  test('applies at the same time all end in the record, or are refused', async () => {
    const home = homeWith(MINE);
    const policies = ['compact', 'cache-ttl:main=1h', 'output-limit'];
    const runs = await Promise.all(policies.map((policy) => home.cli(['apply', '--policy', policy, '--yes'])));
    const made = runs.filter(({ status }) => status === 0);
    expect([home.record().applied.length, Object.keys(home.settings()).length]).toEqual([made.length, 3 + made.length]);
    for (const _ of made) await home.undo();
    expect(home.text()).toBe(MINE);
  });

  test.each([
    ['apply', MINE],
    ['apply', undefined],
    ['undo', MINE],
    ['undo', undefined],
  ])('restores the file after %s was killed at any step (%#)', { timeout: 120_000 }, async (victim, original) => {
    const args = ['apply', '--yes', '--json', ...(victim === 'undo' ? ['--undo'] : ['--policy', POLICY])];
    const finished = homeWith(original);
    await finished.apply(POLICY);
    let step = 0;
    for (let status = null; status === null; ) {
      const home = homeWith(original);
      if (victim === 'undo') await home.apply(POLICY);
      const node = ['--require', `${ROOT}test/features/apply/kill-at-step.cjs`];
      ({ status } = await home.cli(args, { node, env: { KILL_AT: String(++step) } }));
      expect([original, finished.text()]).toContain(home.text());
      // A dead process's lock is taken over after ten seconds, which the test does not wait for.
      rmSync(`${home.recordFile}.lock`, { recursive: true, force: true });
      await home.undo();
      expect(home.text(), `step ${step}`).toBe(original);
      if (original) expect(readdirSync(dirname(home.file))).toEqual(['settings.json']);
    }
    expect(step).toBeGreaterThan(4);
  });
});
