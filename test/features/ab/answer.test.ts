import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { answerOf } from '../../../src/experiment/answer.ts';
import { answerPage } from '../../../src/features/ab/answer-page.ts';
import { progressPage } from '../../../src/features/ab/progress.ts';
import { renderScreen } from '../../../src/render/terminal/screens.tsx';
import { cli, json, ROOT } from '../../support/cli.ts';
import { scratch } from '../../support/scratch.ts';

const COSTS = [1, 1.1, 0.9, 1.05, 0.95, 1.02];

/** Each arm's runs cost `factor` times those of the control, give or take. */
function campaignOf(...given) {
  const arms = [{ name: 'control' }, ...given].map((arm) => ({
    name: 'arm',
    levers: ['model'],
    step: 'hookreplay apply --policy X',
    ...arm,
  }));
  const runs = arms.flatMap(({ name, factor = 1, passes = 6, seen = {}, lowerBound = false }) =>
    COSTS.map((usd, at) => ({
      task: 'fix',
      arm: name,
      checked: at < passes,
      ended: { ending: 'completed', costUsd: usd * factor, lowerBound, seconds: 100, seen: { request: 10, ...seen } },
    })),
  );
  const ledger = { runs, status: 'complete', spentUsd: runs.reduce((usd, { ended }) => usd + ended.costUsd, 0) };
  return {
    ledger,
    head: { runs: 6, tasks: [{ name: 'fix' }], arms },
    predictions: arms.map(({ prediction }) => prediction),
  };
}

function answerTo(...arms) {
  const { ledger, head, predictions } = campaignOf(...arms);
  return answerOf(ledger, head, predictions, 0);
}

test('the answer, at 80 columns', async () => {
  const answer = answerTo(
    { name: 'shunt', factor: 0.95, levers: ['plugin'], seen: { plugin: 3 }, prediction: { change: -0.3 } },
    { name: 'sonnet', factor: 0.5, prediction: { change: -0.48 } },
    { name: 'haiku', factor: 0.1, passes: 0, prediction: { change: -0.9 } },
    { name: 'window', factor: 0.7, levers: ['window'], prediction: { unknown: 'the control has no transcripts' } },
  );
  expect(answer.arms.map(({ conclusion }) => conclusion)).toEqual([
    'control',
    'not-enough-data',
    'saves',
    'worse-work',
    'not-enough-data',
  ]);
  expect(answer.arms.map(({ replayAgrees }) => replayAgrees)).toEqual([null, false, true, true, null]);
  await expect(renderScreen(answerPage(answer), 80, false)).toMatchFileSnapshot(`${ROOT}snapshots/ab-answer.txt`);
});

test.each([
  ['nothing changed', { levers: [] }, 'never-acted'],
  ['its hook never acted', { levers: ['plugin'], factor: 0.5 }, 'never-acted'],
  ['no subagent ran on its model', { levers: ['subagent-model'], factor: 0.5 }, 'never-acted'],
  ['its cost is a lower bound', { factor: 0.5, lowerBound: true }, 'lower-bound'],
  ['a passed run costs more', { factor: 0.7, passes: 3 }, 'cheaper-but-failing'],
  ['it costs the same', {}, null],
])('an arm earns no verdict and no step where %s', (_, arm, heldBack) => {
  expect(answerTo(arm)).toMatchObject({
    best: null,
    step: null,
    arms: [{}, { conclusion: 'not-enough-data', heldBack }],
  });
});

test('a setting that leaves no sign is still judged, and the step is that of the cheapest passed run', () => {
  const answer = answerTo(
    { name: 'a', factor: 0.5, passes: 4, step: 'A' },
    { name: 'b', factor: 0.6, levers: ['settings'], step: 'B' },
  );
  expect(answer).toMatchObject({ step: 'B', arms: [{}, { conclusion: 'saves' }, { acted: [{ times: null }] }] });
});

test('the live screen, at 80 columns', async () => {
  const { ledger, head } = campaignOf({ name: 'sonnet', factor: 0.5, passes: 2 });
  ledger.runs.splice(-3);
  const experiment = { ...head, budgetUsd: 40 };
  const running = [{ task: head.tasks[0], arm: head.arms[1] }];
  const scene = { experiment, ledger, running, waiting: 2, pausedUntilMs: 0, elapsedMs: 950_000, finishedHere: 9 };
  await expect(renderScreen(progressPage(scene, 24), 80, false)).toMatchFileSnapshot(`${ROOT}snapshots/ab-live.txt`);
});

test('results are shown as Markdown and HTML, and never run the code that they name', async () => {
  const ledger = readFileSync(`${ROOT}test/experiment/results-v1/ledger.ndjson`, 'utf8');
  const folder = scratch({
    'ledger.ndjson': ledger.replace('"policy":"haiku-shunt"', '"policy":"./theirs.policy.ts"'),
  });
  const { stdout } = await cli(['ab', folder, '--markdown', '--html', join(folder, 'page.html')]);
  expect(stdout).toMatch(/\| haiku +\| +0 of 5 .*worse work/);
  expect(stdout).toContain('it is your own code');
  expect(readFileSync(join(folder, 'page.html'), 'utf8')).toContain('shunt saves a measured 29%');
  expect(JSON.stringify(await json(['ab', folder, '--redact']))).not.toContain('quote');
});

test.each([
  [[], 'hookreplay ab init'],
  [['transcripts'], '--control and --treatment'],
  [['transcripts', '--last', '5d'], '--last is for'],
])('ab %j says what it takes', async (args, message) => {
  expect(await cli(['ab', ...args])).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});
