import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { cli, json, policyFlags } from '../support/cli.ts';
import { replay } from '../support/replay.ts';
import { scratch, scratchFile } from '../support/scratch.ts';
import { bash, START_MS } from '../support/session.ts';
import { DAY_MS, folderOf, growing, onDay, paced, randomHistory } from './histories.ts';

const search = (scripts, options = {}) => replay(folderOf(scripts), [], { search: true, ...options });
const rowOf = ({ settings }, text) => settings.find(({ policy }) => policy.includes(text));
const versioned = (script, version) => {
  for (const row of script.rows) row.version = version;
  return script;
};

test('the range holds the expected bill, and a recommendation passed back gives its own figure', async () => {
  let recommended = 0;
  await fc.assert(
    fc.asyncProperty(randomHistory, async (scripts) => {
      const folder = folderOf(scripts);
      const { actual, recommendation, settings } = await replay(folder, [], { search: true, summaryCostUsd: 0 });
      for (const { expectedUsd, rangeUsd } of settings) {
        expect(rangeUsd.best).toBeLessThanOrEqual(expectedUsd);
        expect(rangeUsd.worst).toBeGreaterThanOrEqual(expectedUsd);
      }
      if (recommendation.policy === null) return;
      recommended++;
      expect(recommendation.policy).not.toMatch(/model/);
      expect(recommendation.settings.autoCompactWindow ?? Infinity).toBeGreaterThanOrEqual(200_000);
      expect(recommendation.worstSavingUsd).toBeGreaterThanOrEqual(0);
      const { policies } = await replay(folder, [recommendation.policy]);
      const saved = recommendation.savingUsd + recommendation.defaultsSavingUsd;
      expect(policies[0].expectedUsd).toBeCloseTo(actual.costUsd - saved, 8);
    }),
    { numRuns: 12 },
  );
  expect(recommended).toBeGreaterThan(5);
});

test('a hook is recommended with its step, and a what-if never', async () => {
  const noisy = folderOf(
    [0, 1, 2].map((day) =>
      onDay(day)
        .turn(bash('make', 'compiling\n'.repeat(2500)))
        .idle(33),
    ),
  );
  expect((await json([noisy])).recommendation).toMatchObject({
    policy: 'curator-plus',
    step: 'hookreplay plugin --policy curator-plus --out hookreplay-plugin',
  });
  expect((await json([noisy, ...policyFlags('ceiling', 'steering')])).recommendation.policy).toBeNull();
});

test('a hook that is installed as a plugin is not advised again', async () => {
  const noisy = [0, 1, 2].map((day) =>
    onDay(day)
      .turn(bash('make', 'compiling\n'.repeat(2500)))
      .idle(33),
  );
  const plugin = `${scratch()}/plugin`;
  await cli(['plugin', '--policy', 'curator-plus', '--name', 'tidy', '--out', plugin]);
  const adviceWith = async (enabled) => {
    const home = folderOf(noisy, '.claude/projects/shop/', {
      '.claude/settings.json': JSON.stringify({ enabledPlugins: { 'tidy@tidy': enabled } }),
      '.claude/plugins/installed_plugins.json': JSON.stringify({ plugins: { 'tidy@tidy': [{ installPath: plugin }] } }),
    });
    return (await json([], { env: { HOME: home, CLAUDE_CONFIG_DIR: `${home}/.claude` } })).recommendation;
  };
  expect(await adviceWith(true)).toMatchObject({ policy: null, why: expect.stringContaining('in place') });
  expect((await adviceWith(false)).policy).toBe('curator-plus');
});

test('a history with nothing to gain is told so, and another model is left to an experiment', async () => {
  const folder = folderOf([0, 1, 2].map((day) => onDay(day).idle(34)));
  const { recommendation, settings } = await json([folder]);
  expect(recommendation).toMatchObject({ policy: null, savingUsd: 0, step: 'nothing' });
  expect(settings.filter(({ status }) => status === 'your-call').map(({ step }) => step)).toEqual([
    'hookreplay ab init --model claude-sonnet-5-6',
  ]);
  expect((await cli([folder])).stdout).toMatch(/Do this +Change nothing:/);
});

test.each([
  [[50, 50], null],
  [[33, 33, 33], null],
  [[33, 33, 34], 'cache-ttl:main=1h'],
])('sessions of %j requests are advised %s', async (sizes, policy) => {
  const report = await search(sizes.map((turns, day) => paced(onDay(day), turns, 600)));
  expect(report.recommendation.policy).toBe(policy);
  expect(rowOf(report, 'main=1h').savingUsd).toBeGreaterThan(report.actual.costUsd / 2);
  if (policy === null) expect(report.recommendation.step).toBe('come back later');
});

test('a setting that loses on half the requests is turned down, and a few small sessions are no half', async () => {
  const longer = async (...sessions) =>
    rowOf(await search(sessions.map(([turns, seconds], day) => paced(onDay(day), turns, seconds))), 'main=1h');
  expect(await longer([50, 10], [50, 10], [50, 600], [50, 600])).toMatchObject({
    objection: 'it lost on half the history',
  });
  expect(await longer([1, 10], [1, 10], [50, 600], [50, 600])).toMatchObject({ status: 'recommended' });
});

describe('a smaller window', () => {
  // A context of 210,000 tokens that is then carried for some turns. Compacting it leaves about 35,000, which saves
  // 175,000 × $0.20 a million = 3.5 cents a turn, less about $0.45 for the summary; or $0.80 in the worst case.
  const carried = (turns) => [0, 1, 2].map((day) => growing(onDay(day), 8, 25_000, turns));

  test('is turned down if it loses in its worst case', async () => {
    const scripts = [0, 1, 2].map((day) => growing(onDay(day).idle(20), 8, 20_000, 17));
    const report = await search(scripts, { summaryCostUsd: 0 });
    const row = rowOf(report, 'window=200000');
    expect([row.savingUsd > report.actual.costUsd / 100, row.worstSavingUsd < 0]).toEqual([true, true]);
    expect([row.objection, report.recommendation.policy]).toEqual([expect.stringContaining('at worst'), null]);
  });

  test.each([
    [40, 2, null],
    [40, 0.5, 200_000],
    [100, 2, 200_000],
    [100, 5, null],
  ])('that is carried %i turns, with summaries worth $%d, is %s', async (turns, summaryCostUsd, window) => {
    const { recommendation } = await search(carried(turns), { summaryCostUsd });
    expect(recommendation.settings.autoCompactWindow ?? null).toBe(window);
  });

  test('is taken only while each added summary pays, in the report and in a sweep alike', async () => {
    // Three sessions reach 290,000 tokens and stay long. Three more stay briefly at 190,000, where only 200k acts.
    // 300k needs as many summaries as 250k, and leaves less to carry.
    const folder = folderOf(
      [0, 2, 4].flatMap((day) => [growing(onDay(day), 14, 20_000, 150), growing(onDay(day + 1), 9, 20_000, 40)]),
    );
    for (const [flags, window] of [
      [[], 300_000],
      [['--summary-cost', '0'], 200_000],
    ]) {
      const [report, sweep] = await Promise.all([
        json([folder, ...flags]),
        json(['sweep', folder, '--policy', 'compact', ...flags]),
      ]);
      expect([report.recommendation.settings.autoCompactWindow, sweep.starred]).toEqual([window, window]);
      expect(sweep.recommendation.savingUsd).toBeCloseTo(report.recommendation.savingUsd, 9);
    }
  });

  test('that the user has is never advice, and nor is a larger one', async () => {
    for (const window of [200_000, 150_000]) {
      const settings = JSON.stringify({ autoCompactWindow: window });
      const home = folderOf(carried(100), '.claude/projects/shop/', { '.claude/settings.json': settings });
      const env = { HOME: home, CLAUDE_CONFIG_DIR: `${home}/.claude` };
      const elsewhere = folderOf(carried(100));
      const [own, inside, named, given] = await Promise.all([
        json([], { env }),
        json([`${home}/.claude/projects/shop`], { env }),
        json([elsewhere], { env }),
        json([elsewhere, '--settings', scratchFile('other.json', settings)]),
      ]);
      expect(own.recommendation).toMatchObject({ policy: null, step: 'hookreplay verify' });
      expect(own.recommendation.why).toContain('in place');
      expect(own.baseline.costUsd).toBeLessThan(own.actual.costUsd - 5);
      expect([given.baseline, inside.baseline]).toEqual([own.baseline, own.baseline]);
      expect([named.baseline.costUsd, named.recommendation.policy]).toEqual([
        named.actual.costUsd,
        'compact:window=200000',
      ]);
    }
  });
});

describe('the last 30 days', () => {
  // With no breaks a 5-minute cache is the cheaper, and with ten-minute ones it is far dearer.
  const busy = [40, 41, 42].map((day) => growing(onDay(day, { ttl: '1h' }), 34, 2000));
  const pausing = (day) => paced(onDay(day, { ttl: '1h', cwd: '/home/dev/other' }), 60, 600);

  test.each([[{ sinceMs: START_MS + 39 * DAY_MS }], [{ project: 'shop' }]])(
    'can overrule the selection %j, and older days cannot',
    async (selection) => {
      const [recent, old] = [
        await search([pausing(20), ...busy], { selection }),
        await search([pausing(2), ...busy], { selection }),
      ];
      expect([recent.recommendation.policy, rowOf(recent, 'main=5m').objection]).toEqual([
        null,
        'it loses over the last 30 days',
      ]);
      expect(old.recommendation.policy).toBe('cache-ttl:main=5m');
    },
  );

  test("are those of all the user's history when a folder of it is named, and for apply whatever is named", async () => {
    const home = folderOf(busy, '.claude/projects/shop/', { '.claude/projects/other/d20.jsonl': pausing(20).text() });
    const env = { HOME: home, CLAUDE_CONFIG_DIR: `${home}/.claude` };
    const elsewhere = folderOf(busy);
    const [inside, outside, applied] = await Promise.all([
      json([`${home}/.claude/projects/shop`], { env }),
      json([elsewhere], { env }),
      json(['apply', elsewhere, '--dry-run'], { env }),
    ]);
    expect([inside.recommendation.policy, outside.recommendation.policy, applied.policy]).toEqual([
      null,
      'cache-ttl:main=5m',
      null,
    ]);
  });

  test('keep a tool that was called in another project', async () => {
    const withTools = (script) => {
      const tools = ['Read', 'Workflow'].map((name) => ({ name, description: 'x'.repeat(12_000), input_schema: {} }));
      script.rows.push({
        type: 'api-request-shape',
        sessionId: script.id,
        shapeHash: 'h',
        shape: { tools, system: [] },
      });
      return script.idle(40);
    };
    const shop = [0, 1, 2].map((day) => withTools(onDay(day)));
    const other = onDay(1.5, { cwd: '/home/dev/other' }).turn({ name: 'Workflow', input: {}, text: 'ok' }).turn();
    const selection = { project: 'shop' };
    expect((await search(shop, { selection })).recommendation.policy).toBe('drop-tools:names=Workflow');
    expect((await search([...shop, other], { selection })).recommendation.policy).toBeNull();
  });

  test('end with the history, not with the selection', async () => {
    const selection = { untilMs: START_MS + 43 * DAY_MS };
    expect((await search([...busy, pausing(50)], { selection })).recommendation.policy).toBeNull();
  });
});

test.each([
  ['2.1.100', true],
  ['2.1.358', false],
])('when the latest session ran %s, updating is advice: %s', async (latest, advised) => {
  const report = await search([
    versioned(growing(onDay(0), 20, 20_000, 60), '2.1.100'),
    versioned(onDay(1).idle(3), latest),
  ]);
  const { actual, baseline, recommendation, settings } = report;
  expect(baseline.costUsd).toBeCloseTo(actual.costUsd - recommendation.defaultsSavingUsd, 9);
  expect(baseline.why).toContain('367k');
  expect([settings.some(({ status }) => status === 'default'), recommendation.updateSavingUsd > 0]).toEqual([
    advised,
    advised,
  ]);
});

test('a hook is priced on top of a setting that already shortens the same output', async () => {
  const folder = folderOf([
    onDay(0)
      .turn(bash('make', 'compiling\n'.repeat(2500)))
      .idle(9),
  ]);
  const saving = async (policy, inPlace) => (await replay(folder, [policy], { inPlace })).policies[0].savingUsd;
  const [limit, both] = [await saving('output-limit', []), await saving('output-limit+curator', [])];
  expect(await saving('curator', ['output-limit'])).toBeCloseTo(both - limit, 9);
  expect([limit > 0, await saving('output-limit', ['output-limit'])]).toEqual([true, 0]);
});
