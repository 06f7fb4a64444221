import { expect, test, vi } from 'vitest';
import { buildAudit } from '../../../src/breakdown/audit.ts';
import { GROUPINGS } from '../../../src/breakdown/groupings.ts';
import { cli, json } from '../../support/cli.ts';
import { assess, audit, total } from '../../support/replay.ts';
import { scratch } from '../../support/scratch.ts';
import { bash, edit, read, Script, source } from '../../support/session.ts';
import { busy, folderOf } from './histories.ts';

const rounded = (pairs) => Object.fromEntries(pairs.map(([name, usd]) => [name, Math.round(usd * 1e6)]));

test('the bill is split by cause, in millionths of a dollar', async () => {
  const mcp = { name: 'mcp__github__list', input: {}, text: 'x'.repeat(1476) };
  const { causes } = await audit(
    new Script()
      .turns(bash('cd x && git log | head', 'x'.repeat(2976)), mcp)
      .turn()
      .file(),
  );
  expect(rounded(causes.map(({ cause, costUsd }) => [cause, costUsd]))).toEqual({
    'standing prompt': Math.round(9999 * 5.4),
    'user prompts': 5,
    'model output': 3 * 100 * 20,
    'earlier turns carried': 100 * 5.2 + 100 * 5,
    'Bash: git': 1000 * 5.2,
    'MCP: github': 500 * 5,
    remainder: 0,
  });
});

test('each miss has its cause and what it cost over a read', async () => {
  const script = new Script()
    .turn()
    .wait(301)
    .say('More.')
    .turn([], { miss: true })
    .turn({ name: 'ToolSearch', input: {}, text: 'x' })
    .turn([], { miss: true })
    .turn([], { miss: true, afterSeconds: 200 })
    .compact()
    .turn()
    .turn([], { miss: true, model: 'claude-sonnet-5' });
  const misses = (await audit(script.file())).misses.sort((a, b) =>
    a.source.localeCompare(b.source, 'en', { numeric: true }),
  );
  expect(misses.map(({ cause }) => cause)).toEqual([
    'idle',
    'tools-changed',
    'unexplained',
    'compaction',
    'model-switch',
  ]);
  expect(misses[0]).toMatchObject({
    tokens: 10_000,
    costUsd: expect.closeTo((10_000 * 4.8) / 1e6, 9),
    source: expect.stringMatching(/:4$/),
  });
});

test("a thread's first request is not a miss", async () => {
  const folder = scratch({
    's1.jsonl': new Script().idle(2).text(),
    's1/subagents/agent-a.jsonl': new Script({ agentId: 'a' }).idle(2).text(),
  });
  expect((await audit(folder)).misses).toEqual([]);
});

test('the other TTL costs what the same session costs when run on it', async () => {
  const run = (ttl) =>
    audit(
      new Script({ ttl })
        .turn()
        .turn([], { afterSeconds: 600, miss: ttl === '5m' })
        .turn()
        .turn([], { afterSeconds: 4000, miss: true })
        .file(),
    );
  const [short, long] = [await run('5m'), await run('1h')];
  expect(short.otherTtl.mainTo1h.deltaUsd).toBeCloseTo(long.totalUsd - short.totalUsd, 9);
  expect(long.otherTtl.mainTo5m.deltaUsd).toBeCloseTo(short.totalUsd - long.totalUsd, 9);
});

test('a file read again counts only while it is unchanged and still in the context', async () => {
  const [same, changed] = [read('a.ts', 50, { tokens: 600 }), read('a.ts', 50, { content: source(50, 'other') })];
  const { rereads } = await audit(
    new Script().turns(same, same, edit('a.ts', 5), changed).compact().turns(changed).turn().file(),
  );
  expect(rereads).toMatchObject([
    { path: '/home/dev/shop/a.ts', reads: 1, tokens: 600, costUsd: expect.closeTo((600 * 5.2) / 1e6, 9) },
  ]);
});

test.each(['1', '2'])('days are cut in the time zone, across a change of the clocks, with %s jobs', async (jobs) => {
  // In New York, 1 November 2026 has 25 hours: from 04:00 UTC to 05:00 UTC the next day.
  const times = ['2026-11-01T03:59:00Z', '2026-11-01T04:00:00Z', '2026-11-02T04:59:00Z', '2026-11-02T05:00:00Z'];
  const folder = scratch(
    Object.fromEntries(
      times.map((time, at) => [`${at}.jsonl`, new Script({ id: `s${at}`, startMs: Date.parse(time) }).turn().text()]),
    ),
  );
  const flags = [folder, '--timezone', 'America/New_York', '--jobs', jobs];
  const { groups } = await json(['audit', ...flags, '--by', 'day']);
  expect(groups.map(({ key, count }) => [key, count])).toEqual([
    ['2026-10-31', 1],
    ['2026-11-01', 2],
    ['2026-11-02', 1],
  ]);
  expect((await json([...flags, '--since', '2026-11-01', '--until', '2026-11-01'])).actual.requests).toBe(2);
});

test("the next steps are the report's, and add up to its saving", async () => {
  const overgrown = (id) =>
    new Script({ id }).turns(...Array(30).fill(bash('make', 'x', { tokens: 20_000 }))).idle(200);
  for (const [make, steps] of [
    [(id) => busy(id, { pauseSeconds: 900 }), [/cache-ttl:main=1h/]],
    [overgrown, [/compact:window/, /^claude update$/]],
    [busy, []],
  ]) {
    const file = folderOf(['a', 'b', 'c'].map((id) => make(id)));
    const [{ recommendation }, audited] = await Promise.all([json([file]), json(['audit', file])]);
    expect(audited.recommendation).toEqual(recommendation);
    expect(audited.nextSteps.map(({ step }) => step)).toEqual(steps.map((step) => expect.stringMatching(step)));
    expect(audited.nextSteps.reduce((sum, { savingUsd }) => sum + savingUsd, 0)).toBeCloseTo(
      recommendation.savingUsd + recommendation.defaultsSavingUsd,
      9,
    );
  }
});

test('the first screen says why in 30 lines, and keeps the lists for --details', async () => {
  const long = new Script({ id: 'long' }).turns(...Array(30).fill(bash('make', 'x', { tokens: 20_000 }))).idle(200);
  const small = [1, 2, 3, 4].map((at) => new Script({ id: `s${at}`, model: 'claude-haiku-4-5' }).compact().idle(2));
  const folder = scratch(Object.fromEntries([long, ...small].map((script) => [`${script.id}.jsonl`, script.text()])));
  const [{ stdout }, detailed] = await Promise.all([cli(['audit', folder]), cli(['audit', folder, '--details'])]);
  expect(stdout.trimEnd().split('\n').length).toBeLessThanOrEqual(30);
  expect(stdout).toContain('100% ran on claude-opus-5-5, the dearest model used.');
  // 10,000 + 30 × 20,100 + 199 × 100
  expect(stdout.replace(/\s+/g, ' ')).toContain('grew from 10.0k to 633k tokens without a compaction.');
  expect([stdout, detailed.stdout].map((screen) => screen.includes('Dearest calls'))).toEqual([false, true]);
});

test('--session tells the story of one session, and of no more', async () => {
  const script = new Script({ id: 'abc1' })
    .turns(bash('make', 'x', { tokens: 40_000 }))
    .turn()
    .turn([], { miss: true, afterSeconds: 600 })
    .compact()
    .turn();
  const folder = scratch({ 'abc1.jsonl': script.text(), 'abc2.jsonl': new Script({ id: 'abc2' }).turn().text() });
  expect((await json(['audit', folder, '--session', 'abc1'])).story).toMatchObject({
    tokens: [10_000, 50_100, 50_200, 11_000],
    compactions: [{ request: 4, fromTokens: 50_200, toTokens: 11_000 }],
    misses: [{ request: 3, cause: 'idle', tokens: 50_100 }, { cause: 'compaction' }],
  });
  expect((await cli(['audit', folder, '--session', 'abc1'])).stdout).toMatch(
    /50\.2k │.*█[\s\S]*2 +Its largest step adds 40\.1k tokens\n +3 +Cache miss of 50\.1k tokens: a break of 10 min +\$0\.24\n +4 +Compacted from 50\.2k to 11\.0k/,
  );
  expect((await json(['audit', folder, '--session', 'abc'])).story).toBeUndefined();
});

test('a session is named by its title or else its first prompt, masked, and labelled under --redact', async () => {
  const token = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;
  const prompted = new Script({ id: 'b' }).turn();
  prompted.rows[0].message.content = `Deploy acme\nwith ${token}`;
  const folder = scratch({
    'a.jsonl': new Script({ id: 'a' }).idle(2).row({ type: 'ai-title', aiTitle: 'Mend the acme cart' }).text(),
    'b.jsonl': prompted.text(),
  });
  const { groups } = await json(['audit', folder]);
  expect(groups.map(({ title }) => title)).toEqual(['Mend the acme cart', expect.stringMatching(/^Deploy acme with /)]);
  expect(groups[1].title).not.toContain(token.slice(4, 20));
  for (const more of [[], ['--by', 'block'], ['--by', 'session'], ['--session', 'a']]) {
    const { stdout } = await cli(['audit', folder, '--redact', ...more]);
    expect([stdout.includes('acme'), /title-\w{8}/.test(stdout)]).toEqual([false, true]);
  }
});

test('files read in three sessions or more are named, and edits do not count', async () => {
  const session = (id, ...more) =>
    new Script({ id }).turns(read('GUIDE.md', 800, { tokens: 9000 }), ...more, edit('c.ts', 5));
  const scripts = [session('a', read('b.ts', 5)), session('b', read('b.ts', 5)), session('c')];
  const folder = scratch(Object.fromEntries(scripts.map((script) => [`${script.id}.jsonl`, script.text()])));
  // Written in all three, and read back once in two.
  const costUsd = expect.closeTo((9000 * (3 * 5 + 2 * 0.2)) / 1e6, 9);
  expect((await audit(folder)).commonFiles).toEqual([
    { path: '/home/dev/shop/GUIDE.md', sessions: 3, reads: 3, costUsd },
  ]);
  expect((await cli(['audit', folder])).stdout).toMatch(/\d+% went on GUIDE\.md, read in 3 sessions/);
});

test('the standing prompt and the injected context are itemised, and what was never called is marked', async () => {
  const tool = (name) => ({ name, description: 'x'.repeat(3000) });
  const tools = ['Bash', 'Workflow', 'mcp__git_hub__list', 'mcp__git_hub__get', 'mcp__jira__find'].map(tool);
  const attach = (attachment) => ({ type: 'attachment', attachment });
  const script = new Script()
    .row({ type: 'api-request-shape', shape: { system: [{ text: 'x'.repeat(6000) }], tools } })
    .row(attach({ type: 'instructions', files: [{ path: '/srv/acme/CLAUDE.md', content: 'x'.repeat(3000) }] }))
    .row(attach({ type: 'skill_listing', content: 'x'.repeat(1500) }))
    .row(attach({ type: 'mcp_instructions_delta', addedNames: ['git hub'], addedBlocks: ['x'.repeat(600)] }))
    .row(attach({ type: 'hook_additional_context', hookEvent: 'SessionStart', content: ['x'.repeat(300)] }))
    .turns(bash('ls'), { name: 'mcp__git_hub__list', input: {}, text: 'x' })
    .turn();
  const { promptParts, causes } = await audit(script.file());
  const found = Object.fromEntries(
    promptParts.map((part) => [`${part.cause}: ${part.kind} ${part.name}`.trim(), part]),
  );
  expect(Object.fromEntries(Object.entries(found).map(([name, { unused }]) => [name, unused]))).toMatchObject({
    'standing prompt: system': false,
    'standing prompt: tool Bash': false,
    'standing prompt: tool Workflow': true,
    'standing prompt: mcp-server git_hub': false,
    'standing prompt: mcp-server jira': true,
    'injected context: mcp-server git_hub': false,
    'injected context: claude-md /srv/acme/CLAUDE.md': false,
    'injected context: skills': true,
    'injected context: hook SessionStart': false,
  });
  const [two, one] = ['git_hub', 'jira'].map((name) => found[`standing prompt: mcp-server ${name}`].costUsd);
  expect(two / one).toBeCloseTo(2, 1);
  for (const name of ['standing prompt', 'injected context'])
    expect(total(promptParts.filter(({ cause }) => cause === name))).toBeCloseTo(
      total(causes.filter(({ cause }) => cause === name)),
      9,
    );
  expect((await cli(['audit', script.file(), '--details', '--redact'])).stdout).not.toMatch(/acme|jira|git.hub/);
});

test('the answers that may be cached hold no text, and serve the next audit unchanged', async () => {
  const planted = 'zqplanted';
  const script = new Script().turns(
    read(`${planted}.ts`, 50, { content: source(50, planted) }),
    read(`${planted}.ts`, 50, { content: source(50, planted) }),
    bash(`${planted}-tool --go`, planted),
  );
  script.rows[0].message.content = planted;
  script.turn().row({ type: 'custom-title', customTitle: planted });
  const assessment = await assess(script.file());
  const [session] = assessment.history.sessions;
  const asked = vi.spyOn(session, 'ask');
  for (const by of GROUPINGS) {
    const first = await buildAudit(assessment, { by, top: 5 });
    expect(JSON.stringify(first)).toContain(planted);
    expect(await buildAudit(assessment, { by, top: 5 })).toEqual(first);
  }
  expect(asked).toHaveBeenCalled();
  expect(JSON.stringify(asked.mock.results)).not.toContain(planted);
});

test('a compaction call that was logged as a subagent counts as compaction', async () => {
  const { causes } = await audit(new Script({ agentId: 'acompact-1' }).turn().file());
  expect(causes[0]).toMatchObject({ cause: 'compaction', costUsd: expect.closeTo(0.052, 9) });
});
