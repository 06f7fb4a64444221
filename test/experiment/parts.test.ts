import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { allowanceUsd, slotsLeft } from '../../src/experiment/campaign.ts';
import { ClientStream } from '../../src/experiment/client-stream.ts';
import { putFiles } from '../../src/experiment/copy.ts';
import { Ledger } from '../../src/experiment/ledger.ts';
import { loadExperiment } from '../../src/experiment/load-experiment.ts';
import { ledgerFor } from '../../src/experiment/prepare.ts';
import { windowOf } from '../../src/experiment/present.ts';
import { stepFor } from '../../src/experiment/step.ts';
import { BUILT_IN_PRICES } from '../../src/pricing/prices.ts';
import { scratch } from '../support/scratch.ts';
import { ARMS, lab, TASK, write } from './lab.ts';

describe('the file', () => {
  const at = lab();
  const load = (changes) => {
    at.plan(changes);
    return loadExperiment(at.file, BUILT_IN_PRICES);
  };
  const armWith = (more) => ({ arms: [ARMS[0], { name: 'other', ...more }] });

  test.each([
    ['at version', { version: 2 }],
    ['"budgetUSD"', { budgetUSD: 1 }],
    ['at budgetUsd', { budgetUsd: undefined }],
    ['budgetUsd: it has no room', { budgetUsd: 3, runBudgetUsd: 3 }],
    ['at runs', { runs: 0 }],
    ['repo: ', { repo: 'nowhere' }],
    ['at tasks[0].prompt', { tasks: [{ ...TASK, prompt: ' ' }] }],
    ['either prompt or prompts', { tasks: [{ ...TASK, prompts: ['Two.'] }] }],
    ['Two tasks have the same name', { tasks: [TASK, TASK] }],
    ['inside the copy', { tasks: [{ ...TASK, hidden: { 'a/../../b': 'secret.sh' } }] }],
    ['tasks[0].hidden: ', { tasks: [{ ...TASK, hidden: { a: 'missing.sh' } }] }],
    ['at arms', { arms: [ARMS[0]] }],
    ['at arms[1].effort', armWith({ effort: 'huge' })],
    ['arms[1].model: "sonet" is no known model', armWith({ model: 'sonet' })],
    ['arms[1].policy: "shunt" is neither', armWith({ policy: 'shunt' })],
    ['arms[1].policy: spotify-shunt cannot be an arm', armWith({ policy: 'spotify-shunt' })],
    ['arms[1].claudeMd: ', armWith({ claudeMd: 'missing.md' })],
  ])('a fault is named: %s', (message, changes) => expect(load(changes)).rejects.toThrow(message));

  test('a file that was saved on Windows reads the same', async () => {
    const clean = await load({});
    write(at.folder, { 'experiment.json': `\ufeff${readFileSync(at.file, 'utf8').replaceAll(',"', ',\r\n"')}` });
    expect(await loadExperiment(at.file, BUILT_IN_PRICES)).toEqual(clean);
  });

  test("an arm's paths start at the file's folder, and its model and effort become flags", async () => {
    write(at.folder, { 'notes.md': 'Think less.', 'mine/hooks/hooks.json': {}, 'guard.sh': 'exit 0' });
    const policy = './mine+./guard.sh+model:to=sonnet+effort:level=low';
    expect((await load(armWith({ policy, claudeMd: 'notes.md' }))).arms[1]).toMatchObject({
      model: 'sonnet',
      effort: 'low',
      claudeMd: 'Think less.',
      pluginFolders: [join(at.folder, 'mine')],
      settings: {
        hooks: { PreToolUse: [{ hooks: [{ command: expect.stringContaining(join(at.folder, 'guard.sh')) }] }] },
      },
    });
  });

  test('a hidden file is part of the experiment', async () => {
    const { digests } = await load({});
    write(at.folder, { 'secret.sh': 'false' });
    expect((await load({})).digests).toEqual({
      ...digests,
      'tasks[0]': expect.not.stringContaining(digests['tasks[0]']),
    });
  });

  test('the step has a command for what apply can do, and a line for the rest', async () => {
    const { arms } = await load(armWith({ policy: 'output-limit+steering', model: 'sonnet', effort: 'low' }));
    expect(stepFor(arms[1], arms[0]).split('\n')).toEqual([
      'hookreplay apply --policy output-limit+model:to=sonnet+effort:level=low',
      expect.stringMatching(/^Add ".*" to CLAUDE\.md$/),
    ]);
  });
});

describe("the client's stream", () => {
  const streamOf = (...events) => {
    const stream = new ClientStream();
    for (const event of events) stream.add(event);
    return stream;
  };
  const result = (more) => ({ type: 'result', subtype: 'success', is_error: false, ...more });
  const failure = (terminal_reason, subtype = 'success') => result({ subtype, is_error: true, terminal_reason });
  const answer = { type: 'assistant', message: { id: 'm', model: 'claude-opus-5-6' } };
  const limit = { type: 'rate_limit_event', rate_limit_info: { status: 'rejected', resetsAt: 9 } };

  test.each([
    ['completed', [answer, result()]],
    ['completed', [result()], 'timeout'],
    ['budget-exhausted', [failure('budget_exhausted', 'error_max_budget_usd')]],
    ['max-turns', [failure('max_turns', 'error_max_turns')]],
    ['rapid-refill-breaker', [failure('rapid_refill_breaker')]],
    ['api-error', [failure('api_error')]],
    ['api-error', [answer, { type: 'system', subtype: 'api_retry' }], 'timeout'],
    ['plan-limit', [limit, failure('api_error')]],
    ['timeout', [{ type: 'system', subtype: 'api_retry' }, answer], 'timeout'],
    ['interrupted', [failure('aborted_tools', 'error_during_execution')], 'interrupted'],
    ['interrupted', [result(), answer], 'interrupted'],
    ['crashed', [answer, null, 7]],
  ])('a run ends as %s', (ending, events, stoppedBy = undefined) => {
    expect(streamOf(...events).ending(1, stoppedBy)).toBe(ending);
  });

  test('totals are cumulative within a session, and add up across /clear', () => {
    const totals = [
      ['a', 1],
      ['a', 3],
      ['b', 0],
      ['b', 2],
    ];
    expect(
      streamOf(...totals.map(([session_id, total_cost_usd]) => result({ session_id, total_cost_usd }))).totalUsd,
    ).toBe(5);
  });

  test.each([
    [{ hook: 1 }, { exit_code: 2, outcome: 'error' }],
    [{ hook: 1 }, { stdout: '{"hookSpecificOutput":{"updatedInput":{}}}' }],
    [{ hook: 1 }, { hook_event: 'SessionStart', stdout: 'Use make.' }],
    [{ plugin: 1 }, { stdout: '{"permissionDecision":"deny","permissionDecisionReason":"[hookreplay] No."}' }],
    [{ 'hook-error': 1 }, { exit_code: 127, outcome: 'error' }],
    [{}, { stdout: '{"permissionDecision":"allow"}' }],
    [{}, { hook_event: 'PreToolUse', stdout: 'ok' }],
  ])('a hook counts as %o for %o', (seen, event) => {
    expect(streamOf({ type: 'system', subtype: 'hook_response', ...event }).seen).toEqual(seen);
  });
});

test.each([
  [null, [{}], {}],
  [200_000, [{ autoCompactWindow: 300_000, modelSettings: { m: { autoCompactWindow: 200_000 } } }], {}],
  [300_000, [{ modelSettings: { m: { autoCompactWindow: 200_000 } } }, { autoCompactWindow: 300_000 }], {}],
  [250_000, [{ autoCompactWindow: 300_000 }], { CLAUDE_CODE_AUTO_COMPACT_WINDOW: '250k' }],
])("the user's window is %s", (window, files, env) => {
  expect(windowOf({ sources: files.map((settings) => ({ settings })) }, 'm', env)).toBe(window);
});

test('each arm has each place in the order equally often, and every slot comes once', () => {
  const named = (count) => Array.from({ length: count }, (_, at) => ({ name: `n${at}` }));
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 4 }), fc.integer({ min: 2, max: 5 }), (tasks, arms) => {
      const slots = slotsLeft({ runs: arms, tasks: named(tasks), arms: named(arms) }, []);
      const places = slots.map(({ task, arm }, at) => `${task.name} ${arm.name} ${at % arms}`);
      expect([slots.length, new Set(places).size]).toEqual([tasks * arms ** 2, tasks * arms ** 2]);
    }),
  );
});

test('the room kept for a run grows with what runs were seen to cost beyond their cap', () => {
  const made = [{ ended: { costUsd: 3, hooksUsd: 0 } }, { ended: { costUsd: 1.5, hooksUsd: 0.5 } }];
  expect([allowanceUsd({ runBudgetUsd: 2 }, []), allowanceUsd({ runBudgetUsd: 2 }, made)]).toEqual([2.5, 3.5]);
});

test('a link in the copy does not lead a hidden file out of it', () => {
  const [copy, outside] = [scratch(), scratch({ 'kept.js': 'mine' })];
  symlinkSync(outside, join(copy, 'test'));
  symlinkSync(join(outside, 'kept.js'), join(copy, 'top.js'));
  putFiles(
    copy,
    ['test/a.js', 'top.js'].map((place) => ({ place, content: Buffer.from('hidden'), mode: 0o644 })),
  );
  expect([existsSync(join(outside, 'a.js')), readFileSync(join(outside, 'kept.js'), 'utf8')]).toEqual([false, 'mine']);
  expect(readFileSync(join(copy, 'test/a.js'), 'utf8')).toBe('hidden');
});

test.each([
  ['ledger.ndjson:2 is damaged', { 'ledger.ndjson': '\n{"version":\n' }],
  ['written by a newer hookreplay', { 'ledger.ndjson': '{"version":2}\n' }],
  ['holds no results of ab run', { 'notes.txt': 'mine' }],
])('a results folder is refused: %s', (message, files) =>
  expect(ledgerFor(scratch(files), {})).rejects.toThrow(message),
);

test('a ledger of version 1 opens whole', async () => {
  const ledger = await Ledger.read(join(import.meta.dirname, 'results-v1'));
  expect([ledger.status, ledger.head.arms.length, ledger.runs.length, ledger.spentUsd.toFixed(2)]).toEqual([
    'complete',
    4,
    21,
    '1.13',
  ]);
});
