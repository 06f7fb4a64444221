import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { buildReport } from '../../src/advice/report.ts';
import { exploreData } from '../../src/features/explore/explore-data.ts';
import { DEFAULT_POLICIES } from '../../src/policies/registry.ts';
import { money } from '../../src/render/format.ts';
import { json, ROOT } from '../support/cli.ts';
import { assess } from '../support/replay.ts';
import { scratch, scratchFile } from '../support/scratch.ts';
import { folderOf, randomHistory } from './histories.ts';

const inPlace = fc.constantFrom(
  [{}, []],
  [{ autoCompactWindow: 300_000 }, ['compact:window=300000']],
  [{ promptCacheTtl: '1h', bashOutputMaxChars: 9000 }, ['cache-ttl:main=1h', 'output-limit:chars=9000']],
);

test('one change has one saving, in every command, on the page and in the library', async () => {
  const { replay } = await import(`${ROOT}dist/index.js`);
  let advised = 0;
  await fc.assert(
    fc.asyncProperty(randomHistory, inPlace, async (scripts, [values, parts]) => {
      const [folder, settings] = [folderOf(scripts), scratchFile('settings.json', JSON.stringify(values))];
      const page = `${scratch()}/page.html`;
      const ask = (...args) => json([...args, folder, '--settings', settings, '--summary-cost', '0.1']);
      const report = await ask('report', '--html', page);
      const { recommendation } = report;
      const [audit, applied, limit, sweep, window, diff] = await Promise.all([
        ask('audit'),
        ask('apply', '--dry-run'),
        ask('apply', '--dry-run', '--policy', 'output-limit'),
        ask('sweep', '--policy', 'compact', '--vary', 'window=200000'),
        ask('report', '--policy', 'compact:window=200000'),
        ask('diff', 'compact:window=200000', 'cache-ttl'),
      ]);
      const assessment = await assess(folder, DEFAULT_POLICIES, { inPlace: parts, summaryCostUsd: 0.1 });
      const explored = await exploreData(assessment, await buildReport(assessment, { search: true }));
      const exploredUsd = (at) => explored.sessions.reduce((total, { savingUsd }) => total + savingUsd[at].expected, 0);
      const library = await replay({ paths: [folder], settings, summaryCost: 0.1 });
      const agree = (...figures) => figures.map((figure) => expect(figure).toBeCloseTo(figures[0], 8));

      agree(
        ...[report, audit, sweep, diff, library].map(({ baseline }) => baseline.costUsd),
        limit.forecast.baselineUsd,
      );
      agree(
        ...[report, audit, library].map((each) => each.recommendation.savingUsd),
        exploredUsd(0),
        applied.forecast?.savingUsd ?? 0,
      );
      const row = report.policies.find(({ policy }) => policy === 'output-limit');
      agree(
        row.savingUsd,
        limit.forecast.savingUsd,
        exploredUsd(explored.policies.findIndex(({ policy }) => policy === row.policy)),
      );
      agree(window.policies[0].savingUsd, sweep.points[0].savingUsd, diff.changeUsd);
      agree(window.policies[0].worstSavingUsd, sweep.points[0].worstSavingUsd);
      if (recommendation.policy === null) return;
      advised++;
      expect(readFileSync(page, 'utf8')).toContain(money(recommendation.savingUsd));
    }),
    { numRuns: 4 },
  );
  expect(advised).toBeGreaterThan(0);
});
