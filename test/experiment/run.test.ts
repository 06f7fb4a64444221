import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cli } from '../support/cli.ts';
import { scratch } from '../support/scratch.ts';
import { ARMS, commit, git, lab, TASK, write } from './lab.ts';

const SONNET = 'claude-sonnet-5-6';

test('a campaign is run in rotation, judged beside its prediction, and kept', async () => {
  const { run, cli: hookreplay, calls, folder, litter } = lab({ runs: 4 }, { models: { [SONNET]: { usd: 0.05 } } });
  const { stdout, status } = await run('--yes');
  expect(status).toBe(0);
  expect(
    calls()
      .map(({ model }) => model[7])
      .join(''),
  ).toBe('ossoosso');
  expect(stdout).toMatch(/At most +\$50\.00/);
  expect(stdout).toMatch(/^ 2\/8 {2}fix {2}sonnet {2}passed {2}\$0\.050 .* spent \$0\.15 of \$50\.00$/m);
  expect(stdout).toContain('hookreplay apply --policy model:to=sonnet');

  const half = expect.closeTo(-0.5);
  expect(JSON.parse((await hookreplay('ab', 'out', '--json')).stdout)).toMatchObject({
    status: 'complete',
    spentUsd: expect.closeTo(0.6),
    arms: [
      { name: 'control', runs: 4, passed: 4, costUsd: expect.closeTo(0.4), conclusion: 'control' },
      {
        costPerPassUsd: expect.closeTo(0.05),
        change: { estimate: half },
        predictedChange: half,
        conclusion: 'saves',
        requests: 1,
      },
    ],
  });
  const kept = join(folder, 'out/runs/001-fix-control');
  expect(readFileSync(join(kept, 'check.txt'), 'utf8')).toBe('checked\n');
  expect(readFileSync(join(kept, 'diff.patch'), 'utf8').match(/^diff .*/gm)).toEqual(['diff --git a/done b/done']);
  expect([readdirSync(join(kept, 'transcript')).length, litter()]).toEqual([1, []]);

  expect((await run('--yes')).stdout).toContain('sonnet saves');
  expect(calls()).toHaveLength(8);
});

test("a run has the user's choices and login, and nothing else of theirs", async () => {
  const arms = [
    { name: 'control' },
    { name: 'all', policy: 'haiku-shunt+steering+compact:window=150000', effort: 'low' },
  ];
  const setup = `git log --format=%s >log; cat .git/config .git/FETCH_HEAD >config; git remote >>log`;
  const check = 'sh check.sh && cat log && ! grep -q hr-test config';
  const at = lab({ arms, tasks: [{ ...TASK, ref: 'HEAD~1', setup, check }] });
  commit(at.repo, 'Instruct', { 'CLAUDE.md': 'Be brief.\n' });
  commit(at.repo, 'Solve it', { done: '' });
  write(at.repo, { 'uncommitted.js': '' });
  const env = { ANTHROPIC_BASE_URL: 'http://127.0.0.1:9', CLAUDE_CODE_SUBAGENT_MODEL: 'haiku' };
  const settings = {
    effortLevel: 'high',
    autoCompactWindow: 300_000,
    apiKeyHelper: 'echo made-up',
    hooks: { Stop: [] },
    env,
  };
  write(at.home, { '.claude/settings.json': settings });
  Object.assign(at.env, {
    ANTHROPIC_MODEL: 'claude-opus-5-5',
    CLAUDE_CODE_PLUGIN_DIRS: '/x',
    GIT_DIR: `${at.repo}/.git`,
  });
  at.env.TMPDIR = at.home;
  const before = git(at.repo, 'status', '--porcelain', '--branch') + git(at.repo, 'worktree', 'list');

  const answer = await at.answer();
  const [control, arm] = at.calls();
  expect(control.args.join(' ')).toMatch(
    /--setting-sources project --strict-mcp-config .*--model claude-opus-5-5 --effort high --permission-mode acceptEdits/,
  );
  expect(control.settings).toMatchObject({
    autoMemoryEnabled: false,
    autoCompactWindow: 300_000,
    apiKeyHelper: 'echo made-up',
  });
  expect(control.settings).not.toHaveProperty('hooks');
  expect(control.settings.permissions.allow).toContain('Bash(sh check.sh)');
  expect(
    Object.keys(control.env)
      .filter((name) => /^(ANTHROPIC|CLAUDE|GIT)/.test(name))
      .sort(),
  ).toEqual(['ANTHROPIC_BASE_URL', 'CLAUDE_CONFIG_DIR']);
  expect(control).toMatchObject({ files: ['.git', 'CLAUDE.md', 'code.js', 'config', 'log'], claudeMd: 'Be brief.\n' });
  expect([control.args.includes('--plugin-dir'), control.cwd.startsWith(at.home), control.cwd === arm.cwd]).toEqual([
    false,
    false,
    false,
  ]);
  expect(arm.args.join(' ')).toMatch(/--effort low .*--plugin-dir /);
  expect(arm).toMatchObject({
    settings: { autoCompactWindow: 150_000 },
    claudeMd: expect.stringMatching(/^Be brief\.\n\n.*350 lines/),
  });

  expect(answer.arms.map(({ passed }) => passed)).toEqual([1, 1]);
  expect(answer.arms[1].acted.map(({ lever }) => lever)).toEqual(['plugin', 'instructions', 'effort', 'window']);
  expect(readFileSync(join(at.folder, 'out/runs/001-fix-control/check.txt'), 'utf8')).toBe(
    'checked\nInstruct\nStart\n',
  );
  expect(readFileSync(join(at.folder, 'out/ledger.ndjson'), 'utf8')).not.toContain('made-up');
  expect(git(at.repo, 'status', '--porcelain', '--branch') + git(at.repo, 'worktree', 'list')).toBe(before);
});

test('a hidden test that is committed is neither in the copy nor in its history', async () => {
  const task = {
    ...TASK,
    hidden: { 'check.sh': 'repo/checks/it.sh' },
    setup: 'git log --stat >log',
    check: '! grep it.sh log && sh check.sh',
  };
  const at = lab({ tasks: [task] });
  commit(at.repo, 'Add a check', { 'checks/it.sh': 'test -f done\n' });
  expect((await at.answer()).arms[0].passed).toBe(1);
  expect(at.calls()[0].files).toEqual(['.git', 'code.js', 'log']);
});

test('without --yes or with --dry-run nothing is spent, and the client is found on PATH', async () => {
  const { run, calls, folder, env, litter } = lab();
  expect(JSON.parse((await run('--dry-run', '--yes', '--json')).stdout)).toMatchObject({
    status: 'dry-run',
    runsLeft: 2,
    maxUsd: 50,
  });
  const bin = scratch();
  for (const name of ['git', 'sh'])
    symlinkSync(execFileSync('sh', ['-c', `command -v ${name}`], { encoding: 'utf8' }).trim(), join(bin, name));
  const onPath = () => cli(['ab', 'run', '--out', 'out'], { cwd: folder, env: { ...env, PATH: bin } });
  expect(await onPath()).toMatchObject({ status: 2, stderr: expect.stringContaining('--claude PATH') });
  symlinkSync(join(folder, 'claude'), join(bin, 'claude'));
  expect((await onPath()).stdout).toContain('Nothing was spent. To run it without being asked, pass --yes.');
  expect([calls(), existsSync(join(folder, 'out')), litter()]).toEqual([[], false, []]);
});

const armWith = (more) => ({ arms: [ARMS[0], { name: 'other', ...more }] });
const hooks = { PreToolUse: [{ hooks: [{ type: 'command', command: 'no-such-program --go' }] }] };

test.each([
  ['tasks[0].check: it passes before any work', { tasks: [{ ...TASK, check: 'true' }] }, {}],
  ['tasks[0].check: no-such-program is not installed', { tasks: [{ ...TASK, check: 'no-such-program' }] }, {}],
  [
    'tasks[0].setup: it failed in a fresh copy:\nno network',
    { tasks: [{ ...TASK, setup: 'echo no network; false' }] },
    {},
  ],
  ['ref: ', { ref: 'nowhere' }, {}],
  ['arms[0]: it would also load the plugin theirs@market', {}, { init: { plugins: [{ source: 'theirs@market' }] } }],
  [
    'arms[1].policy: Claude Code does not load its plugin',
    armWith({ policy: 'haiku-shunt' }),
    { init: { plugins: [] } },
  ],
  [
    'arms[1].policy: disableAllHooks',
    armWith({ policy: 'haiku-shunt' }),
    { settings: { effective: { disableAllHooks: true } } },
  ],
  [
    'arms[1].settings: Claude Code ignores this value of x',
    armWith({ settings: { x: 1 } }),
    { settings: { effective: {} } },
  ],
  ['arms[1].settings: its hook needs no-such-program', armWith({ settings: { hooks } }), {}],
])('the preflight stops at %s', async (message, experiment, script) => {
  const { run, calls, litter } = lab(experiment, script);
  expect(await run('--yes')).toMatchObject({ status: 2, stderr: expect.stringContaining(`hookreplay: ${message}`) });
  expect([calls(), litter()]).toEqual([[], []]);
});

test('a run that the API lost is made again, and one that was cut off or did no work has failed', async () => {
  const calls = {
    1: { usd: 0.3, result: { is_error: true, terminal_reason: 'api_error' } },
    3: { result: { subtype: 'error_max_budget_usd', is_error: true, terminal_reason: 'budget_exhausted' } },
    4: { idle: true },
  };
  const { answer, endings } = lab({ runs: 2 }, { calls });
  expect(await answer()).toMatchObject({
    spentUsd: expect.closeTo(0.7),
    lostRuns: 1,
    arms: [
      { runs: 2, passed: 2, costUsd: expect.closeTo(0.2) },
      { runs: 2, passed: 0, cutOff: 1, costUsd: expect.closeTo(0.2), costPerPassUsd: null },
    ],
  });
  expect(endings()).toEqual(['api-error', 'completed', 'budget-exhausted', 'completed', 'completed']);
});

test("a conversation's total counts once, and its hooks' own calls are added", async () => {
  const tasks = [{ ...TASK, prompt: undefined, prompts: ['One.', 'Two.'] }];
  const { answer, calls } = lab({ tasks }, { models: { [SONNET]: { hookUsd: 0.03 } } });
  expect((await answer()).arms).toMatchObject([
    { costUsd: expect.closeTo(0.2) },
    { costUsd: expect.closeTo(0.26), requests: 2 },
  ]);
  expect(calls().map(({ prompt }) => prompt)).toEqual(['One.', 'Two.', 'One.', 'Two.']);
});

test('no run starts that could pass the budget, and only the budget may change before it resumes', async () => {
  const at = lab({ runs: 2, runBudgetUsd: 1, budgetUsd: 3.6 }, { every: { usd: 1.2 } });
  expect(await at.answer('--jobs', '4')).toMatchObject({ status: 'budget', spentUsd: expect.closeTo(2.4) });

  at.plan({ budgetUsd: 9, tasks: [{ ...TASK, prompt: 'Another.' }] });
  expect(await at.run('--yes')).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/has changed .*\(tasks\[0\]\)/),
  });

  at.plan({ budgetUsd: 9 });
  commit(at.repo, 'Go on working', { 'later.js': '' });
  write(at.home, { '.claude/settings.json': { model: 'claude-opus-4-8' } });
  expect(await at.answer()).toMatchObject({ status: 'complete', spentUsd: expect.closeTo(4.8) });
  expect(at.calls().at(-1)).toMatchObject({ model: 'claude-opus-5-6', files: ['.git', 'code.js'] });
});
