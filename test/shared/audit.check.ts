import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { buildAudit } from '../../src/breakdown/audit.ts';
import { GROUPERS, GROUPINGS } from '../../src/breakdown/groupings.ts';
import { cli, json } from '../support/cli.ts';
import { assess, audit, total } from '../support/replay.ts';
import { CORPUS, SHARED, SOURCES } from './material.ts';

const LONG = `${SHARED}/long-sessions`;

test.each([CORPUS, LONG])(
  'in %s, every grouping adds up to the bill, and prompt parts to their causes',
  async (path) => {
    const assessment = await assess(path);
    for (const by of GROUPINGS.filter((name) => !GROUPERS[name].resultsOnly)) {
      const { groups, causes, promptParts } = await buildAudit(assessment, { by, top: 0 });
      expect(total(groups), by).toBeCloseTo(assessment.bill.sums.costUsd, 6);
      const boxes = causes.filter(({ cause }) => cause === 'standing prompt' || cause === 'injected context');
      expect(total(promptParts)).toBeCloseTo(total(boxes), 6);
    }
  },
);

test.each([LONG, ...SOURCES.map(({ source }) => `${CORPUS}/${source}`)])(
  'the audit of %s fits 30 lines',
  async (path) => {
    const { stdout } = await cli(['audit', path]);
    expect(stdout).toContain('Next steps');
    expect(stdout.trimEnd().split('\n').length).toBeLessThanOrEqual(30);
  },
);

test('the four unused tools cost what denying them saved, within 10%', async () => {
  const [control, trimmed] = ['control', 'trimmed'].map((arm) => `${SHARED}/recordings/setting-pairs/13-tools-${arm}`);
  const read = (path) => JSON.parse(readFileSync(path, 'utf8'));
  const savedUsd = read(`${control}/truth.json`).total_cost_usd - read(`${trimmed}/truth.json`).total_cost_usd;
  const denied = read(`${trimmed}/settings.json`).permissions.deny;
  const parts = (await audit(`${control}/projects`)).promptParts.filter(({ name }) => denied.includes(name));
  expect(parts.map(({ unused }) => unused)).toEqual([true, true, true, true]);
  expect(Math.abs(total(parts) / savedUsd - 1)).toBeLessThan(0.1);
});

test('real prompts, skills, efforts and pull requests are found', async () => {
  const assessment = await assess(LONG);
  const keysBy = async (by) => (await buildAudit(assessment, { by, top: 0 })).groups.map(({ key }) => key);
  // As `grep` finds them in the rows.
  expect((await keysBy('pr')).sort()).toEqual([
    'JanDeDobbeleer/oh-my-posh#7542',
    'entireio/cli#175',
    'entireio/cli#342',
    'no pull request',
  ]);
  expect(await keysBy('skill')).toEqual(
    expect.arrayContaining(['code-changes', 'conventional-commit', 'golang', 'review']),
  );
  expect(await keysBy('effort')).toEqual(['high', 'not recorded']);
  // One transcript starts after a compaction, in the middle of some work.
  const { groups } = await buildAudit(assessment, { by: 'prompt', top: 0 });
  expect(groups.filter(({ sessionId }) => !sessionId)).toMatchObject([{ key: 'no prompt', count: 72 }]);
});

test('a comparison of real periods adds up to the two bills', async () => {
  const [{ comparison, totalUsd }, before] = await Promise.all([
    json(['audit', LONG, '--since', '2026-07-22', '--until', '2026-08-01', '--compare']),
    json([LONG, '--since', '2026-07-11', '--until', '2026-07-21']),
  ]);
  expect(comparison.previousUsd).toBeCloseTo(before.actual.costUsd, 6);
  expect(comparison.parts.reduce((sum, { changeUsd }) => sum + changeUsd, 0)).toBeCloseTo(
    totalUsd - before.actual.costUsd,
    6,
  );
});
