import { expect, test } from 'vitest';
import { replay } from '../support/replay.ts';
import { CORPUS, recording, SHARED } from './material.ts';

const armOf = (name) => recording(name, 'setting-pairs');
const billOf = (arm) => armOf(arm).truth.total_cost_usd;
const AS_SCRIPTED = 'summaryTokens=4010,rereadTokens=0,extraTurns=0';

test.each([
  ['10-compact-control', '10-compact-window', `compact:window=130000,${AS_SCRIPTED}`, 0.03],
  ['10-compact-window', '10-compact-control', `compact:window=400000,${AS_SCRIPTED}`, 0.03],
  ['11-ttl-busy-5m', '11-ttl-busy-1h', 'cache-ttl:main=1h', 0.01],
  ['11-ttl-busy-1h', '11-ttl-busy-5m', 'cache-ttl:main=5m', 0.01],
  ['11-ttl-pauses-5m', '11-ttl-pauses-1h', 'cache-ttl:main=1h', 0.01],
  ['11-ttl-pauses-1h', '11-ttl-pauses-5m', 'cache-ttl:main=5m', 0.01],
  ['12-subagent-control', '12-subagent-cheap', 'subagent-model:model=sonnet-5-5', 0.01],
  ['12-subagent-cheap', '12-subagent-control', 'subagent-model:model=opus-5-5', 0.01],
  ['13-tools-control', '13-tools-trimmed', 'drop-tools', 0.01],
])('from %s the bill of %s follows', async (from, to, policy, bound) => {
  const { policies } = await replay(armOf(from).projects, [policy.replace('model=', 'model=claude-')]);
  expect(Math.abs(policies[0].expectedUsd - billOf(to))).toBeLessThan(bound * Math.max(billOf(from), billOf(to)));
});

test.each([
  ['10-compact-window', 'compact:window=130000'],
  ['11-ttl-pauses-1h', 'cache-ttl:main=1h'],
  ['11-ttl-busy-5m', 'cache-ttl:main=5m,subagents=5m'],
  ['12-subagent-control', 'subagent-model:model=claude-opus-5-5'],
])('%s is unchanged by the setting that it ran with', async (arm, policy) => {
  const { actual, policies } = await replay(armOf(arm).projects, [policy]);
  expect(policies[0].expectedUsd).toBeCloseTo(actual.costUsd, 9);
});

test.each([`${SHARED}/long-sessions`, CORPUS])('the recommendation for %s gives its own figure', async (path) => {
  const { actual, recommendation } = await replay(path, [], { search: true });
  // In both, one small loss lies beside the middle, and must not hide the largest saving.
  expect(recommendation.policy).toBe('compact:window=250000');
  const { policies } = await replay(path, [recommendation.policy]);
  const saved = recommendation.savingUsd + recommendation.defaultsSavingUsd;
  expect(policies[0].expectedUsd).toBeCloseTo(actual.costUsd - saved, 6);
});
