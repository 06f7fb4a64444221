import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { BIN, json, ROOT } from '../support/cli.ts';
import { scratch } from '../support/scratch.ts';

const PLUGIN = `${ROOT}plugins/bill`;
const read = (path) => readFileSync(path, 'utf8');

/** A home whose history is the samples, with the command on its PATH unless that is to be missing. */
function homeWith(installed) {
  const home = scratch({ 'bin/.keep': '' });
  cpSync(`${ROOT}transcripts`, `${home}/.claude/projects/shop`, { recursive: true });
  symlinkSync(process.execPath, `${home}/bin/node`);
  if (installed) symlinkSync(BIN, `${home}/bin/hookreplay`);
  return { PATH: `${home}/bin`, HOME: home, CLAUDE_CONFIG_DIR: `${home}/.claude`, TZ: 'UTC' };
}

function ask(env, ...args) {
  return spawnSync(process.execPath, [`${PLUGIN}/skills/cost/ask.mjs`, ...args], { env, encoding: 'utf8' });
}

test('the marketplace holds one plugin, with one skill and no hook, which may run only its own script', () => {
  const { plugins } = JSON.parse(read(`${ROOT}.claude-plugin/marketplace.json`));
  expect(plugins).toEqual([{ name: 'bill', source: './plugins/bill' }]);
  expect(
    readdirSync(PLUGIN, { recursive: true })
      .filter((name) => /\.\w+$/.test(name))
      .sort(),
  ).toEqual(['.claude-plugin/plugin.json', 'skills/cost/SKILL.md', 'skills/cost/ask.mjs']);
  expect(JSON.parse(read(`${PLUGIN}/.claude-plugin/plugin.json`))).not.toHaveProperty('hooks');
  expect(read(`${PLUGIN}/skills/cost/SKILL.md`)).toMatch(/^allowed-tools: Bash\(node "[^"]+\/ask\.mjs" \*\)$/m);
});

test("both answers are short, and hold the command's own figures", async () => {
  const env = homeWith(true);
  const [report, { dearestSessions }] = await Promise.all([json([], { env }), json(['audit'], { env })]);
  const [session, advice] = [ask(env, 'session', dearestSessions[1].sessionId), ask(env, 'advice')];
  expect([session.stderr, advice.stderr]).toEqual(['', '']);
  expect(Math.max(session.stdout.length, advice.stdout.length)).toBeLessThan(4000);
  expect(JSON.parse(session.stdout)).toMatchObject({
    sessions: 1,
    costUsd: expect.closeTo(dearestSessions[1].costUsd, 2),
    dearestPrompts: [{ prompt: expect.any(String), costUsd: expect.any(Number) }],
    thinking: { costUsd: expect.any(Number) },
  });
  expect(JSON.parse(advice.stdout)).toMatchObject({
    baseline: { costUsd: expect.closeTo(report.baseline.costUsd, 2) },
    recommendation: { step: 'hookreplay apply', savingUsd: expect.closeTo(report.recommendation.savingUsd, 2) },
  });
});

test('the script passes on no flag and no shell syntax, and says when the command is missing', () => {
  const env = homeWith(false);
  for (const args of [
    ['apply'],
    ['advice', '--live'],
    ['session', '--live'],
    ['session', 'a;b'],
    ['session', 'a', 'b'],
  ])
    expect(ask(env, ...args)).toMatchObject({ status: 1, stderr: expect.stringMatching(/^Usage/) });
  expect(ask(env, 'advice')).toMatchObject({ status: 1, stderr: expect.stringContaining('on the PATH') });
});
