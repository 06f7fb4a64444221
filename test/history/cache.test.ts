import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { buildReport } from '../../src/advice/report.ts';
import { streamCalls } from '../../src/features/calls/stream-calls.ts';
import { unpack } from '../../src/history/entry.ts';
import { DEFAULT_POLICIES } from '../../src/policies/registry.ts';
import { cli, json, ROOT } from '../support/cli.ts';
import { randomSession } from '../support/random-session.ts';
import { assess } from '../support/replay.ts';
import { scratch, scratchFile } from '../support/scratch.ts';
import { bash, read, Script, START_MS, source, write } from '../support/session.ts';

// A file that changed within the clock's last tick is not cached.
const settle = () => setTimeout(25);

function put(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

/** Changes a file and leaves its size and modification time as they were. */
function rewrite(path, from, to) {
  const { atime, mtime } = statSync(path);
  writeFileSync(path, readFileSync(path, 'utf8').replace(from, to));
  utimesSync(path, atime, mtime);
}

const MOVES = {
  append: ({ path, script }) => put(path, script.turn(read('new.ts', 500)).turn().text()),
  rewrite: ({ path }) => existsSync(path) && rewrite(path, '"output_tokens":100', '"output_tokens":900'),
  remove: ({ path }) => rmSync(path, { force: true }),
  fork: ({ path, script }) => put(`${path}-fork.jsonl`, script.fork(`${script.id}f`).idle(2).text()),
  subagent: ({ folder, script }) =>
    put(`${folder}/subagents/agent-a1.jsonl`, new Script({ id: script.id, agentId: 'a1' }).idle(2).text()),
  meta: ({ folder }) => put(`${folder}/subagents/agent-a1.meta.json`, '{"agentType":"general-purpose"}'),
  nothing: () => {},
};
const question = fc.record({
  policies: fc.constantFrom(DEFAULT_POLICIES, ['haiku-shunt:minLines=100'], ['subagent-model+curator'], []),
  options: fc.constantFrom(
    { search: true },
    { selection: { sinceMs: START_MS + 35_000 } },
    { selection: { session: 'one' } },
    { windowLines: 40, refetch: 1 },
    { leakLines: 100 },
  ),
});

test('after any changes to the files and the options, the cache changes no answer', async () => {
  let hits = 0;
  const answer = async (root, { policies, options }, cacheFolder) => {
    const onProgress = vi.fn();
    const assessment = await assess(root, policies, options, { cacheFolder, onProgress });
    const answers = [await buildReport(assessment, options), assessment.history.warnings.list()];
    for await (const batch of streamCalls(assessment.history)) answers.push(batch);
    assessment.history.saveCache();
    if (onProgress.mock.calls.length === 0) hits++;
    return JSON.stringify(answers);
  };
  const step = fc.tuple(fc.constantFrom(...Object.keys(MOVES)), fc.nat(1), question);
  await fc.assert(
    fc.asyncProperty(
      fc.tuple(randomSession('one'), randomSession('two')),
      fc.array(step, { minLength: 4, maxLength: 6 }),
      async (scripts, steps) => {
        const [root, cacheFolder] = [scratch({ 'still.jsonl': new Script().idle(1).text() }), scratch()];
        const sessions = scripts.map((script) => {
          put(`${root}/${script.id}.jsonl`, script.text());
          return { script, path: `${root}/${script.id}.jsonl`, folder: `${root}/${script.id}` };
        });
        for (const [move, which, asked] of steps) {
          MOVES[move](sessions[which]);
          await settle();
          const expected = await answer(root, asked);
          expect(await answer(root, asked, cacheFolder)).toBe(expected);
          expect(await answer(root, asked, cacheFolder)).toBe(expected);
        }
      },
    ),
    { numRuns: 12 },
  );
  expect(hits).toBeGreaterThan(40);
});

const TOKEN = 'PLANTEDq7Zx';

async function cachedHistory() {
  const script = new Script({ id: 'one' });
  script.rows[0].message.content = `Fix ${TOKEN}`;
  script
    .row({ type: 'custom-title', customTitle: `About ${TOKEN}` })
    .turns(
      read(`${TOKEN}.ts`, 400, { content: source(400, TOKEN) }),
      bash(`for f in ${TOKEN}*.ts; do cat $f; done`, source(400, TOKEN)),
      bash(`${TOKEN.toLowerCase()} --key ${TOKEN}`, `\x1b[31m${TOKEN}\x1b[0m\n`.repeat(900)),
      write('b.ts', TOKEN),
    )
    .idle(3);
  const root = scratch({
    'one.jsonl': script.text(),
    'two.jsonl': new Script({ id: 'two' }).turns(read('a.ts', 900)).idle(2).text(),
  });
  const home = scratch();
  await settle();
  const folder = `${home}/hookreplay`;
  const run = (...args) => cli([...args, root], { env: { XDG_CACHE_HOME: home, HOME: home } });
  const files = () => (existsSync(folder) ? readdirSync(folder) : []).map((name) => `${folder}/${name}`);
  return { root, folder, run, files };
}

/** Every text in the cache, with deflated parts opened. */
function contentOf(files) {
  const opened = (key, value) =>
    (key === 'trace' || key === 'calls') && typeof value === 'string' ? unpack(value) : value;
  return files.map((path) => JSON.stringify(JSON.parse(readFileSync(path).subarray(4).toString(), opened))).join();
}

const COMMANDS = [
  ['report', '--details'],
  ['audit', '--details'],
  ['audit', '--by', 'file', '--json'],
  ['audit', '--session', 'one'],
  ['leaks'],
  ['calls'],
  ['sweep', '--policy', 'compact', '--json'],
  ['diff', 'haiku-shunt', 'curator-plus', '--json'],
  ['breakeven', '--json'],
];

test('every command prints the same from the cache, which holds no text and is private', async () => {
  const { folder, run, files } = await cachedHistory();
  const fresh = await Promise.all(COMMANDS.map((args) => run(...args, '--no-cache')));
  expect(files()).toEqual([]);
  for (const [at, args] of COMMANDS.entries()) expect(await run(...args), args.join(' ')).toEqual(fresh[at]);
  expect(await Promise.all(COMMANDS.map((args) => run(...args)))).toEqual(fresh);
  expect(fresh.map(({ status }) => status)).toEqual(COMMANDS.map(([name]) => (name === 'diff' ? 1 : 0)));

  const content = contentOf(files());
  expect(content).toContain('toolu_one_1_0');
  expect(content.toLowerCase()).not.toContain(TOKEN.toLowerCase());
  expect([folder, ...files()].filter((path) => statSync(path).mode & 0o077)).toEqual([]);
});

test('a damaged cache, or one that cannot be written, costs only time', async () => {
  const { folder, run, files } = await cachedHistory();
  const expected = await run('--json');
  const sound = contentOf(files());
  const damages = [(bytes) => bytes.fill(7, 200, 204), (bytes) => bytes.subarray(0, 300), () => ''];
  for (const damage of damages) {
    for (const path of files()) writeFileSync(path, damage(readFileSync(path)));
    expect(await run('--json')).toEqual(expected);
    expect(contentOf(files())).toBe(sound);
  }
  rmSync(folder, { recursive: true });
  writeFileSync(folder, 'not a folder');
  expect(await run('--json')).toEqual(expected);
});

test("deleted transcripts and a killed run's draft are pruned, and a user's hook leaves nothing", async () => {
  const { root, folder, run, files } = await cachedHistory();
  const hook = scratchFile('deny.sh', '#!/bin/sh\necho own-reason >&2\nexit 2\n');
  expect((await run('--policy', hook, '--details')).stdout).toContain('own-reason');
  await run();
  expect(contentOf(files())).toContain('two.jsonl');
  expect(contentOf(files())).not.toContain('own-reason');

  writeFileSync(`${folder}/sessions-3.99999.tmp`, 'half');
  utimesSync(`${folder}/sessions-3.99999.tmp`, 1, 1);
  rmSync(`${root}/two.jsonl`);
  await run();
  expect(contentOf(files())).not.toContain('two.jsonl');
});

test('a saved result that changed is read again', async () => {
  const preview =
    '<persisted-output>\nOutput too large (40KB). Full output saved to: /x/tool-results/b1.txt\n\nPreview';
  const script = new Script().turns(bash('make', preview)).idle(2);
  const root = scratch({ 's1.jsonl': script.text(), 's1/tool-results/b1.txt': 'compiling\n'.repeat(4000) });
  const cacheFolder = scratch();
  const isRead = async () => {
    await settle();
    const onProgress = vi.fn();
    (await assess(root, ['curator'], {}, { cacheFolder, onProgress })).history.saveCache();
    return onProgress.mock.calls.length > 0;
  };
  expect([await isRead(), await isRead()]).toEqual([true, false]);
  appendFileSync(`${root}/s1/tool-results/b1.txt`, 'error: no such file\n');
  expect([await isRead(), await isRead()]).toEqual([true, false]);
});

test('a build with other content and the same file times shares no cache', async () => {
  const { root } = await cachedHistory();
  const copy = scratch();
  cpSync(`${ROOT}dist`, `${copy}/dist`, { recursive: true, preserveTimestamps: true });
  put(`${copy}/package.json`, '{"type":"module"}');
  const options = { bin: `${copy}/dist/hookreplay.cjs`, env: { XDG_CACHE_HOME: scratch() } };
  const calls = async () => (await json([root], options)).actual.bashCalls;
  expect(await calls()).toBe(2);
  for (const name of readdirSync(`${copy}/dist`).filter((each) => each.endsWith('.js')))
    rewrite(`${copy}/dist/${name}`, 'sums.bashCalls++', 'sums.bashCalls--');
  expect(await calls()).toBe(-2);
});

test('a question about settings parses no command, and a later one about calls still gets them', async () => {
  const { root } = await cachedHistory();
  const cacheFolder = scratch();
  const parsed = async (withCommands) => {
    const { history } = await assess(root, ['compact'], {}, { cacheFolder, withCommands });
    history.saveCache();
    return history.sessions[0].view.details.calls.some(({ program }) => program !== null);
  };
  expect([await parsed(false), await parsed(true)]).toEqual([false, true]);
});
