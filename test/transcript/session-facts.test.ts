import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { Warnings } from '../../src/base/warnings.ts';
import { findFiles } from '../../src/transcript/find-files.ts';
import { readSession } from '../../src/transcript/read-session.ts';
import { callInRow, quoteInRow, rereadRows, sideFiles } from '../../src/transcript/reread.ts';
import { scratch } from '../support/scratch.ts';
import { bash, CWD, Script, START_MS, toJsonl } from '../support/session.ts';

async function sessionIn(files, keepText = false) {
  const warnings = new Warnings();
  return readSession(await findFiles([scratch(files)], warnings), warnings, keepText);
}
const only = (script, keepText = false) => sessionIn({ 's1.jsonl': script.text() }, keepText);
const say = (script, content, more = {}) => script.row({ type: 'user', message: { content }, ...more });
const attach = (script, attachment) => script.row({ type: 'attachment', attachment });
const notice = (script, text) =>
  script.row({ type: 'assistant', message: { model: '<synthetic>', content: [{ type: 'text', text }] } });

test('a request has its branch, client, miss reason and cleared calls', async () => {
  const script = new Script().turn(bash('ls'));
  const microcompactMetadata = { compactedToolIds: ['toolu_s1_1_0', 'unknown'] };
  script.row({ type: 'system', subtype: 'microcompact_boundary', microcompactMetadata }).turn();
  Object.assign(script.rows.at(-1), { gitBranch: 'fix', version: '2.1.290' });
  script.rows.at(-1).message.diagnostics = { cache_miss_reason: { type: 'tools_changed' } };
  const { requests, calls } = await only(script.turn());
  expect(requests[1]).toMatchObject({ branch: 'fix', clientVersion: '2.1.290', missReason: 'tools' });
  expect(requests.map((request) => request.clearedCalls)).toEqual([undefined, [calls[0]], undefined]);
});

test('the standing prompt leaves out deferred tools, and is shared until it changes', async () => {
  const tools = [{ name: 'mcp__db__ask' }, { name: 'Later', defer_loading: true }];
  const shape = { type: 'api-request-shape', shape: { system: [{ type: 'text', text: 'Be brief.' }], tools } };
  const script = new Script();
  for (const _ of [1, 2]) script.rows.push(shape) && script.turn();
  const [first, second] = (await only(script)).requests;
  expect(first.standing).toEqual([
    { kind: 'system', name: '', bytes: 9 },
    { kind: 'tool', name: 'mcp__db__ask', bytes: '{"name":"mcp__db__ask"}'.length },
  ]);
  expect(second.standing).toBe(first.standing);
});

test('injected context is named by its origin', async () => {
  const script = new Script();
  attach(script, { type: 'instructions', files: [{ path: '/p/CLAUDE.md', content: 'x'.repeat(50) }] });
  attach(script, { type: 'mcp_instructions_delta', addedNames: ['db'], addedBlocks: ['x'.repeat(30)] });
  attach(script, { type: 'skill_listing', content: 'x'.repeat(20) });
  attach(script, { type: 'hook_success', hookEvent: 'SessionStart', content: 'x'.repeat(10) });
  attach(script, { type: 'hook_success', hookEvent: 'PreToolUse', content: 'never sent' });
  expect((await only(script.turn())).requests[0].added.parts).toEqual([
    { kind: 'claude-md', name: '/p/CLAUDE.md', bytes: 50 },
    { kind: 'mcp-server', name: 'db', bytes: 30 },
    { kind: 'skills', name: '', bytes: 20 },
    { kind: 'hook', name: 'SessionStart', bytes: 10 },
  ]);
});

test.each([
  ['Go.', []],
  ['Go.', [{ type: 'summary', summary: 'Of another session', leafUuid: 'elsewhere' }]],
  ['Summed up', [{ type: 'summary', summary: 'Summed up', leafUuid: 's1-1' }]],
  ['x'.repeat(200), [{ type: 'ai-title', sessionId: 's1', aiTitle: 'x'.repeat(300) }]],
  [
    'Mine',
    [
      { type: 'custom-title', sessionId: 's1', customTitle: 'Mine' },
      { type: 'ai-title', sessionId: 's1', aiTitle: 'Theirs' },
    ],
  ],
])('the title is %s', async (title, rows) => {
  const { titles } = await sessionIn({ 's1.jsonl': toJsonl([...rows, ...say(new Script().turn(), 'More.').rows]) });
  expect(titles.get('s1').text).toBe(title);
});

test('limit messages count once across a fork, and other notices not at all', async () => {
  const script = new Script().turn();
  for (const text of ["You've hit your limit · resets 3pm", 'Context limit reached', 'API Error']) notice(script, text);
  const { limitMessages } = await sessionIn({ 's1.jsonl': script.text(), 's2.jsonl': script.fork('s2').turn().text() });
  expect(limitMessages).toMatchObject([{ sessionId: 's1', text: "You've hit your limit · resets 3pm" }]);
});

test('events follow prompts, compactions, runs and forks', async () => {
  const script = new Script().turn(bash('ls')).compact().turn();
  script.rows.push({ type: 'cost-state', totalCostUSD: 1 });
  say(script, '<command-name>/clear</command-name>');
  say(script, 'Again.').turn();
  const files = { 's1.jsonl': script.text(), 's2.jsonl': say(script.fork('s2'), 'Forked.').turn().text() };
  const { events } = await sessionIn(files, true);
  const brief = ({ name, position, fields }) =>
    `${position} ${name} ${fields.source ?? fields.prompt ?? fields.last_assistant_message ?? ''}`.trim();
  expect(events.map(brief)).toEqual([
    ...['0 SessionStart startup', '0 UserPromptSubmit Go.', '1 PreCompact', '1 SessionStart compact', '1 PostCompact'],
    ...['2 Stop Done.', '2 SessionEnd', '2 SessionStart resume', '2 UserPromptSubmit Again.', '3 Stop Done.'],
    ...['3 SessionEnd', '3 SessionStart fork', '3 UserPromptSubmit Forked.', '4 Stop Done.', '4 SessionEnd'],
  ]);
  expect((await sessionIn(files)).events).toBeUndefined();
});

test("a compaction is billed by a total, by its own thread or by the client's record", async () => {
  const script = new Script().turn().compact().turn();
  const call = (more) => ({ timestamp: script.rows[2].timestamp, attachment: { source: 'compact', ...more } });
  const came = { usage: { input_tokens: 7, output_tokens: 9 } };
  const record = toJsonl([call({ sent: { model: 'claude-opus-5-5' } }), call({ came })]);
  const sessions = await Promise.all(
    [
      {},
      { 's1.jsonl': toJsonl([...script.rows, { type: 'cost-state', totalCostUSD: 1, modelUsage: {} }]) },
      {
        's1/subagents/agent-acompact-1.jsonl': new Script({ agentId: 'acompact-1', startMs: START_MS + 1000 })
          .turn()
          .text(),
      },
      { 's1/subagents/model-calls/calls.jsonl.record': record },
    ].map((files) => sessionIn({ 's1.jsonl': script.text(), ...files })),
  );
  expect(sessions.map(({ requests }) => requests.at(-1).compaction.billed)).toEqual([false, true, true, true]);
  expect(sessions[3].runs).toMatchObject([
    { unlogged: [{ model: 'claude-opus-5-5', usage: { input: 7, output: 9 } }] },
  ]);
});

test.each([
  ['plain', (rows) => toJsonl(rows)],
  ['with a byte order mark and CRLF', (rows) => `\ufeff${toJsonl(rows).replaceAll('\n', '\r\n\r\n')}`],
  ['gzipped', (rows) => gzipSync(toJsonl(rows))],
  ['pretty-printed', (rows) => rows.map((row) => JSON.stringify(row, null, 2)).join('\n')],
  ['an array', (rows) => JSON.stringify(rows)],
])('rows can be read again from a file that is %s', async (_, save) => {
  const long = `echo ${'é'.repeat(700_000)}`;
  const { calls, titles, paths } = await sessionIn({
    's1.jsonl': save(new Script().turns(bash(long), bash('ls')).rows),
  });
  const sources = [titles.get('s1').source, calls[0].source, calls[1].source, calls[1].result.source];
  const rows = await rereadRows(paths.get(sources[0].file), sources);
  expect(quoteInRow(rows[0])).toBe('Go.');
  expect(callInRow(rows[1], calls[0].id).input.command).toBe(long);
  for (const row of [rows[2], { type: 'progress', cwd: CWD, data: { message: rows[2] } }]) {
    expect(callInRow(row, calls[1].id)).toEqual({ tool: 'Bash', input: { command: 'ls' }, cwd: CWD });
  }
  expect(rows[3].message.content[0].tool_use_id).toBe(calls[1].id);
  expect(await rereadRows(`${scratch()}/gone`, [sources[1]])).toEqual([undefined]);
});

test("a subagent's side files", () => {
  expect(sideFiles({ path: '/p/s/subagents/agent-a.jsonl' })).toEqual([
    '/p/s/subagents/agent-a.meta.json',
    '/p/s/tool-results',
    '/p/s/subagents/model-calls/calls.jsonl.record',
  ]);
});

test('a session that starts with /goal is named by its goal', async () => {
  const script = new Script().turn();
  script.rows[0].message.content = '<command-name>/goal</command-name>\n<command-args>Tidy up</command-args>';
  expect((await sessionIn({ 's1.jsonl': script.text() })).titles.get('s1').text).toBe('Tidy up');
});

test.each(['s1.jsonl', 's1.jsonl.gz'])('of %s only the start can be read, with no warning', async (name) => {
  const script = new Script().idle(3);
  const warnings = new Warnings();
  const [file] = await findFiles(
    [scratch({ [name]: name.endsWith('gz') ? gzipSync(script.text()) : script.text() })],
    warnings,
  );
  const requestsWithin = async (upTo) => (await readSession([{ ...file, upTo }], warnings, false)).requests.length;
  const size = script.text().length;
  expect([await requestsWithin(size - 20), await requestsWithin(size)]).toEqual([2, 3]);
  expect(warnings.list()).toEqual([]);
});
