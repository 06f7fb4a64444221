import { expect, test } from 'vitest';
import { mergeSettings } from '../../src/policy-contract/merge-settings.ts';

test('objects merge, lists gain what they lack, a later value wins, and the inputs stay as they were', () => {
  const first = { limit: 1, env: { A: '1' }, permissions: { deny: ['a', 'b'] } };
  const before = structuredClone(first);
  expect(mergeSettings(first, { limit: 2, env: { B: '2' }, permissions: { deny: ['b', 'c'] } })).toEqual({
    limit: 2,
    env: { A: '1', B: '2' },
    permissions: { deny: ['a', 'b', 'c'] },
  });
  expect(first).toEqual(before);
});
