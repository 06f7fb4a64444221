import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { Warnings } from '../../../src/base/warnings.ts';
import { quickReport } from '../../../src/features/quick/quick.ts';
import { findFiles } from '../../../src/transcript/find-files.ts';
import { cli } from '../../support/cli.ts';
import { planOf, replay } from '../../support/replay.ts';
import { scratch, scratchFile } from '../../support/scratch.ts';
import { bash, read, Script, START_MS, sessionOf, source } from '../../support/session.ts';

async function quick(path, policies, options = {}, selection = {}) {
  const warnings = new Warnings();
  return quickReport(
    await findFiles([path], warnings),
    planOf(policies, { selection }),
    { seed: 1, ...options },
    warnings,
  );
}

function hook(body) {
  return scratchFile('hook.sh', `#!/bin/sh\ncall=$(cat)\n${body}\n`);
}

const chores = (count) => Array.from({ length: count }, (_, at) => bash(`make step${at}`));
const history = (count, optionsOf = () => ({})) =>
  scratch(
    Object.fromEntries(
      Array.from({ length: count }, (_, at) => [
        `s${at}.jsonl`,
        new Script({ id: `s${at}`, ...optionsOf(at) }).turns(read('a.ts', 400), ...chores(3)).text(),
      ]),
    ),
  );
const mixed = () =>
  sessionOf(
    read('a.ts', 400),
    bash('head -2 a.ts', source(2)),
    bash('nl a.ts', source(400)),
    bash('cat b.ts; make', source(400)),
    bash('make', source(900)),
  );

test('a small history gives the counts of the full replay, and no dollars', async () => {
  const [file, policies] = [mixed(), ['spotify-shunt', 'haiku-shunt', 'output-limit']];
  const [sampled, full] = [await quick(file, policies), await replay(file, policies)];
  const counts = ({ denials, leaks, possibleLeaks, needlessDenials, replaced, undetermined }) => [
    denials,
    leaks,
    possibleLeaks,
    needlessDenials,
    replaced,
    undetermined,
  ];
  expect(sampled.policies.map(counts)).toEqual(full.policies.map(counts));
  expect(sampled.policies[0]).toMatchObject({ denials: 2, needlessDenials: 1, leaks: 1 });
  expect(sampled.quick).toMatchObject({
    sessionsRead: 1,
    sessionsCut: 0,
    calls: 5,
    callsReplayed: 5,
    outOfTime: false,
  });
  expect(JSON.stringify(sampled)).not.toMatch(/usd|verdict/i);
});

test.each([1, 2, 3])('with seed %i, a few calls find the one that a guard names among hundreds', async (seed) => {
  const file = sessionOf(...chores(150), bash('git push --force'), ...chores(150));
  const guard = hook('case $call in *"push --force"*) exit 2 ;; esac');
  expect(await quick(file, [guard], { seed, sample: 6 })).toMatchObject({
    quick: { calls: 301, callsReplayed: 6 },
    policies: [{ denials: 1 }],
  });
});

test('large reads come before small ones, and calls that the hook does not match take no place', async () => {
  const small = Array.from({ length: 100 }, (_, at) => read(`f${at}.ts`, 5));
  const file = sessionOf(...small, read('a.ts', 400, { limit: 380 }), ...chores(100));
  const hooks = { PreToolUse: [{ matcher: 'Read', hooks: [{ type: 'command', command: hook('# wc -l') }] }] };
  const settings = scratchFile('settings.json', JSON.stringify({ hooks }));
  expect(await quick(file, [settings], { sample: 5 })).toMatchObject({
    quick: { calls: 101 },
    policies: [{ leaks: 1, health: { calls: 5 } }],
  });
});

test('a hook with state meets its sample in order, with the earlier read of a file', async () => {
  const file = sessionOf(...chores(40), read('a.ts', 400), ...chores(40), read('a.ts', 400));
  const readOnce = hook('case $call in *a.ts*) [ -e "$TMPDIR/seen" ] && exit 2; : > "$TMPDIR/seen" ;; esac # wc');
  const [{ calls }] = (await quick(file, [readOnce], { sample: 6 })).policies;
  expect(calls.map(({ toolUseId, decision }) => [toolUseId, decision])).toEqual([
    ['toolu_s1_41_0', 'allow'],
    ['toolu_s1_82_0', 'deny'],
  ]);
});

test('the seed alone decides the sample', async () => {
  const folder = history(30);
  const drawn = async (seed) =>
    (await quick(folder, ['spotify-shunt'], { seed, sample: 8 })).policies[0].calls.map(({ source }) => source);
  expect(await drawn(1)).toEqual(await drawn(1));
  expect(await drawn(1)).not.toEqual(await drawn(2));
});

test('of a large history it reads a part, and says how much', async () => {
  const { quick: reach } = await quick(history(40), ['spotify-shunt'], {
    limits: { bytes: 300_000, sessions: 300, ms: 60_000 },
  });
  expect(reach.sessions).toBe(40);
  expect(reach.sessionsRead).toBeGreaterThan(5);
  expect(reach.bytesRead).toBe(300_000);
  expect(reach.bytes).toBeGreaterThan(1_000_000);
});

test.each(['s1.jsonl', 's1.jsonl.gz'])('of one huge session, %s, it reads the start', async (name) => {
  const text = new Script().turns(...chores(3000)).text();
  const folder = scratch({ [name]: name.endsWith('.gz') ? gzipSync(text) : text });
  const { quick: reach } = await quick(folder, ['spotify-shunt'], {
    limits: { bytes: 200_000, sessions: 300, ms: 60_000 },
  });
  expect(reach.sessionsCut).toBe(1);
  expect(reach.calls).toBeGreaterThan(100);
  expect(reach.calls).toBeLessThan(2000);
});

test.each([[{ session: 's17' }], [{ sinceMs: START_MS + 17 * 864e5, untilMs: START_MS + 18 * 864e5 }]])(
  'it finds the one session of %j without reading the rest',
  async (selection) => {
    const folder = history(30, (at) => ({ startMs: START_MS + at * 864e5 }));
    const { policies } = await quick(
      folder,
      ['spotify-shunt'],
      { limits: { bytes: 1e6, sessions: 1, ms: 60_000 } },
      selection,
    );
    expect(policies[0].calls.map(({ toolUseId }) => toolUseId)).toEqual(['toolu_s17_1_0']);
  },
);

test("a fork's copies of its parent's calls count once", async () => {
  const parent = new Script().turn(read('a.ts', 400));
  const folder = scratch({ 's1.jsonl': parent.text(), 's2.jsonl': parent.fork('s2').turn(read('b.ts', 400)).text() });
  expect((await quick(folder, ['spotify-shunt'])).policies[0].denials).toBe(2);
});

test('a slow hook is stopped when the time is up', async () => {
  const report = await quick(sessionOf(...chores(50)), [hook('sleep 0.1')], {
    limits: { bytes: 1e6, sessions: 1, ms: 500 },
  });
  expect(report.quick.outOfTime).toBe(true);
  expect(report.quick.callsReplayed).toBeLessThan(7);
});

test('a policy differs from itself nowhere', async () => {
  expect(await quick(mixed(), ['spotify-shunt', 'spotify-shunt'], { compares: true })).toMatchObject({
    differs: false,
    changed: [],
  });
});

test('a setting is refused, since it changes no call', async () => {
  await expect(quick(mixed(), ['compact'])).rejects.toThrow('compact is a setting');
});

test('the commands say what they left out, and diff exits 1 where two policies differ', async () => {
  const file = mixed();
  const leaks = await cli(['leaks', file, '--quick', '--sample', '4', '--policy', 'spotify-shunt']);
  expect(leaks.stdout).toMatch(/Left out +Not replayed: 1 of 5 matching calls/);
  expect(leaks.stdout).not.toContain('$');
  const diff = await cli(['diff', 'spotify-shunt', 'haiku-shunt', file, '--quick', '--json', '--redact']);
  expect([diff.status, JSON.parse(diff.stdout).differs]).toEqual([1, true]);
  expect(diff.stdout).not.toMatch(/shop|a\.ts/);
});
