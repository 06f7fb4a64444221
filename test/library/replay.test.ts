import { existsSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { definePolicy, deny, replay } from '../../dist/index.js';
import { cli, json, policyFlags, ROOT } from '../support/cli.ts';
import { scratch, scratchFile } from '../support/scratch.ts';
import { bash, read, Script, sessionOf } from '../support/session.ts';
import { policyFile, SHUNT } from './policies.ts';

const DEMO = `${ROOT}transcripts`;

/** Runs a module that imports the package by its name. `-e` also shows that workers survive the caller's flags. */
async function program(code) {
  const { status, stdout, stderr } = await cli([code], { node: ['--input-type=module'], bin: '-e' });
  expect([status, stderr]).toEqual([0, '']);
  return JSON.parse(stdout);
}

test.each([
  [{ demo: true }, ['--demo']],
  [{ paths: [DEMO] }, [DEMO]],
  [
    { paths: [DEMO], policies: ['haiku-shunt:minLines=800+curator', 'compact'], pageShare: 0.5, since: '2027-01-01' },
    [
      DEMO,
      ...policyFlags('haiku-shunt:minLines=800+curator', 'compact'),
      '--page-share',
      '0.5',
      '--since',
      '2027-01-01',
    ],
  ],
])('replay(%j) is what report --json prints', async (options, args) => {
  expect(await replay(options)).toStrictEqual(await json(args));
});

test('it masks secrets, labels and warns as the command does', async () => {
  const secret = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;
  const text = new Script()
    .turns(bash(`curl -H "Authorization: token ${secret}" x`))
    .turn()
    .text();
  const path = scratchFile('s.jsonl', `${text}{"cut`);
  const policy = policyFile(`guard: true, before: (call) => deny('net', 'Not ' + call.input.command)`);
  for (const redact of [false, true]) {
    const report = await replay({ paths: [path], policies: [policy], redact });
    const args = [path, '--policy', policy, ...(redact ? ['--redact'] : [])];
    expect(report).toStrictEqual(await json(args, { env: { HOME: process.env.HOME } }));
    expect([report.policies[0].stopped.length, report.warnings[0].code]).toEqual([1, 'bad-line']);
    expect(JSON.stringify(report)).not.toContain(secret);
  }
});

test('it takes definitions, with options and together, and tells apart two of one name', async () => {
  const over = (lines) =>
    definePolicy({
      name: 'over',
      options: { lines: { default: lines } },
      before: ({ path }, { files, options }) =>
        path && files.stat(path).minLines > options.lines ? deny('long', 'No.') : undefined,
    });
  const never = definePolicy({ ...over(100), before: () => undefined });
  const other = new Script({ id: 'other' }).turn().file();
  const { policies } = await replay({
    paths: [sessionOf(read('a.ts', 900), read('b.ts', 400), read('c.ts', 40)), other],
    policies: [over(100), never, { policy: over(100), options: { lines: 10 } }, [never, 'haiku-shunt:minLines=500']],
    jobs: 2,
  });
  expect(policies.map(({ policy, denials }) => [policy, denials])).toEqual([
    ['over', 2],
    ['over', 0],
    ['over:lines=10', 3],
    ['over+haiku-shunt:minLines=500', 1],
  ]);
});

test.each([
  [null, /expected object/],
  [{ path: 'a' }, /there is no "path". It takes paths, policies/],
  [{ paths: 'a' }, /paths: expected array, received string/],
  [{ paths: [] }, /paths: is empty/],
  [{ paths: ['no-such-file'] }, /Cannot read no-such-file/],
  [{ demo: true, pageShare: 2 }, /pageShare: .*<=1/],
  [{ demo: true, since: 'May' }, /since takes a date/],
  [{ demo: true, since: '2040-01-01' }, /No request in 4 files matches/],
  [{ demo: true, policies: ['nope'] }, /"nope" is neither a policy/],
  [{ demo: true, policies: ['installed'] }, /only the command takes it/],
  [{ demo: true, policies: [42] }, /policies\[0\] is not a policy/],
  [{ demo: true, policies: [{ policy: 'curator', options: { x: 1 } }] }, /curator has no option "x"/],
  [{ demo: true, policies: [{ policy: 'curator', stage2: false }] }, /\{ policy, options/],
])('replay(%j) is refused', async (options, message) => {
  await expect(replay(options)).rejects.toMatchObject({ name: 'UsageError', message: expect.stringMatching(message) });
});

test('a policy that throws rejects it, with the place', async () => {
  const broken = definePolicy({ name: 'broken', before: () => JSON.parse('{') });
  await expect(replay({ paths: [sessionOf(bash('ls'))], policies: [broken] })).rejects.toThrow(
    /s1\.jsonl: broken failed in before\(\) on the Bash call at line 2/,
  );
});

test('the disk cache is used only when asked for', async () => {
  const cache = `${process.env.HOME}/.cache/hookreplay`;
  // A hook of an earlier test may have left the folder.
  rmSync(cache, { recursive: true, force: true });
  const fresh = await replay({ paths: [DEMO] });
  expect(existsSync(cache)).toBe(false);
  expect(await replay({ paths: [DEMO], cache: true })).toEqual(fresh);
  expect(existsSync(cache)).toBe(true);
  expect(await replay({ paths: [DEMO], cache: true })).toEqual(fresh);
});

test('neither importing it nor a replay on threads changes the process, or loads Ink', async () => {
  const threads = `${scratch()}/worker-ran`;
  const policy = policyFile(
    `traits() { if (!require('node:worker_threads').isMainThread) require('node:fs').writeFileSync(${JSON.stringify(threads)}, ''); return {}; }, ${SHUNT}`,
  );
  const [before, imported, replayed, ink] = await program(`
    import { Session } from 'node:inspector';
    import { readFileSync } from 'node:fs';
    import { cachedDataVersionTag } from 'node:v8';
    const [session, urls] = [new Session(), []];
    // The tag is a hash of V8's flags.
    const state = () => [{ ...process.env }, cachedDataVersionTag(), process.eventNames().map((name) => [String(name), process.listenerCount(name)]), Object.keys(globalThis), process.exitCode];
    await new Promise(setImmediate);
    const states = [state()];
    const { replay } = await import('hookreplay');
    await import('hookreplay/testing');
    states.push(state());
    await replay({ demo: true, jobs: 2, policies: [${JSON.stringify(policy)}] });
    states.push(state());
    session.connect();
    session.on('Debugger.scriptParsed', ({ params }) => urls.push(params.url));
    session.post('Debugger.enable');
    const loaded = urls.filter((url) => url.startsWith('file:') && url.includes('/dist/')).map((url) => readFileSync(new URL(url), 'utf8')).join('');
    console.log(JSON.stringify([...states, ['No requests found in', 'ink-root'].map((text) => loaded.includes(text))]));`);
  expect(imported).toEqual(before);
  expect(replayed).toEqual(before);
  expect([ink, existsSync(threads)]).toEqual([[true, false], true]);
});
