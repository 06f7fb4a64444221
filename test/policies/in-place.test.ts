import { utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { compareWhole } from '../../src/advice/compare.ts';
import { isInPlace, partsInPlace, readUserSettings } from '../../src/policies/in-place.ts';
import { choiceOf, parsePolicy } from '../../src/policies/parse-policy.ts';
import { stackParts } from '../../src/policies/stack-parts.ts';
import { assess } from '../support/replay.ts';
import { scratch, scratchFile } from '../support/scratch.ts';
import { bash, Script, START_MS } from '../support/session.ts';

const DAY_MS = 86_400_000;

function partsOf(settings, env = {}, writtenMs = Date.now()) {
  const path = scratchFile('settings.json', typeof settings === 'string' ? settings : JSON.stringify(settings));
  utimesSync(path, writtenMs / 1000, writtenMs / 1000);
  return partsInPlace(readUserSettings(path, env));
}

const perModel = (autoCompactWindow, model = 'claude-opus-5-6') => ({
  modelSettings: { [model]: { autoCompactWindow } },
});

test.each([
  [{}, {}, ''],
  ['\ufeff{"autoCompactWindow":150000}\r\n', {}, 'compact:window=150000'],
  [{ autoCompactWindow: 50_000, promptCacheTtl: '2h', bashOutputMaxChars: '8000', effortLevel: 7 }, {}, ''],
  [{ autoCompactWindow: 300_000, ...perModel(150_000) }, {}, 'compact:window=150000'],
  [perModel(150_000), { CLAUDE_CODE_AUTO_COMPACT_WINDOW: '300k' }, 'compact:window=300000'],
  [
    { env: { CLAUDE_CODE_AUTO_COMPACT_WINDOW: 50_000 } },
    { CLAUDE_CODE_AUTO_COMPACT_WINDOW: '300000' },
    'compact:window=100000',
  ],
  // The client was seen to compact at 90,000 and at 98,000.
  [{ autoCompactWindow: 200_000 }, { CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: '50' }, 'compact:window=123000'],
  [{}, { CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: '10' }, 'compact:window=131000'],
  [{}, { CLAUDE_CODE_DISABLE_1M_CONTEXT: '1' }, 'compact:window=200000'],
  [{ autoCompactEnabled: false, autoCompactWindow: 200_000 }, {}, 'compact:window=1000000'],
  [{ promptCacheTtl: '5m' }, { ENABLE_PROMPT_CACHING_1H: '1' }, 'cache-ttl:main=5m,subagents=1h'],
  [{ promptCacheTtl: '5m' }, { CLAUDE_CODE_PROMPT_CACHE_TTL: '1h' }, 'cache-ttl:main=1h'],
  [{ promptCacheTtl: '1h' }, { FORCE_PROMPT_CACHING_5M: '1' }, 'cache-ttl:main=5m,subagents=5m'],
  [{ permissions: { deny: ['Workflow', 'Bash(rm *)', 7, 'mcp__shop'] } }, {}, 'drop-tools:names=Workflow|mcp__shop'],
  [{ env: { CLAUDE_CODE_SUBAGENT_MODEL: 'haiku' } }, {}, 'subagent-model:model=claude-haiku-5-5'],
  [{ model: 'opus[1m]' }, { ANTHROPIC_MODEL: 'sonnet' }, 'model:to=claude-sonnet-5-6'],
  [{ bashOutputMaxChars: 8000, fastMode: false }, {}, 'output-limit:chars=8000+fast-mode:off'],
  [{ effortLevel: 'low' }, {}, ''],
  [{ effortLevel: 'low', model: 'claude-opus-4-8' }, {}, 'model:to=claude-opus-4-8+effort:level=low'],
  [{ autoCompactWindow: 150_000, cleanupPeriodDays: '30' }, {}, ''],
])('%j with %j amounts to "%s"', (settings, env, name) => {
  expect(choiceOf(partsOf(settings, env)).name).toBe(name);
});

test('a file that the client ignores says why, and quotes nothing', () => {
  const why = (text) => readUserSettings(scratchFile('settings.json', text)).ignored;
  expect(why('{"includeGitInstructions":"sk-1"}')).toBe('"includeGitInstructions" is not true or false');
  expect(why('{"a": sk-1}')).toBe('it is not valid JSON');
  expect([why(''), readUserSettings(`${scratch({})}/none.json`).ignored]).toEqual([undefined, undefined]);
});

test.each([
  [{ autoCompactWindow: 150_000 }, 'compact', 'compact', false],
  [{ autoCompactWindow: 200_000 }, 'compact', 'compact', true],
  [{ promptCacheTtl: '1h' }, 'cache-ttl:subagents=1h', 'cache-ttl:main=1h,subagents=1h', false],
  [{ permissions: { deny: ['A', 'B'] } }, 'drop-tools:names=B', 'drop-tools:names=A|B', true],
  [{ permissions: { deny: ['A'] } }, 'drop-tools:names=B', 'drop-tools:names=A|B', false],
  [{ model: 'sonnet' }, 'model:to=claude-sonnet-5-6', 'model:to=claude-sonnet-5-6', true],
])('on top of %j, %s gives %s', (settings, policy, merged, had) => {
  const [inPlace, [part]] = [partsOf(settings), parsePolicy(policy).parts];
  expect([choiceOf(stackParts(inPlace, [part])).name, isInPlace(part, inPlace)]).toEqual([merged, had]);
});

/** What these parts add to the bill of the sessions. */
async function changeOf(parts, ...scripts) {
  const assessment = await assess(
    scratch(Object.fromEntries(scripts.map((each) => [`${each.id}.jsonl`, each.text()]))),
  );
  return 0 - (await compareWhole(assessment, [], parts)).savingUsd;
}

const onDay = (day, model) => new Script({ id: `d${day}`, model, startMs: START_MS + day * DAY_MS }).turn();
// A first request writes 10,000 tokens and answers with 100: 5.2 cents on Opus 5.5, and half of that on Sonnet.
const TO_SONNET_USD = -0.026;

test('a default model moves only the sessions from before the user had it', async () => {
  const [opus, sonnet] = ['claude-opus-5-5', 'claude-sonnet-5-6'];
  const setOn = (day, model = 'sonnet') => partsOf({ model }, {}, START_MS + (day + 0.5) * DAY_MS);
  expect(await changeOf(setOn(5), onDay(0, opus))).toBeCloseTo(TO_SONNET_USD, 9);
  expect(await changeOf(setOn(5), onDay(0, opus), onDay(1, sonnet), onDay(2, opus))).toBeCloseTo(TO_SONNET_USD, 9);
  // This user picks a model by hand every time.
  expect(await changeOf(setOn(0), onDay(0, opus), onDay(1, opus))).toBe(0);
  for (const model of ['opus', 'fable', 'opusplan', 'my-gateway-model'])
    expect(await changeOf(setOn(5, model), onDay(0, 'claude-opus-4-8'))).toBe(0);
});

test("a model's own window leaves the other models alone", async () => {
  const long = new Script();
  for (let turn = 0; turn < 30; turn++) long.turn(bash('make', 'ok', { tokens: 10_000 }));
  const same = await changeOf(parsePolicy('compact:window=150000').parts, long);
  expect(same).not.toBe(0);
  expect(await changeOf(partsOf(perModel(150_000, 'claude-opus-5-5')), long)).toBe(same);
  expect(await changeOf(partsOf(perModel(150_000, 'claude-sonnet-5-6')), long)).toBe(0);
});
