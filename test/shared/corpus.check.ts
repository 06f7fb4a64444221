import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { GROUPINGS } from '../../src/breakdown/groupings.ts';
import { cli } from '../support/cli.ts';
import { audit, replay, total } from '../support/replay.ts';
import { CORPUS, SOURCES } from './material.ts';

function rowUnlessDamaged(line) {
  try {
    return [JSON.parse(line)];
  } catch {
    return [];
  }
}

/** Found without the product's reader. */
function harmlessReads(folder) {
  const ids = new Set();
  for (const name of readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.jsonl'))) {
    for (const row of readFileSync(`${folder}/${name}`, 'utf8').split('\n').flatMap(rowUnlessDamaged)) {
      const lines = (row.toolUseResult ?? row.tool_use_result)?.file?.totalLines;
      for (const block of Array.isArray(row.message?.content) ? row.message.content : []) {
        if (block.name === 'Read' && block.input.limit) ids.add(block.id);
        if (block.tool_use_id && lines <= 350) ids.add(block.tool_use_id);
      }
    }
  }
  return ids;
}

describe.each(SOURCES)('$source', ({ source, requests, loggedCostUsd, readDenials }) => {
  const path = `${CORPUS}/${source}`;

  test('has the independently computed bill and denials', async () => {
    const { actual, calls } = await replay(path, ['spotify-shunt']);
    expect(actual.requests).toBe(requests);
    expect(Math.abs(actual.loggedCostUsd / loggedCostUsd - 1)).toBeLessThan(0.001);
    const denied = calls.filter((call) => call.tool === 'Read' && call.policies['spotify-shunt'].decision === 'deny');
    expect(denied.length).toBeGreaterThanOrEqual(readDenials);
    // The rows themselves say which Reads must pass: a window, or a whole file of at most 350 lines.
    const harmless = harmlessReads(path);
    expect(denied.filter(({ toolUseId }) => harmless.has(toolUseId))).toEqual([]);
    if (readDenials > 0) expect(harmless.size).toBeGreaterThan(0);
    expect(total(calls)).toBeLessThanOrEqual(actual.costUsd);
  });

  test.each(GROUPINGS)('adds up by cause and by %s', async (by) => {
    const { totalUsd, causes, groups, groupsCoverBill } = await audit(path, by);
    expect(total(causes)).toBeCloseTo(totalUsd, 6);
    expect([...causes, ...groups].filter(({ costUsd }) => !(costUsd >= 0))).toEqual([]);
    if (groupsCoverBill) expect(total(groups)).toBeCloseTo(totalUsd, 6);
    else expect(total(groups)).toBeLessThan(totalUsd);
  });
});

test("stream logs come within 3% of the client's own total", async () => {
  const { actual } = await replay(`${CORPUS}/luuuc__sense`);
  expect(Math.abs(actual.costUsd / 84.11 - 1)).toBeLessThan(0.03);
});

test.each(['entireio__git-sync', 'fullsend-ai__experiments', 'ingo-eichhorst__Irrlicht'])(
  'the remainder of %s is under 5%%',
  async (source) => {
    const { causes, totalUsd } = await audit(`${CORPUS}/${source}`);
    expect(causes.find(({ cause }) => cause === 'remainder').costUsd / totalUsd).toBeLessThan(0.05);
  },
);

test('under 1% of Read and Bash calls are undetermined for haiku-shunt', async () => {
  const { calls, policies } = await replay(CORPUS, ['haiku-shunt']);
  expect(policies[0].undetermined / calls.filter(({ tool }) => tool === 'Read' || tool === 'Bash').length).toBeLessThan(
    0.01,
  );
});

test.each(['report', 'audit', 'calls'])('%s is the same with 1 job and with 8', async (command) => {
  const [one, eight] = await Promise.all(['1', '8'].map((jobs) => cli([command, CORPUS, '--json', '--jobs', jobs])));
  expect(one.status).toBe(0);
  expect(eight).toEqual(one);
});
