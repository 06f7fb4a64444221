// pinned.tsv holds the bills that the engine before the simulator gave, which was written independently of it.
// It lacks `targeted`, which has since been fitted to a real model's denials.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { pushTo } from '../../src/base/lists.ts';
import { Warnings } from '../../src/base/warnings.ts';
import { simulate } from '../../src/simulator/simulate.ts';
import { readSession } from '../../src/transcript/read-session.ts';
import { assess, replay } from '../support/replay.ts';
import { SHARED } from './material.ts';

const [header, ...rows] = readFileSync(new URL('pinned.tsv', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => line.split('\t'));
const bySource = new Map();
for (const row of rows) pushTo(bySource, row[0], Object.fromEntries(header.map((name, at) => [name, row[at]])));

test.each([...bySource])('%s keeps its pinned bills', async (source, pinned) => {
  const { actual, policies } = await replay(
    `${SHARED}/${source}`,
    pinned.map(({ policy }) => policy),
    { worker: 'claude-haiku-4-5' },
  );
  for (const [at, row] of pinned.entries()) {
    expect(actual.costUsd).toBeCloseTo(Number(row.actualUsd), 5);
    for (const reaction of header.slice(3)) {
      const error = Math.abs(policies[at].simulatedUsd[reaction] - Number(row[reaction])) / actual.costUsd;
      expect(error, `${row.policy} ${reaction}`).toBeLessThan(0.001);
    }
  }
});

test.each([...bySource.keys()])(
  "with no edits, the simulator gives every request's recorded usage in %s",
  async (source) => {
    const { history } = await assess(`${SHARED}/${source}`);
    for (const { files, view } of history.sessions) {
      const { requests } = await readSession(files, new Warnings(), false);
      const simulated = simulate(view.priced, []).map(({ usage, deltaUsd }, at) => {
        const later = view.trace.turns[at].laterPasses;
        return {
          deltaUsd,
          usage: Object.fromEntries(
            Object.entries(usage).map(([kind, tokens]) => [kind, tokens + (later?.[kind] ?? 0)]),
          ),
        };
      });
      expect(simulated).toEqual(requests.map(({ usage }) => ({ deltaUsd: 0, usage })));
    }
  },
);
