import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { bash, recorded, Script, START_MS } from '../../support/session.ts';
import { folderOf, homeWith } from '../apply/home.ts';

const DAY_MS = 86_400_000;
const APPLIED_MS = START_MS - DAY_MS;
const UNSEEN_WINDOW = 'no conversation has grown large enough for it to act';
const HOUR_CACHE = 'cache-ttl:main=1h';

/** One session a day. With no calls, request n reads 10,000 + 100 (n − 1) tokens and writes 100. */
function sessions(count, { requests = 40, afterSeconds = 10, day = 0, ...options } = {}) {
  return Array.from({ length: count }, (_, at) => {
    const script = new Script({ id: `d${day + at}`, startMs: START_MS + (day + at) * DAY_MS, ...options });
    for (let made = 0; made < requests; made++) script.turn([], { afterSeconds });
    return script;
  });
}

async function applied(policy, { settings = undefined, before = sessions(1, { day: -9 }) } = {}) {
  const home = homeWith(settings);
  const history = folderOf(before);
  await home.apply(policy, ...(before.length > 0 ? [history] : []));
  home.backdate(APPLIED_MS);
  // As Claude Code's clean-up and a cleared cache leave it.
  for (const folder of [history, `${home.home}/.cache`]) rmSync(folder, { recursive: true, force: true });
  return home;
}

test('on the real client, under the settings that apply wrote, it gives the bill of the run without them', async () => {
  const folder = recorded('applied-settings');
  const read = (name) => readFileSync(`${folder}/${name}`, 'utf8');
  const truth = JSON.parse(read('truth.json'));
  const home = homeWith();
  await home.apply(JSON.parse(read('applied.json')).applied[0].policy);
  expect(home.text()).toBe(read('settings.json'));
  writeFileSync(home.recordFile, read('applied.json').replaceAll('/home/dev', home.home));

  const result = await home.json(['verify', folder]);
  expect(result.changes.map(({ setting, inForce, evidence }) => [setting, inForce, evidence])).toEqual([
    ['autoCompactWindow', 'yes', '1 compaction at about 67k tokens'],
    ['promptCacheTtl', 'yes', '11 requests wrote a 1-hour cache'],
    ['permissions.deny', 'yes', '11 requests went without them'],
    ['env.CLAUDE_CODE_SUBAGENT_MODEL', 'yes', '2 subagent requests ran on claude-sonnet-5-6'],
  ]);
  expect(result.after.costUsd).toBeCloseTo(truth.costUsd, 6);
  expect(Math.abs(result.withoutUsd - truth.controlCostUsd)).toBeLessThan(0.01 * truth.costUsd);
  expect(result.before.costPerRequestUsd).toBeCloseTo(truth.controlCostUsd / truth.controlRequests, 6);
  expect(result).toMatchObject({ status: 'too-early', estimated: true, step: 'hookreplay apply --undo' });
  expect((await home.undo()).file).toBe('removed');
});

describe('the answer', () => {
  // Forty requests write 13,900 tokens and read 464,100. Opus 5.5: $5 to write for 5 minutes, $8 for an hour, $0.20 to read.
  const [WRITTEN, READ] = [13_900, 464_100];

  test('is a saving where the hour outlasted the breaks', async () => {
    const home = await applied(HOUR_CACHE);
    const since = folderOf(sessions(3, { ttl: '1h', afterSeconds: 600 }));
    const result = await home.json(['verify', since]);
    expect(result.savingUsd).toBeCloseTo((3 * (READ * 4.8 - WRITTEN * 3)) / 1e6, 9);
    expect(result.before.costPerRequestUsd).toBeCloseTo((WRITTEN * 5 + READ * 0.2 + 4000 * 20) / 40e6, 9);
    expect(result.after.costPerRequestUsd).toBeCloseTo((WRITTEN * 8 + READ * 0.2 + 4000 * 20) / 40e6, 9);
    expect(result).toMatchObject({ status: 'saves', step: null, estimated: true });
    const { stdout } = await home.cli(['verify', since]);
    expect(stdout).toContain('It worked: it has saved about $6.56 (89%). That is an estimate.');
    expect(stdout).toContain('In force: 120 requests wrote a 1-hour cache.');
  });

  test('is to undo where there were none', async () => {
    const home = await applied(HOUR_CACHE);
    const result = await home.json(['verify', folderOf(sessions(3, { ttl: '1h' }))]);
    expect(result.savingUsd).toBeCloseTo((-3 * WRITTEN * 3) / 1e6, 9);
    expect(result).toMatchObject({ status: 'loses', step: 'hookreplay apply --undo' });
  });

  test('names a losing part of a change that saves as a whole', async () => {
    const home = await applied(`${HOUR_CACHE}+model`);
    const result = await home.json(['verify', folderOf(sessions(3, { ttl: '1h', model: 'claude-sonnet-5-6' }))]);
    expect(result.withoutUsd).toBeCloseTo((3 * (WRITTEN * 5 + READ * 0.2 + 4000 * 20)) / 1e6, 9);
    expect(result.changes.map(({ status }) => status)).toEqual(['loses', 'saves']);
    expect(result.answer).toMatch(/^It worked.*"Use a 1-hour cache" costs .* Undo it, then apply again/);
  });

  test.each([
    ['few sessions', sessions(2, { ttl: '1h', requests: 60, afterSeconds: 600 })],
    ['few requests', sessions(3, { ttl: '1h', requests: 5, afterSeconds: 600 })],
    [
      'one session that decides',
      [...sessions(3, { ttl: '1h' }), ...sessions(1, { ttl: '1h', afterSeconds: 600, day: 5 })],
    ],
  ])('is too early with %s', async (_, since) => {
    const result = await (await applied(HOUR_CACHE)).json(['verify', folderOf(since)]);
    expect([result.status, result.savingUsd > 0]).toEqual(['too-early', true]);
  });

  test('is too early with no session since, and leaves out one that was open at the time', async () => {
    const home = await applied(HOUR_CACHE);
    const open = sessions(1, { day: -1.5, afterSeconds: 3000 });
    expect(await home.json(['verify'])).toMatchObject({ status: 'too-early', savingUsd: null });
    expect(await home.json(['verify', folderOf([...open, ...sessions(1, { day: -5 })])])).toMatchObject({
      status: 'too-early',
      after: { sessions: 0 },
      leftOutSessions: 1,
    });
    expect((await home.cli(['verify', 'no-such-folder'])).status).toBe(2);
  });

  test('is that nothing is applied, also after an undo', async () => {
    const home = await applied(HOUR_CACHE);
    await home.undo();
    expect((await home.json(['verify'])).status).toBe('nothing-applied');
  });

  test('claims nothing for a lifetime that the sessions had before', async () => {
    const home = await applied(`${HOUR_CACHE}+curator-plus`, { before: sessions(1, { day: -9, ttl: '1h' }) });
    const result = await home.json(['verify', folderOf(sessions(3, { ttl: '1h', afterSeconds: 600 }))]);
    expect([result.status, result.savingUsd]).toEqual(['no-difference', expect.closeTo(0, 9)]);
  });

  test('is unknown where the model has no price', async () => {
    const home = await applied(HOUR_CACHE);
    const result = await home.json(['verify', folderOf(sessions(3, { ttl: '1h', model: 'other-model' }))]);
    expect([result.status, result.after.costPerRequestUsd]).toEqual(['unknown', null]);
  });
});

describe('evidence', () => {
  const large = new Script().turn(bash('ls', 'x', { tokens: 250_000 })).idle(2);
  const smallWindow = new Script({ model: 'claude-opus-4-5' }).turn(bash('ls', 'x', { tokens: 175_000 })).idle(2);
  const noisy = new Script().turn(bash('make', 'line\n'.repeat(4000))).turn();
  const withTool = new Script()
    .row({ type: 'api-request-shape', shape: { system: 'Work.', tools: [{ name: 'Workflow', description: 'Runs.' }] } })
    .idle(2);

  test.each([
    [HOUR_CACHE, sessions(1), 'no', '40 requests wrote a 5-minute cache'],
    ['compact', [large], 'no', '1 conversation did not compact at about 167k tokens'],
    ['compact', sessions(1), 'unseen', UNSEEN_WINDOW],
    // This model's own window is 200k, so the setting changes nothing for it.
    ['compact', [smallWindow], 'unseen', UNSEEN_WINDOW],
    ['model', sessions(1), 'no', '40 requests ran on another model'],
    ['drop-tools', [withTool], 'no', '2 requests still sent them'],
    ['subagent-model', sessions(1), 'unseen', 'no subagent that it moves has run'],
    ['output-limit', [noisy], 'no', '1 output did not follow the cap'],
  ])('%s saves nothing where it did nothing (%#)', async (policy, since, inForce, evidence) => {
    const result = await (await applied(policy)).json(['verify', folderOf(since)]);
    expect(result.changes).toMatchObject([{ inForce, evidence, savingUsd: expect.closeTo(0, 9) }]);
    expect(result.status).toBe(inForce === 'no' ? 'not-in-force' : 'too-early');
  });

  test('a setting that held in some sessions is priced on those, and its loss from the file is told', async () => {
    const home = await applied(HOUR_CACHE);
    writeFileSync(home.file, '{}');
    const result = await home.json(['verify', folderOf([...sessions(1, { ttl: '1h' }), ...sessions(1, { day: 1 })])]);
    expect(result.changes).toMatchObject([
      { inForce: 'partly', inSettings: false, savingUsd: expect.closeTo(-0.0417, 9) },
    ]);
  });

  test.each([
    ['output-limit', 'output-limit', /^1 output followed the cap/],
    ['haiku-shunt', 'plugin-window', /^1 session ran with the plugin/],
  ])('of %s in a recording of the real client', async (policy, recording, evidence) => {
    const result = await (await applied(policy, { before: [noisy] })).json(['verify', recorded(recording)]);
    expect(result.changes).toMatchObject([
      { inForce: 'yes', estimated: true, evidence: expect.stringMatching(evidence) },
    ]);
    // A plugin's figure is only a forecast, so it gives no total.
    expect(result.savingUsd === null).toBe(policy === 'haiku-shunt');
  });
});

describe('several applies', () => {
  test('each counts from its own time, and a key set twice stands once', async () => {
    const home = homeWith('{"autoCompactWindow": 500000}');
    const before = folderOf(sessions(1, { day: -9 }));
    for (const policy of ['compact', HOUR_CACHE, 'compact:window=300000']) await home.apply(policy, before);
    home.backdate(APPLIED_MS, APPLIED_MS, START_MS + DAY_MS / 2);
    const { changes } = await home.json(['verify', folderOf(sessions(3, { ttl: '1h' }))]);
    expect(changes).toMatchObject([
      { label: 'Compact at 300k', undos: 1 },
      { label: 'Use a 1-hour cache', status: 'loses', undos: 2, estimated: true },
    ]);
  });

  test("a project's own settings count for its sessions alone", async () => {
    const home = homeWith();
    const project = `${home.home}/shop`;
    mkdirSync(`${project}/.git`, { recursive: true });
    await home.apply(HOUR_CACHE, '--settings', `${project}/.claude/settings.json`);
    home.backdate(APPLIED_MS);
    const since = folderOf([...sessions(1, { ttl: '1h', cwd: project }), ...sessions(1, { day: 1 })]);
    expect(await home.json(['verify', since])).toMatchObject({ leftOutSessions: 1, changes: [{ inForce: 'yes' }] });
  });
});
