// Only what changed is credited: for each setting, the sessions before it are set against a copy and against a real change.
import { writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { CLIENT_SETTINGS } from '../../../src/policies/registry.ts';
import { bash, Script, START_MS } from '../../support/session.ts';
import { folderOf, homeWith } from '../apply/home.ts';

const DAY_MS = 86_400_000;
const [OPUS, SONNET] = ['claude-opus-5-5', 'claude-sonnet-5-6'];
const PREVIEW = `<persisted-output>\nOutput too large (19.5KB). Full output saved to: /tmp/b.txt\n\nPreview (first 2KB):\nline\n...\n</persisted-output>`;
// Forty plain requests write 13,900 tokens, read 464,100 and answer with 4,000. Sonnet 5.6 costs half of this.
const OPUS_USD = (13_900 * 5 + 464_100 * 0.2 + 4000 * 20) / 1e6;

function plain(options, change = () => {}, turn = {}) {
  const script = new Script(options);
  for (let made = 0; made < 40; made++) script.turn([], turn);
  for (const row of script.rows) if (row.type === 'assistant') change(row);
  return script;
}

/** Each request adds 5,000 tokens, up to 360,000 or until the window is full. */
function filling(options, window = Infinity) {
  const script = new Script(options);
  for (let made = 0, tokens = 10_000; made < 70; made++, tokens += 5000) {
    if (tokens >= window - 33_000) [tokens] = [11_000, script.compact({ trigger: 'auto', preTokens: tokens })];
    script.turn(bash('make', 'ok', { tokens: 4900 }));
  }
  return script.turn();
}

function withTools(options, ...names) {
  const tools = names.map((name) => ({ name, description: 'Runs. '.repeat(1000) }));
  return new Script(options).row({ type: 'api-request-shape', shape: { system: 'Work.', tools } }).idle(40);
}

function printing(options, capped) {
  const stdout = 'line\n'.repeat(4000);
  const call = capped
    ? bash('make', PREVIEW, { detail: { stdout, persistedOutputPath: '/tmp/b.txt', persistedOutputSize: 20_000 } })
    : bash('make', stdout);
  return new Script(options).turn(call).idle(40);
}

const plainSession = (at) => plain(at);

/** For each setting: a policy, a session without it or with it, and what a real change comes to. */
const SETTINGS = {
  compact: ['compact:window=150000', (at, on) => filling(at, on ? 150_000 : undefined), 'saves'],
  'cache-ttl': ['cache-ttl:main=1h', (at, on) => plain({ ...at, ttl: on ? '1h' : '5m' }), 'loses'],
  'drop-tools': ['drop-tools:names=Workflow', (at, on) => withTools(at, 'Read', ...(on ? [] : ['Workflow'])), 'saves'],
  'output-limit': ['output-limit', printing, 'saves'],
  model: ['model:to=sonnet', (at, on) => plain({ ...at, model: on ? SONNET : OPUS }), 'saves'],
  'subagent-model': [
    'subagent-model',
    (at, on) => [new Script(at).turn(), plain({ ...at, agentId: 'a1', model: on ? SONNET : OPUS })],
    'saves',
  ],
  'fast-mode': [
    'fast-mode:off',
    (at, on) => plain(at, ({ message }) => Object.assign(message.usage, { speed: on ? 'standard' : 'fast' })),
    'saves',
  ],
  effort: [
    'effort:level=low',
    (at, on) => plain(at, (row) => Object.assign(row, { effort: on ? 'low' : 'high' })),
    'unknown',
  ],
};

/** One session a day from `day` on, each with the setting or without. The change is made before day 0. */
function history(sessionOf, day, ...ons) {
  return ons.flatMap((on, at) => sessionOf({ id: `d${day + at}`, startMs: START_MS + (day + at) * DAY_MS }, on));
}

async function appliedOn(policy, before, settings = undefined) {
  const home = homeWith(settings);
  await home.apply(policy, ...(before.length > 0 ? [folderOf(before)] : []));
  home.backdate(START_MS - DAY_MS / 2);
  return { ...home, verify: (since) => home.json(['verify', folderOf(since)]) };
}

test('every setting is tried here', () => {
  expect(Object.keys(SETTINGS).sort()).toEqual(CLIENT_SETTINGS.map(({ name }) => name).sort());
});

test.each(Object.values(SETTINGS))(
  '%s: a copy of before changes nothing, and a real change does',
  async (policy, sessionOf, real) => {
    // Some of the sessions before had it already, as through a variable or a project's own file.
    const mix = [true, false, true, false];
    const home = await appliedOn(policy, history(sessionOf, -9, ...mix));
    const [copy, changed] = await Promise.all(
      [mix, [true, true, true, true]].map((ons) => home.verify(history(sessionOf, 0, ...ons))),
    );
    expect(copy.status).not.toMatch(/saves|loses/);
    expect([copy.savingUsd ?? 0, copy.changes[0].changed]).toEqual([0, false]);
    expect(changed).toMatchObject({ status: real, changes: [{ inForce: 'yes', changed: true }] });
  },
);

describe('the mix before', () => {
  const [policy, onModel] = SETTINGS.model;

  test('leaves the change only the share that it moved', async () => {
    const home = await appliedOn(policy, history(onModel, -9, true, false, false, false));
    const { savingUsd, changes } = await home.verify(history(onModel, 0, true, true, true, true));
    expect(savingUsd).toBeCloseTo((3 * OPUS_USD) / 2, 9);
    expect(changes[0].basis).toContain(`${OPUS} (75%), ${SONNET} (25%). So 75% of it counts as new.`);
    expect((await home.verify(history(onModel, 0, true, false, false))).savingUsd).toBe(0);
  });

  test('is that of the latest sessions, if the user had moved over unasked', async () => {
    const home = await appliedOn(policy, history(onModel, -30, ...Array.from({ length: 20 }, (_, at) => at >= 10)));
    const { status, answer } = await home.verify(history(onModel, 0, true, true, true));
    expect([status, answer]).toEqual([
      'no-difference',
      expect.stringMatching(/^Nothing changed, so nothing was saved/),
    ]);
  });

  test('gives the window that the sessions had, whatever the file said', async () => {
    const sessionOf = (at, on) => filling(at, on ? 250_000 : 150_000);
    const home = await appliedOn(
      'compact:window=250000',
      history(sessionOf, -9, false),
      '{"autoCompactWindow":600000}',
    );
    const { changes } = await home.verify(history(sessionOf, 0, true, true, true));
    expect(changes).toMatchObject([{ status: 'loses', basis: expect.stringContaining('a window of 150k') }]);
  });

  test('is unknown with no session from before, unless some are still there', async () => {
    const home = await appliedOn(policy, []);
    const since = history(onModel, 0, true, true, true);
    expect(await home.verify(since)).toMatchObject({
      status: 'unknown',
      savingUsd: null,
      answer: expect.stringMatching(/^Cannot tell/),
    });
    expect((await home.verify([...history(onModel, -9, false), ...since])).savingUsd).toBeCloseTo(
      (3 * OPUS_USD) / 2,
      9,
    );
  });

  test('of a record of version 1 comes from the sessions that are left, or else from what was usual', async () => {
    const home = await appliedOn(policy, history(onModel, -9, false), '{}');
    const [application] = home.record().applied;
    const habits = { ttl: '5m', model: OPUS, toolTokens: null };
    application.before = { ...application.before, seen: undefined, main: habits, subagents: habits };
    writeFileSync(home.recordFile, JSON.stringify({ version: 1, applied: [application] }));
    const since = history(onModel, 0, true, true, true);
    expect((await home.verify(since)).status).toBe('saves');
    expect((await home.verify([...history(onModel, -9, true), ...since])).status).toBe('no-difference');
    await home.undo();
    expect(home.text()).toBe('{}');
  });
});

test('a session that /clear opened on the old value is left out, unless its client was restarted', async () => {
  const [policy, onModel] = SETTINGS.model;
  const home = await appliedOn(policy, history(onModel, -9, false));
  const cleared = plain({ id: 'cleared', startMs: START_MS + DAY_MS });
  cleared.rows[0].message.content = '<command-name>/clear</command-name>';
  expect(await home.verify([cleared])).toMatchObject({
    status: 'too-early',
    leftOutSessions: 1,
    notRestartedSessions: 1,
    answer: expect.stringContaining('Restart'),
  });
  expect(await home.verify([...history(onModel, 0, false), cleared])).toMatchObject({
    status: 'not-in-force',
    leftOutSessions: 0,
  });
  // A restarted client beside the old one.
  expect(await home.verify([...history(onModel, 0, true), cleared])).toMatchObject({
    leftOutSessions: 1,
    changes: [{ inForce: 'yes' }],
  });
});

test('tools that no transcript records give no answer', async () => {
  const home = await appliedOn('drop-tools', history(plainSession, -9, false));
  expect(await home.verify(history(plainSession, 0, true, true, true))).toMatchObject({
    status: 'unknown',
    savingUsd: null,
  });
});
