import { appendFileSync, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { isRunning, lab, TASK } from './lab.ts';

// Elsewhere a process that has left its group cannot be found.
const stray = process.platform === 'linux';

test.each([
  ['SIGINT', 130],
  ['SIGKILL', null],
])('%s leaves no process, keeps what was paid, and the same command resumes', async (signal, status) => {
  const at = lab({}, { calls: { 2: { usd: 0.04, hang: true, stray } } });
  expect(await at.signalled(signal, () => at.calls().length === 2)).toBe(status);
  await vi.waitFor(() => expect(at.calls()[1].pids.filter((pid) => pid && isRunning(pid))).toEqual([]));
  expect(at.litter()).toEqual([]);

  appendFileSync(join(at.folder, 'out/ledger.ndjson'), '{"version":1,"ty');
  expect(JSON.parse((await at.cli('ab', 'out', '--json')).stdout)).toMatchObject({
    status: 'stopped',
    spentUsd: expect.closeTo(0.14),
    warnings: [{ code: 'bad-line' }],
  });
  expect(await at.answer()).toMatchObject({
    status: 'complete',
    spentUsd: expect.closeTo(0.24),
    lostRuns: 1,
    warnings: [],
  });
  expect([at.calls().length, at.litter()]).toEqual([3, []]);
});

test.each([
  ['in its copy', false],
  ['from its diff, when the copy is gone', true],
])('work that was paid for before a kill is checked %s', async (_, copyGoes) => {
  const check = 'sh check.sh && if mkdir "$STAND_IN/checking"; then sleep 60; fi';
  const at = lab({ tasks: [{ ...TASK, check }] });
  await at.signalled('SIGKILL', () => existsSync(join(at.folder, 'checking')));
  if (copyGoes) rmSync(join(at.calls()[0].cwd, '..'), { recursive: true });
  expect(await at.answer()).toMatchObject({ lostRuns: 0, arms: [{ passed: 1 }, { passed: 1 }] });
  expect([at.calls().length, at.litter()]).toEqual([2, []]);
});

test('a run that passes the timeout has failed, and keeps its cost', async () => {
  const at = lab({ timeoutMinutes: 0.05 }, { calls: { 2: { hang: true } } });
  expect((await at.answer()).arms[1]).toMatchObject({ runs: 1, passed: 0, cutOff: 1, costUsd: expect.closeTo(0.1) });
  expect(at.endings()).toEqual(['completed', 'timeout']);
});

test('a limit that lasts for days stops the campaign', async () => {
  const limit = {
    type: 'rate_limit_event',
    rate_limit_info: { status: 'rejected', resetsAt: Date.now() / 1000 + 3 * 86_400 },
  };
  const at = lab(
    {},
    { every: { events: [limit], result: { is_error: true, terminal_reason: 'api_error', result: 'Resets Friday' } } },
  );
  expect(await at.run('--yes')).toMatchObject({
    status: 3,
    stderr: expect.stringContaining('limit is reached. Resets Friday'),
  });
  expect(at.endings()).toEqual(['plan-limit']);
});
