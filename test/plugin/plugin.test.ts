import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { curatorPlus } from '../../src/policies/curator-plus.ts';
import { bytesBeforeCleaning, isOurReader } from '../../src/session/marker.ts';
import { cli, json } from '../support/cli.ts';
import { mockApi } from '../support/mock-api.ts';
import { audit, collect, replay } from '../support/replay.ts';
import { scratch } from '../support/scratch.ts';
import { bash, recorded, sessionOf, source } from '../support/session.ts';

const POLICY = 'haiku-shunt+curator-plus';
const NOISE = '\x1b[32mcompiling\x1b[0m a module\n'.repeat(900);

async function exported(policy, ...more) {
  const folder = `${scratch()}/plugin`;
  const { status, stdout, stderr } = await cli(['plugin', '--policy', policy, '--out', folder, ...more]);
  expect([status, stdout], stderr).toEqual([0, expect.stringContaining(`claude --plugin-dir ${folder}`)]);
  return folder;
}

let plugin = '';
beforeAll(async () => {
  plugin = await exported(POLICY);
});

/** Calls the exported hook as Claude Code does, in a project of its own. */
function live(files = {}, folder = plugin, env = {}) {
  const [cwd, data] = [scratch({ 'big.ts': source(900), ...files }), scratch()];
  const send = async (event, more = {}) => {
    const input =
      typeof event === 'string'
        ? event
        : JSON.stringify({
            session_id: 's',
            transcript_path: `${data}/s.jsonl`,
            cwd,
            hook_event_name: 'PreToolUse',
            ...event,
          });
    const { status, stdout, stderr } = await cli([], {
      bin: `${folder}/hooks/hook.cjs`,
      input,
      env: { CLAUDE_PLUGIN_DATA: data, ...env, ...more },
    });
    expect([status, stderr]).toEqual([0, '']);
    return stdout === '' ? undefined : JSON.parse(stdout).hookSpecificOutput;
  };
  return { cwd, data, send };
}
const reading = (file_path, more) => ({ tool_name: 'Read', tool_input: { file_path }, ...more });
const printed = (stdout, more) => ({
  hook_event_name: 'PostToolUse',
  tool_name: 'Bash',
  tool_input: { command: 'make' },
  tool_response: { stdout, stderr: 'kept', interrupted: false, ...more },
});

describe('the exported hook', () => {
  test('denies a large read, and otherwise says nothing', async () => {
    const { send } = live({ 'small.ts': source(5), 'blob.bin': Buffer.alloc(300_000) });
    expect(await send(reading('big.ts'))).toMatchObject({
      permissionDecision: 'deny',
      permissionDecisionReason: expect.stringContaining('900 lines and 27000 bytes'),
    });
    for (const file of ['small.ts', 'blob.bin', 'absent', '.']) expect(await send(reading(file))).toBeUndefined();
    expect(await send(reading('big.ts', { agent_id: 'a', agent_type: 'hookreplay:bulk-reader' }))).toBeUndefined();
  });

  test.each([
    '',
    '{',
    'null',
    '[]',
    '{"tool_name":"Read","tool_input":{"file_path":7}}',
    '{"hook_event_name":"PreToolUse","tool_name":"Read","tool_input":{"file_path":"\\u0000"}}',
  ])('fails open on %j', async (input) => {
    expect(await live().send(input)).toBeUndefined();
  });

  test('fails open when it cannot keep its state', async () => {
    const { send, cwd } = live();
    expect(await send(reading('big.ts'), { CLAUDE_PLUGIN_DATA: `${cwd}/big.ts` })).toBeUndefined();
    for (const where of [{ transcript_path: `${cwd}/big.ts/s.jsonl` }, { transcript_path: null }, { session_id: '..' }])
      expect(await send({ ...printed(NOISE), ...where })).toBeUndefined();
  });

  test('sizes a 2 GB file, and does not block on a pipe or a device', async () => {
    const { send, cwd } = live();
    truncateSync(`${cwd}/big.ts`, 2 ** 31);
    execFileSync('mkfifo', [`${cwd}/pipe`]);
    expect((await send(reading('big.ts'))).permissionDecisionReason).toContain(`${2 ** 31} bytes`);
    for (const file of ['pipe', '/dev/zero']) expect(await send(reading(file))).toBeUndefined();
  });

  test('keeps the deny cap under parallel calls, until it expires', async () => {
    const { send } = live();
    const answers = await Promise.all(
      Array.from({ length: 12 }, () => send(reading('big.ts'), { HOOKREPLAY_NOW: '1000' })),
    );
    expect(answers.filter(Boolean)).toHaveLength(2);
    expect(await send(reading('big.ts'), { HOOKREPLAY_NOW: '1800999' })).toBeUndefined();
    expect(await send(reading('big.ts'), { HOOKREPLAY_NOW: '1801000' })).toBeDefined();
  });

  test('cleans output, and keeps the whole among the results that the model may read', async () => {
    const { send, data } = live();
    const { updatedToolOutput } = await send(printed(NOISE));
    expect(updatedToolOutput).toMatchObject({
      stderr: 'kept',
      stdout: expect.stringMatching(/\ncompiling a module \[×900\]\n$/),
    });
    expect(bytesBeforeCleaning(updatedToolOutput.stdout)).toBe(`${NOISE}kept`.length);
    const kept = /is in (.+)/.exec(updatedToolOutput.stdout)[1];
    expect([kept]).toEqual(readdirSync(`${data}/s/tool-results`).map((name) => `${data}/s/tool-results/${name}`));
    expect([readFileSync(kept, 'utf8'), statSync(kept).mode & 0o777]).toEqual([NOISE, 0o600]);
    expect(await send({ ...printed(NOISE), tool_input: { command: `strings ${kept}` } })).toBeUndefined();
    expect((await send(printed('ok', { stderr: NOISE }))).updatedToolOutput).toMatchObject({
      stdout: expect.stringMatching(/\nok\ncompiling a module \[×900\]$/),
      stderr: '',
    });
    expect(await send(printed(`${NOISE}\n... [56 lines truncated] ...`))).toBeUndefined();
    expect(await send(printed(NOISE, { persistedOutputPath: 'x' }))).toBeUndefined();
  });

  test('runs stage 2 only if asked to, keeps error lines, and falls back to stage 1', async () => {
    const api = await mockApi((text) =>
      text.includes('overloaded')
        ? { status: 529 }
        : { text: 'A summary.', tokens: 3, stopReason: text.includes('refuse') ? 'refusal' : 'end_turn' },
    );
    const varied = `${source(400)}TypeError: kept\n${NOISE.slice(0, 5400)}`;
    const stdoutOf = async (folder, text) =>
      (await live({}, folder, { ...api.env, ANTHROPIC_LOG: 'debug' }).send(printed(text, { stderr: '' })))
        .updatedToolOutput.stdout;
    expect([await stdoutOf(plugin, varied), api.requests]).toEqual([expect.stringContaining('Shortened'), []]);
    const summarising = await exported('curator-plus:stage2=true');
    expect(await stdoutOf(summarising, varied)).toMatch(/Summarised.*\nA summary\.\nTypeError: kept$/);
    expect(api.requests.map(({ model }) => model)).toEqual([curatorPlus.options.model.default]);
    for (const trouble of ['overloaded', 'refuse'])
      expect(await stdoutOf(summarising, `${trouble}\n${varied}`)).toContain('Shortened');
  });
});

describe('hookreplay plugin', () => {
  test('writes over its own export, and over nothing else', async () => {
    const own = await exported(POLICY);
    writeFileSync(`${own}/notes.txt`, 'mine');
    expect((await cli(['plugin', '--policy', 'curator-plus', '--out', own])).status).toBe(0);
    expect([existsSync(`${own}/notes.txt`), existsSync(`${own}/agents/bulk-reader.md`)]).toEqual([true, false]);
    const other = scratch({ 'README.md': 'mine' });
    expect((await cli(['plugin', '--policy', POLICY, '--out', other])).status).toBe(2);
    expect(readdirSync(other)).toEqual(['README.md']);
  });

  test.each([
    ['output-limit:chars=6000', 0, '"bashOutputMaxChars": 6000'],
    ['output-limit+steering', 0, 'hookreplay apply --policy output-limit+steering'],
    ['steering', 0, 'CLAUDE.md'],
    ['spotify-shunt:minLines=500', 2, 'haiku-shunt:minLines=500'],
    ['curator', 2, 'curator-plus'],
    ['ceiling', 2, 'haiku-shunt'],
  ])('%s exits %i, says %s and writes nothing', async (policy, code, text) => {
    const folder = `${scratch()}/plugin`;
    const { status, stdout, stderr } = await cli(['plugin', '--policy', policy, '--out', folder]);
    expect([status, stdout + stderr, existsSync(folder)]).toEqual([code, expect.stringContaining(text), false]);
  });

  test.each([[[]], [['--worker', 'sonnet-5']]])(
    'the reader is the model that replay prices, given %j',
    async (flags) => {
      const folder = await exported('haiku-shunt', ...flags);
      const { assumptions } = await json(['--demo', '--policy', 'haiku-shunt', ...flags]);
      expect(assumptions.worker).toMatch(flags.length > 0 ? /^claude-sonnet-5$/ : /^claude-haiku-\d/);
      expect(readFileSync(`${folder}/agents/bulk-reader.md`, 'utf8')).toContain(`\nmodel: ${assumptions.worker}\n`);
    },
  );

  test("nothing that the model is told needs Grep or Glob, which the client's default tools lack", async () => {
    const told = [
      (await live().send(reading('big.ts'))).permissionDecisionReason,
      readFileSync(`${plugin}/agents/bulk-reader.md`, 'utf8'),
      (await cli(['plugin', '--policy', 'steering'])).stdout,
    ];
    for (const text of told) expect(text).toMatch(/^(?![\s\S]*\bG(rep|lob)\b)[\s\S]*\bgrep\b/);
  });

  test('under --name it is another plugin, with its own reader and its own memory', async () => {
    const named = await exported('haiku-shunt:maxDenies=1', '--name', 'strict');
    const manifest = (name) => JSON.parse(readFileSync(`${named}/.claude-plugin/${name}.json`, 'utf8'));
    expect([manifest('plugin').name, manifest('marketplace').name]).toEqual(['strict', 'strict']);
    const agent = `strict:${/^name: (.+)/m.exec(readFileSync(`${named}/agents/bulk-reader.md`, 'utf8'))[1]}`;
    expect(isOurReader(agent)).toBe(true);

    const env = { CLAUDE_PLUGIN_DATA: '', TMPDIR: scratch() };
    const [first, second] = [live({}, plugin, env), live({}, named, env)];
    const big = `${first.cwd}/big.ts`;
    await first.send(reading(big));
    expect((await second.send(reading(big))).permissionDecisionReason).toContain(`subagent_type "${agent}"`);
    expect(await first.send(reading(big, { agent_id: 'a', agent_type: agent }))).toBeUndefined();
  });

  test.each(['My Shunt', '../up', 'a:b', ''])('refuses the name %j', async (name) => {
    const { status, stderr } = await cli(['plugin', '--policy', POLICY, '--out', `${scratch()}/p`, '--name', name]);
    expect([status, stderr]).toEqual([2, expect.stringContaining('--name takes')]);
  });

  test('replayed, the plugin cleans the same outputs as the built-in, and loses as little', async () => {
    const rows = (make) => Array.from({ length: 900 }, (_, at) => make(at));
    const file = sessionOf(
      bash('make', NOISE.repeat(2)),
      bash('make', NOISE),
      bash('cat /home/alice/acme/table.c', NOISE),
      bash('cat /home/alice/acme/build.log', NOISE),
      bash('./export', rows((at) => `${at},north,${at % 7}%`).join('\r')),
      bash('./fetch', rows((at) => `Fetching ${at}/900`).join('\r')),
      bash('./ids', rows((at) => 1e12 + at).join('\n')),
    );
    const collector = {
      collect: ({ policies }) => policies.map(({ outcomes }) => outcomes.map(({ replacement }) => replacement?.lossy)),
    };
    const { details } = await collect(file, collector, undefined, ['curator-plus', await exported('curator-plus')]);
    expect(details[0]).toEqual(Array(2).fill([undefined, false, undefined, false, undefined, false, false]));
  });

  test('replayed, the plugin does what the built-in does', async () => {
    const { calls } = await replay('transcripts', [POLICY, plugin]);
    const decided = calls.filter(({ policies }) => policies[plugin].decision !== 'undetermined');
    expect(calls.length - decided.length).toBeLessThan(3);
    const summary = (name) => decided.map(({ policies }) => [policies[name].decision, policies[name].replaced]);
    expect(summary(plugin)).toEqual(summary(POLICY));
    expect(summary(plugin)).toEqual(
      expect.arrayContaining([
        ['deny', false],
        ['allow', true],
      ]),
    );
  });
});

test('a session that ran with the curator alone has no leaks, and a shunt would still add its text', async () => {
  const cleaned = bash('make', '[hookreplay] Shortened from 9000 bytes. The whole output is in /x\nok');
  const { actual, observed, policies } = await replay(sessionOf(cleaned, bash('cat *.ts', source(400))), [
    'haiku-shunt',
  ]);
  expect(observed.plugin).toMatchObject({ sessions: 1, cleaned: 1, bytesBefore: 9000, leaks: 0 });
  expect(policies[0].expectedUsd).toBeGreaterThan(actual.costUsd);
});

describe('under the real client', () => {
  const billOf = (name) => JSON.parse(readFileSync(`${recorded(name)}/truth.json`, 'utf8')).costUsd;

  // In these recordings the reader ran on Haiku 4.5, with a fixed prompt of 3,500 tokens.
  test.each([
    ['window', 0.02],
    ['page', 0.02],
    ['delegate', 0.03],
  ])('the bill under %s was within %f of the prediction, standing text included', async (reaction, tolerance) => {
    const { policies } = await replay(recorded('plugin-control'), [POLICY, plugin], {
      workerFloor: 3500,
      worker: 'claude-haiku-4-5',
      workerGiven: true,
    });
    const errors = policies.map(({ simulatedUsd }) => simulatedUsd[reaction] / billOf(`plugin-${reaction}`) - 1);
    if (process.env.SHOW_ERRORS) console.log(reaction, errors);
    expect(Math.max(...errors.map(Math.abs))).toBeLessThan(tolerance);
  });

  test('the reader ran on Haiku and was not denied, and no hook error was logged', async () => {
    const folder = recorded('plugin-install');
    expect((await audit(folder, 'agent')).groups.map(({ key }) => key)).toContain('hookreplay:bulk-reader');
    expect((await audit(folder, 'model')).groups.map(({ key }) => key)).toContain('claude-haiku-5-5');
    // Three parallel reads of one file: the cap let the third through.
    expect((await replay(folder)).observed.plugin).toMatchObject({ denials: 2, leaks: 1, cleaned: 1 });
    for (const name of readdirSync(folder, { recursive: true }).filter((entry) => entry.endsWith('.jsonl'))) {
      expect(readFileSync(`${folder}/${name}`, 'utf8')).not.toContain('hook_non_blocking_error');
    }
  });

  test.each(['window', 'page', 'delegate'])(
    'the report shows what happened under %s, and offers no second saving',
    async (reaction) => {
      const { actual, policies, observed, recommendation } = await json([
        recorded(`plugin-${reaction}`),
        '--policy',
        POLICY,
      ]);
      expect(observed.plugin).toMatchObject({
        sessions: 1,
        denials: 2,
        reactions: { [reaction]: 2 },
        leaks: 0,
        cleaned: 1,
        bytesBefore: 24_999,
      });
      expect([policies[0].expectedUsd, recommendation.policy]).toEqual([actual.costUsd, null]);
    },
  );
});
