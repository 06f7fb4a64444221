// Started by .ci/campaign. It proves the wiring and the accounting, and never a saving: the model is a script.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { networkInterfaces } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { SOLUTION } from '../starter-solution.mjs';
import { serveModel } from './scripted-model.mjs';

assert.deepEqual(Object.keys(networkInterfaces()), ['lo'], 'Start this through .ci/campaign');
const [claude, scratch] = process.argv.slice(2);
const BIN = fileURLToPath(new URL('../../../dist/hookreplay.cjs', import.meta.url));
const [home, config, work, temp] = ['home', 'home/.claude', 'home/work', 'tmp'].map((name) => join(scratch, name));
const repo = join(work, 'experiment-starter');

function write(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content));
}

// A user with choices to be kept, and with things that no run may load. The key is reached only through the settings.
const userSettings = {
  model: 'claude-opus-5-5',
  modelSettings: { 'claude-opus-5-5': { effortLevel: 'high', autoCompactWindow: 300_000 } },
  apiKeyHelper: 'echo dummy',
  hooks: { SessionStart: [{ hooks: [{ type: 'command', command: `touch ${home}/hook-ran; echo USERS_OWN` }] }] },
};
write(join(config, 'settings.json'), userSettings);
write(join(config, 'CLAUDE.md'), 'USERS_OWN');
for (const folder of [work, temp, join(scratch, 'bin')]) mkdirSync(folder, { recursive: true });
symlinkSync(process.execPath, join(scratch, 'bin', 'node'));

/** Set by a step, to answer in place of the script. */
let intercept = () => undefined;

/** It reads a large file, in a window if that is denied, then does the work and runs the check. Haiku does no work. */
function play({ model, messages, tools }) {
  const blocks = messages.flatMap(({ content }) => content);
  const results = blocks.filter(({ type }) => type === 'tool_result');
  if (!tools?.length || model.includes('haiku')) return { text: 'It looks fine as it is.' };
  const copy = /[^\s"]*hookreplay-ab-\w+\/repo/.exec(JSON.stringify(messages))?.[0] ?? '.';
  const read = (name, window) => ({ tool: 'Read', input: { file_path: `${copy}/src/${name}`, ...window } });
  const steps = [
    read('depots.js'),
    ...(results[0]?.is_error ? [read('depots.js', { offset: 320, limit: 20 })] : []),
    read('quote.js'),
    { tool: 'Write', input: { file_path: `${copy}/src/quote.js`, content: SOLUTION } },
    { tool: 'Bash', input: { command: 'node --test' } },
  ];
  return steps[results.length] ?? { text: 'Done.' };
}
const model = await serveModel(async (request) => (await intercept(request)) ?? play(request));

const env = {
  PATH: `${scratch}/bin:/usr/bin:/bin`,
  HOME: home,
  CLAUDE_CONFIG_DIR: config,
  TMPDIR: temp,
  CLAUDE_CODE_TMPDIR: temp,
  SHELL: '/bin/bash',
  ANTHROPIC_BASE_URL: model.url,
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
};

function start(...args) {
  const child = spawn(process.execPath, [BIN, ...args], { cwd: work, env, stdio: ['ignore', 'pipe', 'pipe'] });
  const ended = Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return Object.assign(
    ended.then(([stdout, stderr, [status]]) => ({ stdout, stderr, status })),
    { child },
  );
}

async function answerOf(running) {
  const { stdout, stderr, status } = await running;
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout);
}

/** Runs the starter's task with other arms, or other limits. */
function campaign(name, changes, ...flags) {
  const drafted = JSON.parse(readFileSync(join(work, 'experiment.json'), 'utf8'));
  const tasks = [{ ...drafted.tasks[0], ...changes.task }];
  write(join(work, `${name}.json`), { ...drafted, runs: 1, ...changes, task: undefined, tasks });
  return start('ab', 'run', `${name}.json`, '--out', name, '--claude', claude, '--json', ...flags);
}

const arms = (...others) => [{ name: 'control' }, ...others];
const ledgerOf = (name) =>
  readFileSync(join(work, name, 'ledger.ndjson'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
const endingsOf = (name) => ledgerOf(name).flatMap(({ ending }) => ending ?? []);
const near = (found, wanted) => assert.ok(Math.abs(found - wanted) < 1e-6, `${found} is not ${wanted}`);

/** What the scripted model's answers since some point cost, at dollars per million tokens. */
function billedUsd(since) {
  const prices = { 'claude-opus-5-5': [4, 20, 0.2], 'claude-haiku-4-5': [1, 5, 0.1] };
  return model.answered.slice(since).reduce((usd, { request, usage }) => {
    const [input, output, read] = prices[request.model];
    const { ephemeral_5m_input_tokens: short, ephemeral_1h_input_tokens: long } = usage.cache_creation;
    const inputs = usage.input_tokens + 1.25 * short + 2 * long;
    return usd + (inputs * input + usage.output_tokens * output + usage.cache_read_input_tokens * read) / 1e6;
  }, 0);
}

function processesInCopies() {
  const folderOf = (pid) => {
    try {
      return readlinkSync(`/proc/${pid}/cwd`);
    } catch {
      return '';
    }
  };
  return readdirSync('/proc').filter((pid) => /^\d+$/.test(pid) && folderOf(pid).startsWith(`${temp}/`));
}

const tally = { passed: 0, failed: 0 };
async function step(name, work) {
  try {
    await work();
    tally.passed++;
    console.log(`ok    ${name}`);
  } catch (error) {
    tally.failed++;
    console.log(`FAIL  ${name}\n${error.stack}`);
  }
  intercept = () => undefined;
}

await answerOf(start('ab', 'init', '--starter', '--json'));
const MAIN = {
  runs: 5,
  arms: arms(
    { name: 'shunt', policy: 'haiku-shunt' },
    { name: 'hour', policy: 'cache-ttl:main=1h' },
    { name: 'haiku', model: 'claude-haiku-4-5' },
  ),
};

await step('a dry run proves the arms, and makes no request', async () => {
  const plan = await answerOf(campaign('main', MAIN, '--dry-run'));
  assert.deepEqual(
    plan.arms.map(({ levers }) => levers),
    [[], ['plugin'], ['cache'], ['model']],
  );
  assert.deepEqual(
    [plan.arms[0].model, plan.arms[0].effort, plan.arms[0].window],
    ['claude-opus-5-5', 'high', 300_000],
  );
  assert.deepEqual([model.answered.length, existsSync(join(work, 'main'))], [0, false]);
});

write(join(work, 'broken/.claude-plugin/plugin.json'), { name: 'broken' });
write(join(work, 'broken/hooks/hooks.json'), '{');
for (const [arm, field] of [
  [{ settings: { includeGitInstructions: 'no' } }, /arms\[1\]\.settings: .*includeGitInstructions/],
  [{ settings: { autoCompactWindow: '150k' } }, /arms\[1\]\.settings: .*autoCompactWindow/],
  [{ policy: './broken' }, /arms\[1\]\.policy: its plugin does not load/],
  [{ model: 'claude-opus-4-1' }, /arms\[1\]\.model: .*in place of claude-opus-4-1/],
  [{ model: 'claude-sonnet-4-6', effort: 'xhigh' }, /arms\[1\]\.effort: .*high effort in place of xhigh/],
]) {
  await step(`${JSON.stringify(arm)} is refused before any request`, async () => {
    const { status, stderr } = await campaign('refused', { arms: arms({ name: 'broken', ...arm }) }, '--yes');
    assert.match(stderr, field);
    assert.deepEqual([status, model.answered.length], [2, 0]);
  });
}

await step('a kill leaves no process, and nothing in the history', async () => {
  const running = campaign('main', MAIN, '--yes');
  intercept = ({ messages }) => {
    if (model.answered.length < 20 || !JSON.stringify(messages).includes('tool_result')) return undefined;
    setTimeout(() => running.child.kill('SIGKILL'), 500);
    return { tool: 'Bash', input: { command: 'sleep 600' } };
  };
  assert.equal((await running).status, null);
  for (let tries = 0; tries < 100 && existsSync(join(work, 'main/ledger.ndjson.lock')); tries++) await sleep(100);
  assert.deepEqual([processesInCopies(), readdirSync(join(config, 'projects'))], [[], []]);
});

let answer;
await step('the same command resumes, and the total is all that the model billed', async () => {
  answer = await answerOf(campaign('main', MAIN, '--yes', '--jobs', '2'));
  assert.deepEqual([answer.status, answer.lostRuns, answer.runs.length], ['complete', 1, 20]);
  near(answer.spentUsd, billedUsd(0));
});

await step("the shunt's plugin denies one read a run", () => {
  const { passed, acted, conclusion, predictedChange, hookErrors, refusedCalls } = answer.arms[1];
  assert.deepEqual([passed, acted[0].times, conclusion, hookErrors, refusedCalls], [5, 5, 'saves', 0, 0]);
  assert.equal(typeof predictedChange, 'number');
  assert.equal(answer.step, 'hookreplay apply --policy haiku-shunt');
});

await step('the setting costs what replay predicts', () => {
  const { acted, conclusion, replayAgrees } = answer.arms[2];
  assert.deepEqual([acted[0].runs, conclusion, replayAgrees], [5, 'costs-more', true]);
});

await step('the model that fails the check is worse work, although it is cheapest', () => {
  const { passed, conclusion, change } = answer.arms[3];
  assert.deepEqual([passed, conclusion, change.estimate < -0.5], [0, 'worse-work', true]);
});

await step('a run that the API failed is paid for, and made again', async () => {
  const since = model.answered.length;
  intercept = () => (model.answered.length > since && endingsOf('api').length === 0 ? { status: 400 } : undefined);
  const { arms: found, spentUsd } = await answerOf(
    campaign('api', { arms: arms({ name: 'low', effort: 'low' }) }, '--yes'),
  );
  assert.deepEqual(endingsOf('api'), ['api-error', 'completed', 'completed']);
  assert.deepEqual(
    found.map(({ passed }) => passed),
    [1, 1],
  );
  assert.equal(model.answered.at(-1).request.output_config.effort, 'low');
  near(spentUsd, billedUsd(since));
});

await step('the cap and the timeout fail a run, which keeps its cost', async () => {
  const since = model.answered.length;
  intercept = ({ model: name }) =>
    name.includes('haiku') ? { tool: 'Bash', input: { command: 'sleep 600' } } : undefined;
  const limits = { runBudgetUsd: 0.02, timeoutMinutes: 0.1, allowedTools: ['Bash(sleep *)'], arms: arms(MAIN.arms[3]) };
  const { arms: found, spentUsd } = await answerOf(campaign('limits', limits, '--yes'));
  assert.deepEqual(endingsOf('limits'), ['budget-exhausted', 'timeout']);
  assert.deepEqual(
    found.map(({ cutOff }) => cutOff),
    [1, 1],
  );
  near(spentUsd, billedUsd(since));
});

await step("a conversation is billed once, across /clear, with its hook's own model calls", async () => {
  const since = model.answered.length;
  const command = `${claude} -p hello --model claude-haiku-4-5 --tools '' --setting-sources '' --settings '{"apiKeyHelper":"echo dummy"}' </dev/null >/dev/null`;
  const settings = { hooks: { PostToolUse: [{ matcher: 'Bash', hooks: [{ type: 'command', command }] }] } };
  const task = { prompt: undefined, prompts: ['Fix the quotes.', 'Thank you.', '/clear', 'Look again.'] };
  const talk = { task, arms: arms({ name: 'asks', settings, claudeMd: 'THE_ARMS_LINE' }) };
  const { spentUsd, arms: found } = await answerOf(campaign('talk', talk, '--yes'));
  assert.deepEqual(
    ledgerOf('talk').flatMap(({ hooksUsd }) => (hooksUsd === undefined ? [] : hooksUsd > 0)),
    [false, true],
  );
  assert.deepEqual(
    found.map(({ passed }) => passed),
    [1, 1],
  );
  assert.deepEqual(
    [since, -1].map((at) => JSON.stringify(model.answered.at(at)).includes('THE_ARMS_LINE')),
    [false, true],
  );
  near(spentUsd, billedUsd(since));
});

await step('a full disk loses no paid run', async () => {
  const [since, disk] = [model.answered.length, join(work, 'small')];
  mkdirSync(disk);
  execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=2m', 'small', disk]);
  intercept = () => assert.throws(() => writeFileSync(join(disk, 'filler'), Buffer.alloc(3e6, 1)), /ENOSPC/);
  const small = { arms: arms(MAIN.arms[3]) };
  const stopped = await campaign('small', small, '--yes');
  assert.deepEqual([stopped.status, /disk|space/.test(stopped.stderr), endingsOf('small')], [3, true, ['completed']]);

  intercept = () => undefined;
  rmSync(join(disk, 'filler'));
  const { status, lostRuns, spentUsd, arms: found } = await answerOf(campaign('small', small, '--yes'));
  assert.deepEqual([status, lostRuns, found[0].passed, endingsOf('small').length], ['complete', 0, 1, 2]);
  near(spentUsd, billedUsd(since));
});

await step("no run saw anything of the user's, or the hidden test", () => {
  const sent = JSON.stringify(model.answered);
  assert.deepEqual([/USERS_OWN|invoices\.test/.test(sent), existsSync(join(home, 'hook-ran'))], [false, false]);
  assert.equal(model.answered[0].request.output_config.effort, 'high');
});

await step("the user's checkout, settings and history are as they were", () => {
  assert.equal(execFileSync('git', ['status', '--porcelain', '--ignored'], { cwd: repo, env, encoding: 'utf8' }), '');
  assert.deepEqual(JSON.parse(readFileSync(join(config, 'settings.json'), 'utf8')), userSettings);
  const copies = readdirSync(temp).filter((name) => name.startsWith('hookreplay-ab-'));
  assert.deepEqual([readdirSync(join(config, 'projects')), copies, processesInCopies()], [[], [], []]);
});

console.log(`${tally.passed} passed, ${tally.failed} failed`);
process.exit(tally.failed > 0 ? 1 : 0);
