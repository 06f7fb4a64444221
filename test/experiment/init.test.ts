import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { putFiles } from '../../src/experiment/copy.ts';
import { loadExperiment } from '../../src/experiment/load-experiment.ts';
import { sizeUp } from '../../src/experiment/sizing.ts';
import { BUILT_IN_PRICES } from '../../src/pricing/prices.ts';
import { cli, json } from '../support/cli.ts';
import { scratch } from '../support/scratch.ts';
import { Script } from '../support/session.ts';
import { commit, git, write } from './lab.ts';
import { SOLUTION } from './starter-solution.mjs';

const fileIn = (folder) => JSON.parse(readFileSync(join(folder, 'experiment.json'), 'utf8'));

test("the starter's task has large files, fails until it is done, and is never written over", async () => {
  const cwd = scratch();
  const { stdout } = await cli(
    ['ab', 'init', '--starter', '--policy', 'haiku-shunt', '--model', 'sonnet', '--effort', 'low'],
    { cwd },
  );
  expect(stdout).toContain('hookreplay ab run experiment.json --out experiment-results');
  const { repo, tasks, arms } = await loadExperiment(join(cwd, 'experiment.json'), BUILT_IN_PRICES);
  expect(arms.map(({ name }) => name)).toEqual(['control', 'haiku-shunt', 'sonnet', 'low-effort']);
  const lines = readdirSync(join(repo, 'src')).map(
    (name) => readFileSync(join(repo, 'src', name), 'utf8').split('\n').length,
  );
  expect(lines.filter((count) => count > 600)).toHaveLength(3);

  const passes = () => spawnSync(process.execPath, ['--test'], { cwd: repo, env: {} }).status === 0;
  const asItComes = passes();
  putFiles(repo, tasks[0].hidden);
  const withHidden = passes();
  write(repo, { 'src/quote.js': SOLUTION });
  expect([asItComes, withHidden, passes()]).toEqual([true, false, true]);

  const written = fileIn(cwd);
  expect(await cli(['ab', 'init', '--starter'], { cwd })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('exists'),
  });
  expect(fileIn(cwd)).toEqual(written);
});

test('tasks come from the commits whose tests fail before them and pass after', async () => {
  const cwd = scratch();
  const parent = commit(cwd, 'Start', { code: 'a', 'test/a.sh': 'grep -q a code' });
  const good = commit(cwd, 'Add b\n\nIt was missing.\n\nSigned-off-by: dev', {
    code: 'ab',
    'test/b é.sh': 'grep -q b code',
  });
  commit(cwd, 'Only code', { code: 'abc' });
  commit(cwd, 'Only tests and docs', { 'README.md': '', 'test/c.sh': 'grep -q c code' });
  commit(cwd, 'Tidy', { code: 'cba', 'test/c.sh': 'grep c code' });
  commit(cwd, 'Break it', { code: 'cbax', 'test/d.sh': 'false' });
  const check = 'for t in test/*; do sh "$t" || exit; done';
  const draft = await json(['ab', 'init', '--from-commits', '3', '--check', check, '--model', 'sonnet'], { cwd });
  expect(draft.dropped.map(({ why }) => why)).toEqual([
    'the check fails at the commit',
    'the check already passes at its parent',
  ]);
  const name = good.slice(0, 7);
  const hidden = { 'test/b é.sh': `experiment-hidden/${name}/test/b é.sh.hidden` };
  expect(fileIn(cwd).tasks).toEqual([{ name, prompt: 'Add b\n\nIt was missing.', ref: parent, check, hidden }]);
  expect(readFileSync(join(cwd, hidden['test/b é.sh']), 'utf8')).toBe('grep -q b code');
  expect(git(cwd, 'status', '--porcelain')).toBe('?? experiment-hidden/\n?? experiment.json');

  const none = await cli(
    ['ab', 'init', '--from-commits', '1', '--check', 'echo no modules; false', '--out', 'b.json'],
    { cwd },
  );
  expect(none).toMatchObject({ status: 2, stderr: expect.stringMatching(/no modules\n.*--setup/) });
  expect(existsSync(join(cwd, 'b.json'))).toBe(false);
});

test("with no task it leaves one blank, and with no arms it takes the report's rows and figures", async () => {
  const cwd = scratch();
  commit(cwd, 'Start', { code: '' });
  const { stdout } = await cli(['ab', 'init', '--effort', 'low'], { cwd });
  expect(stdout).toContain("hookreplay ab init --effort low --from-commits 3 --check 'npm test'");
  await expect(loadExperiment(join(cwd, 'experiment.json'), BUILT_IN_PRICES)).rejects.toThrow('tasks[0].prompt');

  rmSync(join(cwd, 'experiment.json'));
  const history = scratch(
    Object.fromEntries(['a', 'b', 'c'].map((id) => [`${id}.jsonl`, new Script({ id }).idle(40).text()])),
  );
  const draft = await json(['ab', 'init', history, '--prompt', 'Fix it.', '--check', 'false'], { cwd });
  const report = await json([history]);
  const row = report.settings.find(({ status }) => status === 'your-call');
  expect(fileIn(cwd).arms).toContainEqual({ name: 'sonnet', model: 'claude-sonnet-5-6' });
  expect(draft).toMatchObject({ armsFrom: 'report', runCostFrom: 'history' });
  expect(draft.arms.at(-1).predictedChange).toBeCloseTo(-row.savingUsd / report.baseline.costUsd, 9);
});

test('a step down to the default model is set against the model that was picked by hand', async () => {
  const cwd = scratch();
  const history = new Script().turn([], { model: 'claude-fable-5-2' }).file();
  await json(['ab', 'init', history, '--model', 'opus', '--effort', 'low'], { cwd });
  expect(fileIn(cwd).arms.map(({ model }) => model)).toEqual(['claude-fable-5-2', 'opus', 'claude-fable-5-2']);
});

test("the user's own hook is named from the file's folder, and one that cannot be replayed is still an arm", async () => {
  const cwd = scratch({
    'stop.json': JSON.stringify({ hooks: { Stop: [{ hooks: [{ type: 'command', command: 'true' }] }] } }),
  });
  const history = new Script().turn().file();
  const draft = await json(['ab', 'init', history, '--policy', 'stop.json', '--out', 'trials/experiment.json'], {
    cwd,
  });
  expect(fileIn(join(cwd, 'trials')).arms[1]).toEqual({ name: 'stop', policy: '../stop.json' });
  expect(draft.arms[0]).toMatchObject({ predictedChange: null, whyNotPredicted: expect.stringContaining('Stop') });
});

test.each([
  [['--from-commits', '2'], '--check'],
  [['--model', 'sonet'], '--model: "sonet"'],
  [['--effort', 'huge'], '--effort takes'],
  [['--prompt', 'Fix it.', '--check', 'false'], '--repo: '],
])('%j is refused, and nothing is written', async (flags, message) => {
  const cwd = scratch();
  expect(await cli(['ab', 'init', ...flags], { cwd })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message),
  });
  expect(readdirSync(cwd)).toEqual([]);
});

test('a change that the runs cannot show needs more of them, or is not worth trying', () => {
  const arms = [-0.5, -0.1, -0.01, 0].map((change) => ({ name: '', prediction: { change } }));
  const sizing = sizeUp(1, 6, arms, 2);
  expect(sizing.arms.map(({ advice }) => advice)).toEqual(['run', 'more-runs', 'do-not-bother', 'do-not-bother']);
  expect(sizing.likelyUsd).toBeCloseTo(6 * 2 * (1 + 0.5 + 0.9 + 0.99 + 1));
  expect(sizeUp(1, 2, [{ name: '', prediction: { unknown: '' } }], 2)).toMatchObject({
    smallestChange: null,
    arms: [{ advice: 'more-runs', runsNeeded: 4 }],
  });
});
