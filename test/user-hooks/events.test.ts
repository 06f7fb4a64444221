import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseLines } from '../support/cli.ts';
import { replay } from '../support/replay.ts';
import { scratch } from '../support/scratch.ts';
import { bash, read, recorded, Script, sessionOf } from '../support/session.ts';
import { cli, drive, hookFile, json, realCost, rowsOf, settingsFile, settingsOf } from './small-hooks.ts';

const remindersIn = (name) =>
  rowsOf(name)
    .filter(({ attachment }) => attachment?.type.startsWith('hook_'))
    .flatMap(({ rendered = [] }) => rendered.map(({ content }) => content));

test('session hooks get the events, fields and answers that the real client gave them', async () => {
  const log = `${scratch()}/log`;
  const hook = hookFile(`fs.appendFileSync('${log}', JSON.stringify(event) + '\\n');
const name = event.hook_event_name;
if (/Compact/.test(name)) console.log('PLAIN-' + name);
else answer({ additionalContext: 'CONTEXT-' + name });`);
  const names = ['SessionStart', 'UserPromptSubmit', 'Stop', 'PreCompact', 'PostCompact'];
  const settings = settingsFile(Object.fromEntries(names.map((name) => [name, hook])));
  const { told, result, actual } = await drive(recorded('hook-events-control'), settings, {
    hooks: { events: ['Stop'], sandbox: false },
  });
  // The first run's rows were dated three hours back to make a break, and its total was not.
  expect(actual.costUsd).toBeCloseTo(realCost('hook-events-control'), 6);

  const shape = (stdin) => [
    stdin.hook_event_name,
    stdin.source,
    stdin.prompt,
    stdin.trigger,
    Object.keys(stdin).sort(),
  ];
  // The turn that a Stop hook causes is not in the control, and nor is the second Stop that ends it.
  const real = parseLines(readFileSync(`${recorded('hook-events')}/received.txt`, 'utf8'))
    .map(({ stdin }) => stdin)
    .filter(({ stop_hook_active }) => !stop_hook_active);
  const ours = parseLines(readFileSync(log, 'utf8'));
  expect(ours.map(shape)).toEqual(real.map(shape));
  const [resumed, reallyResumed] = [ours, real].map((all) => all.find(({ source }) => source === 'resume'));
  expect(resumed.prompt_cache_likely_expired).toBe(true);
  for (const key of ['seconds_since_last_response', 'context_tokens', 'estimated_cache_write_usd'])
    expect(resumed[key] / reallyResumed[key], key).toBeCloseTo(1, 1);
  expect(told).toEqual(remindersIn('hook-events'));
  expect(Math.abs(result.expectedUsd / realCost('hook-events') - 1)).toBeLessThan(0.02);
});

test('plain output and long context reach the model as in the real client', async () => {
  const long = hookFile("answer({ additionalContext: 'LONG-UserPromptSubmit ' + 'word '.repeat(2400) });");
  const settings = settingsFile({
    SessionStart: 'echo PLAIN-SessionStart',
    UserPromptSubmit: long,
    Stop: 'echo PLAIN-Stop',
  });
  const { told, result } = await drive(recorded('hook-events-plain-control'), settings, {
    hooks: { events: ['Stop'] },
  });
  const anyFile = (text) => text.replace(/saved to: \S+/, '');
  expect(told.map(anyFile)).toEqual(remindersIn('hook-events-plain').map(anyFile));
  // The 2,423 and 108 characters of the real rows, at 2.33 bytes a token, written once.
  expect(result.expectedUsd - realCost('hook-events-plain-control')).toBeCloseTo(((2531 / 2.33) * 5) / 1e6, 3);
});

test('events and calls come in their recorded order, each with the transcript so far', async () => {
  const log = `${scratch()}/log`;
  const hook = hookFile(`const rows = fs.readFileSync(event.transcript_path, 'utf8').split('\\n').length - 1;
fs.appendFileSync('${log}', event.hook_event_name + rows + ' ');`);
  const keys = [
    'SessionStart compact',
    'UserPromptSubmit ignored',
    'PreToolUse',
    'PreCompact manual',
    'PostCompact auto',
    'Stop',
    'SessionEnd',
  ];
  const file = new Script().turn(bash('a')).compact().turn(bash('b')).turn().file();
  await drive(file, settingsFile(Object.fromEntries(keys.map((key) => [key, hook]))), {
    hooks: { events: ['Stop', 'SessionEnd'], sandbox: false },
  });
  expect(readFileSync(log, 'utf8')).toBe(
    'UserPromptSubmit0 PreToolUse2 SessionStart4 PostCompact5 PreToolUse6 Stop8 SessionEnd8 ',
  );
});

test('only some events can be blocked', async () => {
  const no = 'echo no >&2; exit 2';
  const settings = settingsFile({ SessionStart: no, UserPromptSubmit: no, PreCompact: no, PostCompact: no });
  const { events, told } = await drive(new Script().turn().compact().turn().file(), settings);
  expect(events.filter(({ blocked }) => blocked).map(({ occasion }) => occasion.name)).toEqual([
    'UserPromptSubmit',
    'PreCompact',
  ]);
  expect(told).toEqual([]);
});

test('a plugin with only session hooks is priced, and its Stop hook runs only on request', async () => {
  const mark = `${scratch()}/stopped`;
  const plugin = scratch({
    'hooks/hooks.json': settingsOf({ SessionStart: 'printf %02258d 0', Stop: `touch ${mark}` }),
  });
  const args = [sessionOf(bash('ls')), '--policy', plugin];
  const { actual, policies, warnings } = await json(args);
  // 2,330 bytes with their framing are about 1,000 tokens, written once and read once.
  expect((policies[0].expectedUsd - actual.costUsd) / ((1000 * 5.2) / 1e6)).toBeCloseTo(1, 0);
  expect([existsSync(mark), warnings[0].message]).toEqual([false, expect.stringContaining('--events Stop')]);
  await json([...args, '--events', 'stop,SessionEnd', '--no-sandbox']);
  expect(existsSync(mark)).toBe(true);
  expect(await cli([...args, '--events', 'Finish'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('SubagentStop'),
  });
});

test('a script by itself gets the events that --events names, and no verdict without the one that it is for', async () => {
  const script = hookFile("if (event.hook_event_name === 'SessionStart') answer({ additionalContext: 'Hello.' });");
  const run = async (events) => (await replay(sessionOf(bash('ls')), [script], { hooks: { events } })).policies[0];
  expect(await run([])).toMatchObject({
    verdict: null,
    verdictReason: expect.stringContaining('--events SessionStart'),
  });
  expect(await run(['SessionStart'])).toMatchObject({ verdict: 'skip', addedContexts: 1, health: { runs: 1 } });
});

test('a script by itself gets every tool, or those that --matcher names', async () => {
  const script = hookFile("console.error('No.'); process.exit(2);");
  const session = sessionOf(bash('ls'), read('/work/a.txt', 3));
  const denials = async (...flags) => (await json([session, '--policy', script, ...flags])).policies[0].denials;
  expect([await denials(), await denials('--matcher', 'Read'), await denials('--matcher', 'Edit')]).toEqual([2, 1, 0]);
});

test('a guard that stops nothing is not judged by dollars', async () => {
  const { policies } = await json([sessionOf(bash('ls')), '--policy', hookFile(''), '--guard']);
  expect(policies[0]).toMatchObject({ verdict: null, verdictReason: expect.stringContaining('stops no call') });
});

test('a fork is told of its context as a resume is, and is not given the same text again', async () => {
  const parent = new Script({ id: 'parent' }).turns(bash('a'), bash('b'));
  const [shared, whole] = [parent.text(), parent.turns(bash('c')).text()];
  const folder = scratch({
    'parent.jsonl': shared,
    'fork.jsonl': whole.replaceAll('"sessionId":"parent"', '"sessionId":"fork"'),
  });
  const settings = settingsFile({
    SessionStart: 'echo Same.',
    'SessionStart fork': hookFile('console.log(typeof event.context_tokens);'),
  });
  const { told } = await drive(folder, settings);
  expect(told.map((text) => /SessionStart.*/g.exec(text)[0])).toEqual([
    'SessionStart:startup hook success: Same.',
    'SessionStart:fork hook success: number',
  ]);
  expect(told[1]).not.toContain('Same.');
});
