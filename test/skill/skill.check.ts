import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { SHARED } from '../shared/material.ts';
import { ROOT } from '../support/cli.ts';
import { scratch } from '../support/scratch.ts';

// A copy of Claude Code that is not the user's own. The rig gives it a dummy key, a scripted model and no network.
const CLIENT = process.env.REAL_CLIENT;

test.skipIf(!CLIENT)('the real client installs the plugin, follows its skill, and still asks before apply', () => {
  const folder = scratch({ 'rig/root.txt': ROOT.replace(/\/$/, '') });
  cpSync(`${SHARED}/rig`, `${folder}/rig`, { recursive: true });
  cpSync(`${ROOT}test/skill/scenario.mjs`, `${folder}/rig/own.mjs`);
  execFileSync('sh', [`${folder}/rig/run.sh`, CLIENT, `${folder}/run`, `${folder}/shop`, `${folder}/out`, 'skill']);
  const read = (name) => JSON.parse(readFileSync(`${folder}/${name}`, 'utf8'));
  const { runs, requests } = read('out/skill/truth.json');
  expect(runs.map(({ exit, stdout = '', stderr }) => (exit === 0 ? 0 : stdout + stderr))).toEqual(runs.map(() => 0));

  const [without, installed] = [runs[0], runs[5]].map(({ requestIds }) => {
    const { usage } = requests.find(({ requestId }) => requestId === requestIds[0]);
    return usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens;
  });
  console.info(`The plugin adds ${installed - without} tokens to a prompt.\n${runs.at(-1).stdout}`);
  expect(installed - without).toBeGreaterThan(10);
  expect(installed - without).toBeLessThan(100);

  const [session, advice, apply] = read('rig/answers.json');
  expect([session.error && session.text, advice.error && advice.text]).toEqual([false, false]);
  const { sessions, costUsd } = JSON.parse(session.text);
  expect(sessions).toBe(1);
  expect(costUsd).toBeGreaterThan(0);
  expect(costUsd).toBeLessThan(runs[6].total_cost_usd);
  expect(JSON.parse(advice.text)).toMatchObject({ sessions: 3, recommendation: { policy: null } });
  expect(apply).toMatchObject({ error: true, text: expect.stringMatching(/approval|permission/i) });
  const settings = `${folder}/run/home/.claude/settings.json`;
  expect(existsSync(settings) && readFileSync(settings, 'utf8')).not.toContain('autoCompactWindow');
});
