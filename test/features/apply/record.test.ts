import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { bash, Script } from '../../support/session.ts';
import { homeWith } from './home.ts';

// Users keep this file across updates. If this test has to change, so has the version, and the old one must still be read.
test('version 2 of the record, which holds no transcript text and no other setting', async () => {
  const home = homeWith('{"promptCacheTtl":"5m","env":{"TOKEN":"hunter2"}}');
  const history = new Script()
    .turn(bash('cat secret-plan', 'secret', { tokens: 900 }))
    .turn()
    .file();
  const policy = 'cache-ttl:main=1h+compact:extraTurns=2+drop-tools:names=Workflow+curator-plus';
  await home.apply(policy, history);
  expect(home.record()).toEqual({
    version: 2,
    applied: [
      {
        id: expect.stringMatching(/^[\da-f-]{36}$/),
        appliedAt: expect.stringMatching(/^\d{4}-\d\d-\d\dT[\d:.]+Z$/),
        policy,
        file: {
          path: home.file,
          named: false,
          project: null,
          sha256Before: '78fe696288fcef7bed545c3753fe5c6eee47204c11d5b5a9f43121a72669e416',
          sha256After: expect.stringMatching(/^[\da-f]{64}$/),
        },
        changes: [
          { kind: 'set', key: ['promptCacheTtl'], existingDepth: 1, from: '5m', to: '1h' },
          { kind: 'set', key: ['autoCompactWindow'], existingDepth: 0, to: 200_000 },
          { kind: 'add', key: ['permissions', 'deny'], existingDepth: 0, entries: ['Workflow'] },
        ],
        plugin: { policy: 'curator-plus', folder: `${home.data}/plugin`, savingShare: 0 },
        compactionCosts: { extraTurns: 2 },
        before: {
          // 11,000 tokens written at $5, 10,000 read at $0.20, and 200 out at $20 a million.
          costUsd: expect.closeTo(0.061, 9),
          sessions: 1,
          requests: 2,
          pricedRequests: 2,
          seen: { promptCacheTtl: { '5m': 2 }, autoCompactWindow: {}, 'permissions.deny': {} },
        },
      },
    ],
  });
});

test.each([
  ['{"version": 3, "applied": {}}', 'from a newer hookreplay'],
  ['{"version": 1, "applied": [{', 'Move it away'],
])('a record of %s stops every command, and is not written over', async (content, message) => {
  const home = homeWith('{}');
  await home.apply('compact');
  writeFileSync(home.recordFile, content);
  for (const args of [['verify'], ['apply', '--undo', '--yes'], ['apply', '--policy', 'output-limit', '--yes']]) {
    const { status, stderr } = await home.cli(args);
    expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
  }
  expect([readFileSync(home.recordFile, 'utf8'), home.settings()]).toEqual([content, { autoCompactWindow: 200_000 }]);
});
