import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { calls, cli, json, policyFlags, ROOT } from '../support/cli.ts';
import { scratch, scratchFile } from '../support/scratch.ts';
import { bash, read, Script, sessionOf, source } from '../support/session.ts';
import { policyFile, policyText, SHUNT } from './policies.ts';

const READS = () => sessionOf(read('a.ts', 900), read('b.ts', 400), read('c.ts', 40), bash('cat a.ts', source(900)));
const denials = async (path, ...policies) =>
  (await json([path, ...policyFlags(...policies)])).policies.map((policy) => policy.denials);
const sessions = (count) =>
  scratch(
    Object.fromEntries(
      Array.from({ length: count }, (_, at) => [
        `s${at}.jsonl`,
        new Script({ id: `s${at}` })
          .turns(read('a.ts', 300 + at * 10))
          .turn()
          .text(),
      ]),
    ),
  );

test.each(['mine.policy.ts', 'mine.policy.js', 'mine.policy.mjs', 'a+b c.policy.ts'])(
  '%s is loaded, takes options and joins with +',
  async (name) => {
    const file = policyFile(SHUNT, name);
    const policies = [file, `${file}:minLines=500`, `${file}:minLines=500+haiku-shunt:minLines=800`, `curator+${file}`];
    expect(await denials(READS(), ...policies)).toEqual([2, 1, 2, 2]);
  },
);

test("a built-in's own source, as a policy file, gives the built-in's figures", async () => {
  for (const [name, exported] of [
    ['spotify-shunt', 'spotifyShunt'],
    ['haiku-shunt', 'haikuShunt'],
    ['curator-plus', 'curatorPlus'],
    ['steering', 'steering'],
  ]) {
    const from = JSON.stringify(`${ROOT}src/policies/${name}.ts`);
    const file = scratchFile('copy.policy.ts', `export { ${exported} as default } from ${from};`);
    const [builtIn, copy] = (await json(['--demo', ...policyFlags(name, file)])).policies;
    const counts = ({ denials, leaks, replaced, undetermined }) => [denials, leaks, replaced, undetermined];
    expect(counts(copy), name).toEqual(counts(builtIn));
    // Spotify's messages gain the marker.
    expect(copy.expectedUsd, name).toBeCloseTo(builtIn.expectedUsd, name === 'spotify-shunt' ? 2 : 9);
  }
});

test('it may import its own files and Node, and its console stays out of the JSON', async () => {
  const folder = scratch({
    'limit.ts': 'export enum Limit { Lines = 500 }',
    'word.txt': 'long',
    'mine.policy.ts': `import { readFileSync } from 'node:fs'; import { Limit } from './limit.ts';
      ${policyText(`async before(call, { files }) {
        console.log('looking');
        const word: string = readFileSync(new URL('word.txt', import.meta.url), 'utf8');
        if (call.path && files.stat(call.path).minLines > Limit.Lines) return deny(word, 'No.');
      }`)}`,
  });
  expect(await denials(READS(), `${folder}/mine.policy.ts`)).toEqual([1]);
});

test('it is judged as a shunt by its minLines, unless it is a guard', async () => {
  const judged = async (policy, ...flags) => {
    const [{ leaks, guard }] = (await json([READS(), '--policy', policy, ...flags])).policies;
    return { leaks, guard };
  };
  expect(await judged(policyFile(SHUNT))).toEqual({ leaks: 1, guard: false });
  expect(await judged(`${policyFile(SHUNT)}:minLines=1000`)).toEqual({ leaks: 0, guard: false });
  expect(await judged(policyFile(`guard: true, ${SHUNT}`))).toEqual({ leaks: 0, guard: true });
  expect(await judged(policyFile(SHUNT), '--guard')).toEqual({ leaks: 0, guard: true });
});

test('sweep, diff, capture and test take it', async () => {
  const [path, file, out] = [READS(), policyFile(SHUNT), `${scratch()}/cases.jsonl`];
  const { points } = await json(['sweep', path, '--policy', file, '--vary', 'minLines=10,500,1000']);
  expect(points.map(({ value, denials }) => [value, denials])).toEqual([
    [10, 3],
    [500, 1],
    [1000, 0],
  ]);
  expect((await cli(['diff', file, `${file}:minLines=360`, path])).status).toBe(0);
  expect((await cli(['diff', file, `${file}:minLines=500`, path])).status).toBe(1);
  expect((await json(['capture', path, '--policy', file, '--out', out])).addedByKind).toMatchObject({
    denial: 2,
    leak: 1,
  });
  expect((await json(['test', out, '--policy', file])).regressed).toBe(0);
  expect((await json(['test', out, '--policy', `${file}:minLines=500`], { status: 1 })).regressed).toBe(1);
});

test('it runs on worker threads, with the same result', async () => {
  const log = `${scratch()}/threads`;
  const file = policyFile(
    `traits() { require('node:fs').appendFileSync(${JSON.stringify(log)}, require('node:worker_threads').threadId + '\\n'); return {}; }, ${SHUNT}`,
  );
  const folder = sessions(12);
  const [one, two] = [
    await json([folder, '--policy', file, '--jobs', '1']),
    await json([folder, '--policy', file, '--jobs', '2']),
  ];
  expect(two).toEqual(one);
  expect(one.policies[0].denials).toBe(6);
  expect(new Set(readFileSync(log, 'utf8').trim().split('\n')).size).toBe(2);
});

test('its answers are never cached', async () => {
  const file = policyFile(`before: () => (process.env.STRICT ? deny('all', 'No.') : undefined)`);
  const [HOME, path] = [scratch(), `${ROOT}transcripts`];
  const count = async (env) => (await json([path, '--policy', file], { env: { HOME, ...env } })).policies[0].denials;
  expect(await count({ STRICT: '1' })).toBeGreaterThan(100);
  expect(readdirSync(`${HOME}/.cache/hookreplay`).length).toBeGreaterThan(0);
  expect(await count({})).toBe(0);
});

test('--redact hides its path, and a reason that quotes the call', async () => {
  const file = policyFile(
    `before: ({ path }) => path && { decision: 'deny', reason: 'No ' + path }`,
    'private.policy.ts',
  );
  const cleaner = policyFile(`after: () => replaceOutput('compiling')`, 'private.policy.ts');
  // Advice needs three sessions and a hundred requests.
  const session = (id) =>
    new Script({ id })
      .turns(bash('make', 'compiling\n'.repeat(2500)))
      .idle(40)
      .text();
  const noisy = scratch(Object.fromEntries(['s1', 's2', 's3'].map((id) => [`${id}.jsonl`, session(id)])));
  for (const args of [
    ['calls', READS(), '--policy', file],
    [noisy, '--json', '--policy', cleaner],
    ['sweep', READS(), '--json', '--policy', policyFile(SHUNT, 'private.policy.ts')],
  ]) {
    const { stdout, status } = await cli([...args, '--redact']);
    expect([status, stdout]).toEqual([0, expect.not.stringMatching(/private|a\.ts/)]);
  }
  expect((await json([noisy, '--policy', cleaner])).recommendation.step).toContain(`plugin --policy ${cleaner}`);
});

describe('a policy that fails', () => {
  test.each([
    [
      'before(call) {\nreturn call.nothing.here; }',
      /failed in before\(\) on the Read call at line 2: Cannot read .* \(mine.policy.ts:4\)/,
    ],
    ['async before() { throw new Error("later"); }', /failed in before\(\).*later \(mine.policy.ts:3\)/],
    ['before: () => "deny"', /it returned 'deny', and must return allow/],
    ['before: () => ({ decision: "block" })', /must return allow/],
    ['before: () => ({ ...allow("a"), rewrite: { limit: 5 } })', /a rewrite only for a Read/],
  ])('%s stops a report and fails every case', async (body, message) => {
    const file = policyFile(body);
    for (const jobs of ['1', '2']) {
      const { status, stdout, stderr } = await cli([sessions(4), '--policy', file, '--jobs', jobs]);
      expect([status, stdout, stderr]).toEqual([3, '', expect.stringMatching(message)]);
      expect(stderr).toMatch(/s\d\.jsonl/);
    }
    const tested = await json(['test', '--starter', '--policy', file], { status: 1 });
    expect([tested.passed, tested.errors]).toEqual([0, tested.cases.length]);
  });

  test('a promise that never settles is a failure too', async () => {
    const cases = scratchFile('c.jsonl', '{"version":1,"tool":"Bash","input":{"command":"ls"},"expect":"allow"}\n');
    const { status, stdout } = await cli([
      'test',
      cases,
      '--policy',
      policyFile('before: () => new Promise(() => {})'),
    ]);
    expect([status, stdout]).toEqual([1, expect.stringContaining('no answer in 10 seconds')]);
  });

  test.each([
    ['export default {', /Cannot compile .*\n.*mine.policy.ts:1: /],
    ["import 'left-out'; export default import('./nothing.ts');", /Could not resolve "left-out"/],
    ['await 1;', /cannot use await outside a function/],
    ['\nthrow new Error("early");', /failed while it was loading: early \(mine.policy.ts:2\)/],
    ['export const policy = {};', /has no default export/],
    ['export default () => {};', /must be the result of definePolicy/],
    [policyText('befor() {}'), /it has "befor", and a policy takes/],
    [policyText(''), /needs one of the functions before/],
    [policyText('options: { minLines: 350 }, before() {}'), /minLines: \{ default/],
    [policyText('traits: () => ({ thresholds: 350 }), before() {}'), /failed in traits\(\)/],
    [policyText('install: () => "plugin", before() {}'), /failed in install\(\)/],
  ])('%s is refused', async (text, message) => {
    const { status, stderr } = await cli([READS(), '--policy', scratchFile('mine.policy.ts', text)]);
    expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
  });

  test('so are a wrong name and a wrong option', async () => {
    for (const [policy, message] of [
      ['./none.policy.ts:a=1', 'There is no policy file ./none.policy.ts'],
      [policyFile(SHUNT, 'mine.ts'), 'End its name in .policy.ts'],
      [`${policyFile(SHUNT)}:max=1`, 'has no option "max". It takes minLines'],
      [`${policyFile(SHUNT)}:minLines=many`, 'takes a whole number'],
    ]) {
      const { status, stderr } = await cli([READS(), '--policy', policy]);
      expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
    }
  });
});

describe('its plugin', () => {
  const exported = async (policy) => {
    const folder = `${scratch()}/plugin`;
    const { status, stderr } = await cli(['plugin', '--policy', policy, '--out', folder]);
    expect(status, stderr).toBe(0);
    return folder;
  };
  const send = async (folder, event) => {
    const input = JSON.stringify({ session_id: 's', hook_event_name: 'PreToolUse', ...event });
    const { status, stdout } = await cli([], { bin: `${folder}/hooks/hook.cjs`, input });
    expect(status).toBe(0);
    return stdout === '' ? undefined : JSON.parse(stdout).hookSpecificOutput;
  };

  test('is priced as the policy is, for each kind of answer', async () => {
    const file = policyFile(`
      before: ({ path }) =>
        path?.endsWith('a.ts') ? deny('a', 'No.')
        : path?.endsWith('b.ts') ? { ...allow('b'), rewrite: { offset: 1, limit: 50 }, context: 'Only the start.' }
        : undefined,
      after: (call, { text }) => ({ ...replaceOutput(text.slice(0, 100)), context: 'Cut.' })`);
    const noise = 'a line of noise\n'.repeat(400);
    const mcp = { name: 'mcp__db__query', input: {}, text: noise, detail: [{ type: 'text', text: noise }] };
    const failed = bash('false', `Exit code 1\n${noise}`, { isError: true });
    const path = sessionOf(read('a.ts', 900), read('b.ts', 400), read('c.ts', 40), bash('make', noise), failed, mcp);
    const [own, plugin] = (await json([path, ...policyFlags(file, await exported(file)), '--yes'])).policies;
    for (const { denials, replaced, addedContexts } of [own, plugin])
      expect([denials, replaced, addedContexts]).toEqual([1, 3, 3]);
    expect(plugin.expectedUsd).toBeCloseTo(own.expectedUsd, 4);
  });

  test('holds the code and the options, and expands globs on the disk', async () => {
    const file = policyFile(`options: { word: { default: 'none' } },
      before: ({ command }, { files, options }) => deny('x', options.word + files.glob(command.reads[0].operands[0].path).join())`);
    const folder = await exported(`${file}:word=Found+curator-plus`);
    writeFileSync(file, 'gone');
    const cwd = scratch({ 'a/x.ts': '', 'b/y.ts': '', 'b/.z.ts': '', 'b/y.js': '', 'b/c.ts/d': '', 'e.ts': '' });
    const ask = (command) => send(folder, { cwd, tool_name: 'Bash', tool_input: { command } });
    expect((await ask('cat */*.ts')).permissionDecisionReason).toBe(`[hookreplay] Found${cwd}/a/x.ts,${cwd}/b/y.ts`);
    // Here the policy throws, and the plugin stays out of the way.
    expect(await ask('ls')).toBeUndefined();
  });

  test('meets only the tools that install names, in replay too', async () => {
    const file = policyFile(`install: () => ({ kind: 'plugin', before: 'Bash' }), before: () => deny('all', 'No.')`);
    const rows = await calls([READS(), '--policy', file]);
    expect(rows.map(({ policies }) => policies[file].decision)).toEqual(['allow', 'allow', 'allow', 'deny']);
    const { hooks } = JSON.parse(readFileSync(`${await exported(file)}/hooks/hooks.json`, 'utf8'));
    expect([Object.keys(hooks), hooks.PreToolUse[0].matcher]).toEqual([['PreToolUse'], 'Bash']);
  });

  test('is refused for a phase that no hook can run', async () => {
    const { status, stderr } = await cli(['plugin', '--policy', policyFile('wrap() {}'), '--out', scratch()]);
    expect([status, stderr]).toEqual([2, expect.stringContaining('a plugin cannot run its wrap function')]);
  });
});
