import { spawnSync } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { expect, test } from 'vitest';
import { Warnings } from '../../src/base/warnings.ts';
import { filterPolicy } from '../../src/user-hooks/filter-policy.ts';
import { Patience } from '../../src/user-hooks/patience.ts';
import { replay } from '../support/replay.ts';
import { scratch, scratchFile } from '../support/scratch.ts';
import { bash, Script, sessionOf } from '../support/session.ts';
import { decisions, settingsFile } from './small-hooks.ts';

const has = (program) => spawnSync('sh', ['-c', `command -v ${program}`]).status === 0;
const commands = (count) => Array.from({ length: count }, (_, at) => bash(`echo ${at}`));

test.each(['PreToolUse', 'PostToolUse'])(
  'a %s hook that keeps timing out is given up on, across sessions',
  async (event) => {
    const sessions = Object.fromEntries(
      Array.from({ length: 40 }, (_, at) => [
        `s${at}.jsonl`,
        new Script({ id: `s${at}` }).turns(...commands(2)).text(),
      ]),
    );
    const found = await replay(scratch(sessions), [settingsFile({ [event]: { command: 'sleep 600', timeout: 0.05 } })]);
    const { health, undetermined } = found.policies[0];
    // Sessions that run side by side may each be waiting when the third timeout comes.
    expect(health.timeouts).toBeLessThan(3 + availableParallelism());
    expect([health.skipped, undetermined]).toEqual([80 - health.timeouts, 80 - health.timeouts]);
    expect(found.warnings.find(({ code }) => code === 'hook-given-up').count).toBe(1);
  },
);

test('the other hooks are still asked, and their denials stand', async () => {
  const hooks = [{ command: 'sleep 600', timeout: 0.05 }, 'if grep -q "echo 4"; then exit 2; fi'];
  const found = await replay(sessionOf(...commands(5)), [settingsFile({ PreToolUse: hooks })]);
  expect(decisions(found)).toEqual(['allow', 'allow', 'allow', 'undetermined', 'deny']);
});

test.each([
  ['one long wait', 600_000, 'x', true],
  ['two short ones', 1000, 'xx', false],
  ['a few among answers', 1000, 'xx.xx.xx', false],
  ['five minutes in all', 10_000, 'x.'.repeat(30), true],
])('patience after %s', (_, timeoutMs, runs, exhausted) => {
  const patience = new Patience(timeoutMs, 'h.sh', new Warnings());
  for (const run of runs) patience.note({ timedOut: run === 'x' });
  expect(patience.exhausted).toBe(exhausted);
});

test('a filter that keeps timing out is given up on', async () => {
  const policy = filterPolicy('sleep 600', { env: {} }, new Warnings(), undefined, 50);
  const seen = [];
  for (const id of 'abcde') {
    const run = policy.start();
    const call = { id, tool: 'Bash', input: {}, home: '/home/dev' };
    const { decision } = run.before(call);
    await run.wrap(call, { text: 'x', exitLine: '' });
    seen.push(`${decision} ${run.end().runs}`);
  }
  expect(seen).toEqual(['allow 1', 'allow 1', 'allow 1', 'undetermined 0', 'undetermined 0']);
});

const MISSING = [
  'no-such-program',
  'no-such-program | cat',
  './missing.sh',
  'sh missing.sh',
  'bash missing.sh',
  'node missing.js',
  'python3 missing.py',
  'python3 -m missing_module',
  'python3 -c "import missing_module"',
  'perl missing.pl',
  'awk -f missing.awk',
  'jq -f missing.jq',
  'bash -c "if then"',
  'sh -c "if then"',
  'env no-such-program',
].filter((command) => !/^(python3|perl|jq)/.test(command) || has(command.split(' ')[0]));

test.each(MISSING)('%s did not start, as a hook or as a filter', async (command) => {
  const settings = settingsFile({ PreToolUse: { command, onFailure: 'block' } });
  for (const policy of (await replay(sessionOf(bash('ls')), [settings, `filter:${command}`])).policies) {
    expect(policy).toMatchObject({ denials: 0, replaced: 0, health: { runs: 1, crashes: 1, notStarted: 1 } });
  }
});

test('a program named with args, or a script whose interpreter is missing, did not start', async () => {
  const hooks = [
    settingsFile({ PreToolUse: { command: 'no-such-program', args: [] } }),
    scratchFile('h', '#!/no/such/shell\n'),
  ];
  const { policies } = await replay(sessionOf(bash('ls')), hooks);
  expect(policies.map(({ health }) => health.notStarted)).toEqual([1, 1]);
});

test.each([
  ['echo "Blocked: cannot open .env: No such file may be read" >&2; exit 2', 1],
  ['echo "Blocked: policy: not found" >&2; exit 2', 1],
  ['no-such-notifier; echo Blocked >&2; exit 2', 1],
  ['echo boom >&2; exit 1', 0],
])('%s did start', async (command, denials) => {
  const { policies } = await replay(sessionOf(bash('ls')), [settingsFile({ PreToolUse: command })]);
  expect(policies[0]).toMatchObject({ denials, health: { notStarted: 0 } });
});

test('a timeout denies under onFailure: block', async () => {
  const settings = settingsFile({ PreToolUse: { command: 'sleep 600', timeout: 0.05, onFailure: 'block' } });
  expect(decisions(await replay(sessionOf(bash('ls')), [settings]))).toEqual(['deny']);
});

test('a hook that moves itself to the background is not waited for', async () => {
  const settings = settingsFile({ PreToolUse: `printf '{"async": true}\\n{"later": 1}'; sleep 600` });
  expect((await replay(sessionOf(bash('ls')), [settings])).policies[0].health).toMatchObject({
    runs: 1,
    timeouts: 0,
    crashes: 0,
    rejected: 0,
  });
});
