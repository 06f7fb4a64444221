import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Quoter } from '../../src/history/quote.ts';
import { thinkingCosts } from '../../src/simulator/carrying-costs.ts';
import { randomSession } from '../support/random-session.ts';
import { assess } from '../support/replay.ts';
import { scratch } from '../support/scratch.ts';
import { bash, edit, Script, START_MS, toJsonl } from '../support/session.ts';

const historyOf = async (files) => (await assess(scratch(files))).history;
const viewOf = async (script, more = {}) => (await historyOf({ 's1.jsonl': script.text(), ...more })).sessions[0].view;
const command = (name, args = '') => `<command-name>${name}</command-name><command-args>${args}</command-args>`;
const agent = (agentId, input = {}) => ({ name: 'Agent', input, text: 'Started.', detail: { agentId } });
const lastMessage = (script) => script.rows.findLast(({ type }) => type === 'assistant').message;

async function promptsIn(files) {
  const { sessions } = await historyOf(files);
  const { trace, details } = sessions[0].view;
  const texts = await new Quoter(sessions).texts(details.prompts.map(({ source }) => source));
  return trace.turns.map(({ prompt }) => texts[prompt]);
}

describe('the prompt that set off a request', () => {
  const queued = (prompt, commandMode) => ({
    type: 'attachment',
    attachment: { type: 'queued_command', prompt, commandMode },
  });
  test.each([
    ['typed text', (script) => script.say('Next.'), 'Next.'],
    [
      'a skill',
      (script) =>
        script.say(`<command-message>x</command-message>${command('/review', '7')}`).say('Do.', { isMeta: true }),
      '/review 7',
    ],
    ['a command named first', (script) => script.say(command('/ship')).say('Do.', { isMeta: true }), '/ship'],
    ['a goal', (script) => script.say(command('/goal', 'green')).say('<local-command-stdout>Set'), 'green'],
    ['text queued mid-turn', (script) => script.row(queued('Also this.', 'prompt')), 'Also this.'],
    [
      'no command that the client answers',
      (script) => script.say(command('/cost')).say('<local-command-stdout>$1'),
      'Go.',
    ],
    ['no notification', (script) => script.say('<task-notification>x').row(queued('x', 'task-notification')), 'Go.'],
    ['no hook feedback', (script) => script.say('Stop hook feedback', { isMeta: true }), 'Go.'],
    ['no interruption', (script) => script.say('[Request interrupted by user]'), 'Go.'],
    ['no summary', (script) => script.compact(), 'Go.'],
  ])('is %s', async (_, between, expected) => {
    const script = between(new Script().turn(bash('ls')))
      .turn(bash('ls'))
      .turn();
    expect(await promptsIn({ 's1.jsonl': script.text() })).toEqual(['Go.', expected, expected]);
  });

  test('stays with a background subagent and its report, after the user has moved on', async () => {
    const main = new Script().turn(agent('a1')).turn().say('Other.').turn().wait(100);
    main.say('<task-notification><tool-use-id>toolu_s1_1_0</tool-use-id></task-notification>').turn();
    const worker = new Script({ agentId: 'a1', startMs: START_MS + 50_000 }).turn(bash('ls')).turn();
    const files = { 's1.jsonl': main.text(), 's1/subagents/agent-a1.jsonl': worker.text() };
    expect(await promptsIn(files)).toEqual(['Go.', 'Go.', 'Other.', 'Go.', 'Go.', 'Go.']);
  });

  test('is one prompt in a session and its fork', async () => {
    const main = new Script().turn(bash('ls'));
    const fork = main.fork('s2').turn();
    expect((await viewOf(main.turn(), { 's2.jsonl': fork.text() })).details.prompts).toHaveLength(1);
  });
});

test('a request has its skill, effort, branch and kind of work, and a session its pull requests', async () => {
  const script = new Script().turn(edit('a.ts', 9));
  Object.assign(script.rows[1], { attributionSkill: 'review', effort: 'high', gitBranch: 'fix' });
  script
    .row({ type: 'user', gitBranch: 'HEAD', message: { content: 'On.' } })
    .turn(bash('git add . && git commit -m x'));
  script.rows.push({ type: 'pr-link', sessionId: 's1', prNumber: 7, prRepository: 'dev/shop' });
  const { details, trace } = await viewOf(script);
  expect(details.requests[0]).toMatchObject({ skill: 'review', effort: 'high', branch: 'fix' });
  expect(trace.turns.map(({ branch, edits, commits }) => [branch, edits, commits])).toEqual([
    [0, true, undefined],
    [undefined, undefined, true],
  ]);
  expect(details.pullRequests).toMatchObject([{ sessionId: 's1', number: 7, repository: 'dev/shop' }]);
});

describe('thinking', () => {
  const costsOf = async (script) => {
    const { priced, billed, costs } = await viewOf(script);
    return thinkingCosts(priced, billed, costs);
  };
  const thinking = (details) => {
    const script = new Script().turn();
    lastMessage(script).content.unshift({ type: 'thinking', thinking: '' });
    lastMessage(script).usage.output_tokens_details = details;
    return script.idle(2);
  };

  test('is what the visible answer leaves, written once and then carried', async () => {
    // "Done." is 2 of 100 tokens. The other 98 cost $20 a million, then $5 to write and $0.20 to read.
    expect(await costsOf(thinking())).toEqual({
      tokens: 98,
      writtenUsd: expect.closeTo(98 * 20e-6, 9),
      carriedUsd: expect.closeTo(98 * 5.2e-6, 9),
      estimated: true,
    });
  });

  test('is no estimate where the row counts it', async () => {
    expect(await costsOf(thinking({ thinking_tokens: 60 }))).toMatchObject({ tokens: 60, estimated: false });
  });

  test('is never more than the output and the history that it is a part of', async () => {
    const within = async (script) => {
      for (const { type, message } of script.rows) if (type === 'assistant') message.content.push({ type: 'thinking' });
      const { priced, billed, costs, charges, trace } = await viewOf(script);
      const { writtenUsd, carriedUsd } = thinkingCosts(priced, billed, costs);
      const history = costs.blocks.flatMap((blocks, turn) =>
        blocks.filter((_, at) => trace.turns[turn].added[at].cause === 'history'),
      );
      expect(writtenUsd).toBeGreaterThan(0);
      expect(writtenUsd).toBeLessThanOrEqual(charges.reduce((usd, { split }) => usd + split.output, 0));
      expect(carriedUsd).toBeGreaterThanOrEqual(0);
      expect(carriedUsd).toBeLessThanOrEqual(
        history.reduce((usd, each) => usd + each.readUsd + each.writeUsd, costs.droppedUsd + 1e-12),
      );
    };
    await fc.assert(fc.asyncProperty(randomSession(), within), { seed: 23, numRuns: 25 });
  });

  test('is nothing where the model did not think', async () => {
    expect(await costsOf(new Script().idle(3))).toEqual({ tokens: 0, writtenUsd: 0, carriedUsd: 0, estimated: false });
  });
});

// The refusal comes at 12:00 UTC on 1 June, unless a row says otherwise.
test.each([
  ["You've hit your session limit · resets 2:40pm (UTC)", {}, '2026-06-01T14:40'],
  ["You've hit your limit · resets 12am (Asia/Tokyo)", {}, '2026-06-01T15:00'],
  ['5-hour limit reached ∙ resets 7pm (Asia/Kolkata)', {}, '2026-06-01T13:30'],
  ['Claude usage limit reached. Your limit will reset at 9am (America/New_York).', {}, '2026-06-01T13:00'],
  ["You've hit your limit · resets 5am (Europe/Berlin)", { timestamp: '2026-03-28T23:30:00Z' }, '2026-03-29T03:00'],
  [`Claude AI usage limit reached|${START_MS / 1000 + 3600}`, {}, '2026-06-01T13:00'],
  [
    "You've hit your limit",
    { quotaLimits: { rateLimitType: 'five_hour', resetsAt: START_MS / 1000 + 600 } },
    '2026-06-01T12:10',
  ],
  [
    "You've hit your limit · resets 2pm (UTC)",
    { quotaLimits: { rateLimitType: 'seven_day', resetsAt: START_MS / 1000 + 7200 } },
    null,
  ],
  ["You've hit your weekly limit · resets 2pm (UTC)", {}, null],
  ["You've hit your limit · resets Jun 5, 2pm (UTC)", {}, null],
  ["You've hit your limit · resets 10pm (UTC)", {}, null],
  ["You've hit your limit · resets 2pm", {}, null],
  ["You've hit your limit · resets 2pm (Mars/Base)", {}, null],
])('the block of "%s" %j ends at %s', async (text, more, end) => {
  const script = new Script().turn().wait(-10);
  script.row({ type: 'assistant', message: { model: '<synthetic>', content: [{ type: 'text', text }] }, ...more });
  expect((await viewOf(script)).details.limitMessages).toMatchObject([{ blockEndMs: end && Date.parse(`${end}Z`) }]);
});

test.each([
  ['after a finished turn and a break', (script) => script.turn().wait(3300), 'auto', { auto: false, idle: true }],
  ['at once after a finished turn', (script) => script.turn().wait(90), 'auto', { auto: true, idle: false }],
  [
    'for a prompt after a break',
    (script) => script.turn().wait(9000).say('On.').wait(90),
    'auto',
    { auto: true, idle: false },
  ],
  ['after a slow command', (script) => script.turn(bash('make')).wait(3300), 'auto', { auto: true, idle: false }],
  ['by hand after a break', (script) => script.turn().wait(3300), 'manual', { auto: false, idle: false }],
])('a compaction %s', async (_, before, trigger, expected) => {
  const { trace } = await viewOf(before(new Script()).compact({ trigger, durationMs: 52_000 }).say('On.').turn());
  expect(trace.turns[1].compaction).toMatchObject({ ...expected, durationMs: 52_000 });
});

test('a subagent has the model that it was asked to use, and a fork is known by any of its signs', async () => {
  const main = new Script().turn([
    agent('a1', { model: 'opus' }),
    agent('a2', { subagent_type: 'fork' }),
    agent('a3'),
    agent('a4'),
  ]);
  const worker = (agentId) => new Script({ agentId, startMs: START_MS + 20_000 }).turn().text();
  const { trace } = await viewOf(main, {
    's1/subagents/agent-a1.jsonl': worker('a1'),
    's1/subagents/agent-a2.jsonl': worker('a2'),
    's1/subagents/agent-a3.jsonl': worker('a3'),
    's1/subagents/agent-a3.meta.json': '{"isFork":true}',
    's1/subagents/agent-a4.jsonl': toJsonl([{ type: 'fork-context-ref', agentId: 'a4' }]) + worker('a4'),
  });
  expect(trace.turns.slice(1).map(({ thread, parent }) => [trace.threads[thread].modelAsked, parent])).toEqual([
    ['opus', -1],
    [undefined, 0],
    [undefined, 0],
    [undefined, 0],
  ]);
});

test('a session that /clear opened says when, and names the first session of its client', async () => {
  const script = new Script();
  script.rows[0].message.content = command('/clear');
  script.wait(5).say('Go on.').turn().say(command('/clear'));
  Object.assign(script.rows[2], { session_id: 's0', version: '2.1.358' });
  expect((await viewOf(script)).head.sessions).toMatchObject([
    { clearedMs: START_MS, firstSessionId: 's0', clientVersion: '2.1.358', firstMs: START_MS + 15_000 },
  ]);
  expect((await viewOf(new Script().turn().say(command('/clear')))).head.sessions[0].clearedMs).toBeUndefined();
});

describe('a run that was cut off', () => {
  const streamed = (script, ...ends) =>
    toJsonl(
      [...script.rows, ...ends].map(({ sessionId: _, parentUuid: __, ...row }) => ({ ...row, session_id: 's1' })),
    );
  const result = (more) => ({ type: 'result', subtype: 'success', total_cost_usd: 1, ...more });
  test.each([
    ['ends in a result of a call', new Script().turn(bash('ls')).text(), true],
    ['ends in a prompt', new Script().turn().say('More.').text(), true],
    ['is a stream with no result', streamed(new Script().turn()), true],
    ['has a result that is an error', streamed(new Script().turn(), result({ is_error: true })), true],
    [
      'has a result that did not complete',
      streamed(new Script().turn(), result({ terminal_reason: 'api_error' })),
      true,
    ],
    ['is not one that answered', new Script().turn(bash('ls')).turn().text(), false],
    ['is not one that the user left', new Script().turn().say(command('/exit')).text(), false],
    [
      'is not one with a structured answer',
      new Script().turn({ name: 'StructuredOutput', input: {}, text: 'ok' }).text(),
      false,
    ],
    [
      'is not one that completed',
      streamed(new Script().turn(bash('ls')), result({ terminal_reason: 'completed' })),
      false,
    ],
  ])('%s', async (_, text, failed) => {
    const { head, details } = (await historyOf({ 's1.jsonl': text })).sessions[0].view;
    expect(head.sessions[0].cutOff === true || details.runs.some((run) => run.failed)).toBe(failed);
  });
});
