import { once } from 'node:events';
import { readFileSync, utimesSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import ndjson from 'ndjson';
import { expect, test } from 'vitest';
import { createProgram } from '../../src/cli/program.ts';
import { cli, json, start } from '../support/cli.ts';
import { replay } from '../support/replay.ts';
import { scratch, scratchFile } from '../support/scratch.ts';
import { bash, recorded, Script, toJsonl } from '../support/session.ts';

test.each([
  [['--nope'], /--since.*--policy/s],
  [['--since', '2026-02-30'], /YYYY-MM-DD/],
  [['--since', '2026-03-02', '--until', '2026-03-01'], /after/],
  [['--last', '30'], /30d/],
  [['--timezone', 'Mars/Base'], /Europe\/Paris/],
  [['--page-share', '2'], /from 0 to 1/],
  [['--worker', 'gpt'], /claude-haiku-4-5/],
  [['--policy', 'nope'], /haiku-shunt, spotify-shunt/],
  [['--policy', 'haiku-shunt:lines=1'], /minLines, minBytes/],
  [['--policy', 'haiku-shunt:minLines=many'], /whole number/],
  [['--policy', 'haiku-shunt:bash=no'], /true or false/],
  [['--policy', 'output-limit:chars=10'], /4000 to 128000/],
  [['--session', 'zzz'], /matches --session/],
  [['audit', '--by', 'year'], /session, prompt/],
  [['explore'], /hookreplay audit/],
])('%j exits 2 and says what is accepted', async (args, accepted) => {
  expect(await cli([...args, '--demo'])).toEqual({ status: 2, stdout: '', stderr: expect.stringMatching(accepted) });
});

test('with no history it says where it looked, and suggests the demo', async () => {
  const HOME = scratch();
  const { status, stderr } = await cli([], { env: { HOME, CLAUDE_CONFIG_DIR: '' } });
  expect(status).toBe(2);
  for (const part of [`${HOME}/.claude/projects`, `${HOME}/.config/claude/projects`, '--demo'])
    expect(stderr).toContain(part);
});

test('history is found under each entry of CLAUDE_CONFIG_DIR, and can be narrowed', async () => {
  const config = (id, cwd) =>
    scratch({
      'projects/p/s.jsonl': new Script({ id, cwd }).turn().text(),
      'other.jsonl': new Script({ id: 'no' }).turn().text(),
    });
  const env = { CLAUDE_CONFIG_DIR: `${config('abc', '/w/shop')}, ${config('xyz', '/w/my.blog')}` };
  const sessions = async (...flags) => (await json(flags, { env })).actual.sessions;
  expect([await sessions(), await sessions('--project', 'my.blog'), await sessions('--session', 'ab')]).toEqual([
    2, 1, 1,
  ]);
});

test('- reads stdin', async () => {
  const { actual, warnings } = await json(['-'], { input: `${new Script().turn().text()}torn` });
  expect([actual.requests, warnings[0].message]).toEqual([1, expect.stringContaining('stdin:3')]);
});

test('undated requests are left out of a date range, with a warning', async () => {
  const { rows } = new Script().idle(2);
  rows[2].timestamp = undefined;
  const { actual, warnings } = await json([scratchFile('s.jsonl', toJsonl(rows)), '--since', '2026-01-01']);
  expect([actual.requests, warnings]).toMatchObject([1, [{ code: 'undated-request', count: 1 }]]);
});

test('--last counts whole days back from today', async () => {
  const daysAgo = (days) =>
    new Script({ id: `d${days}`, startMs: Date.now() - days * 86_400_000 }).turn([], { afterSeconds: 0 }).text();
  expect(
    (await json([scratch({ 'a.jsonl': daysAgo(2), 'b.jsonl': daysAgo(7) }), '--last', '7d'])).actual.sessions,
  ).toBe(1);
});

test('files from before the range are not read, unless only their modification time is old', async () => {
  const sinceMs = Date.parse('2026-06-01');
  const folder = scratch({
    'old.jsonl': `a line that would be warned of\n${new Script({ id: 'old', startMs: sinceMs - 1e9 }).turn().text()}`,
    'unpacked.jsonl': new Script().turn().text(),
  });
  for (const name of ['old', 'unpacked']) utimesSync(`${folder}/${name}.jsonl`, 1, 1);
  expect(await replay(folder, [], { selection: { sinceMs } })).toMatchObject({
    warnings: [],
    actual: { sessions: 1 },
  });
});

test("a fork in the range is not billed for its older parent's unlogged usage", async () => {
  const total = (outputTokens, cacheReadInputTokens, cacheCreationInputTokens) => ({
    type: 'cost-state',
    startTime: 1,
    totalCostUSD: outputTokens,
    modelUsage: { 'claude-opus-5-5': { outputTokens, cacheReadInputTokens, cacheCreationInputTokens } },
  });
  const parent = new Script({ id: 'parent' }).turn();
  const fork = parent
    .fork('fork')
    .turn([], { afterSeconds: 864_000 })
    .row(total(5200, 10_000, 10_100));
  const folder = scratch({ 'parent.jsonl': parent.row(total(5100, 0, 10_000)).text(), 'fork.jsonl': fork.text() });
  utimesSync(`${folder}/parent.jsonl`, 0, new Date(parent.timeMs));
  const { actual } = await replay(folder, [], { selection: { sinceMs: Date.parse('2026-06-05') } });
  expect(actual.costUsd).toBeCloseTo((10_000 * 0.2 + 100 * 5 + 100 * 20) / 1e6, 9);
});

test('calls is NDJSON with the documented fields', async () => {
  const rows = [];
  const { stdout } = start(['calls', recorded('reads-control'), '--policy', 'haiku-shunt:minLines=500']);
  await once(
    stdout.pipe(ndjson.parse()).on('data', (row) => rows.push(row)),
    'end',
  );
  expect(rows).toHaveLength(18);
  expect(rows[1]).toMatchObject({
    tool: 'Read',
    source: expect.stringMatching(/\.jsonl:\d+$/),
    tokens: JSON.parse(readFileSync(`${recorded('reads-control')}/truth.json`, 'utf8')).results[1].tokens,
    tokensMeasured: true,
    policies: { 'haiku-shunt:minLines=500': { decision: 'deny', reason: 'large-read', leak: null, replaced: false } },
  });
});

test.each(['report', 'audit', 'calls', 'leaks', 'sweep', 'breakeven'])(
  '%s is the same with 1 job and with 8',
  async (command) => {
    const [one, eight] = await Promise.all(
      ['1', '8'].map((jobs) => cli([command, 'test/recordings', '--json', '--jobs', jobs])),
    );
    expect([one.status, eight]).toEqual([0, one]);
  },
);

test('a closed pipe ends the run quietly', async () => {
  const child = start(['calls', new Script().turns(...Array(2000).fill(bash('ls'))).file()]);
  await once(child.stdout, 'data');
  child.stdout.destroy();
  expect(await Promise.all([text(child.stderr), once(child, 'close')])).toEqual(['', [0, null]]);
});

test.each([
  ['throws', "throw new Error('broke')"],
  ['dies', 'process.exit(1)'],
])('a worker that %s fails the run and names its file', async (_, failure) => {
  // The main thread waits in its first file until the worker has failed in another.
  const folder = scratch(
    Object.fromEntries(['a', 'b', 'c'].map((id) => [`${id}.jsonl`, new Script({ id }).turn().text()])),
  );
  const saboteur = scratchFile(
    'saboteur.cjs',
    `const fs = require('node:fs'), { isMainThread } = require('node:worker_threads'), { parse } = Date;
    const note = ${JSON.stringify(`${folder}/reached`)}, open = fs.openSync;
    let file;
    fs.openSync = (path, ...rest) => { if (String(path).endsWith('.jsonl')) file = path; return open(path, ...rest); };
    require('node:module').syncBuiltinESMExports();
    Date.parse = (text) => {
      if (isMainThread) { while (file && !fs.existsSync(note)); return parse(text); }
      fs.writeFileSync(note, file);
      ${failure};
    };`,
  );
  const { status, stdout, stderr } = await cli([folder, '--jobs', '2'], {
    env: { NODE_OPTIONS: `--require ${saboteur}` },
  });
  expect([status, stdout, stderr]).toEqual([
    3,
    '',
    expect.stringContaining(`Could not replay ${readFileSync(`${folder}/reached`, 'utf8')}`),
  ]);
});

test('the help lists every command under a job, and each has an example of its own', async () => {
  const { stdout } = await cli(['--help']);
  const names = [...stdout.matchAll(/^ {2}([a-z]+) {2,}[a-z].*\n {15}hookreplay \1/gm)].map((match) => match[1]);
  expect(names.toSorted()).toEqual(
    createProgram()
      .commands.map((command) => command.name())
      .filter((name) => name !== 'help')
      .sort(),
  );
  expect(stdout.split('\n').filter((line) => line.length > 80)).toEqual([]);
  expect((await cli(['help', 'ab', 'init'])).stdout).toContain('--from-commits <n>');
  for (const name of names.filter((each) => each !== 'policies'))
    expect((await cli(['help', name])).stdout, name).toMatch(/^ {2}hookreplay /m);
});
