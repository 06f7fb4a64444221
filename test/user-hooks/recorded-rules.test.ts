import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import * as sizing from '../../src/simulator/token-sizes.ts';
import { parseLines } from '../support/cli.ts';
import { scratch } from '../support/scratch.ts';
import { recorded } from '../support/session.ts';
import { drive, hookFile, realCost, realResults, settingsFile } from './small-hooks.ts';

// Each test replays the control arm of a pair, and compares with what the real client did in the other.

const BY_WORD = `const word = event.tool_input.command.split(' ')[1];
if (event.hook_event_name === 'PostToolUse') {
  if (word === 'mcp-only') answer({ updatedMCPToolOutput: { ...event.tool_response, stdout: 'REPLACED' } });
} else if (word === 'crash') process.exit(1);
else if (word === 'broken') console.log('{"decision":"allow"}');
else if (word === 'long-context') answer({ additionalContext: 'word '.repeat(2400) });
else if (word === 'long-reason') deny('word '.repeat(2400));
else if (word === 'transcript' && fs.statSync(event.transcript_path).size > 0) deny('the transcript has rows');
else if (word === 'window' && event.context_window.context_window_size > 200000) deny('a large window');`;

function rulesAround(hook) {
  const no = 'echo refused >&2; exit 2';
  return settingsFile({
    'PostToolUse Bash': hook,
    'PreToolUse Bash': [
      { command: hook, onFailure: 'block' },
      { command: no, if: 'Bash(git push *)' },
    ],
    'PreToolUse Read': { command: no, if: 'Read(src/**)' },
  });
}

test('onFailure, long text, `if` rules, the transcript and the window work as in the real client', async () => {
  const hook = hookFile(BY_WORD);
  const { calls, result } = await drive(recorded('hook-rules-control'), rulesAround(hook));
  const real = realResults('hook-rules');

  expect(calls.map(({ decision }) => decision.decision)).toEqual(
    real.map(({ is_error }) => (is_error ? 'deny' : 'allow')),
  );
  calls.forEach(({ call, decision, after }, index) => {
    expect(after?.replacement).toBeUndefined();
    if (decision.decision !== 'deny') return;
    const told = `PreToolUse:${call.tool} hook error: ${decision.message}`.replace(
      hook,
      'node /home/dev/rig/hooks/mismatch.mjs',
    );
    if (call.input.command !== 'echo broken') expect(told).toBe(real[index].content);
    else expect(Math.abs(told.length - real[index].content.length)).toBeLessThan(10);
  });
  // The real reminder, a preview of 12,000 characters, had 2,389 under a slightly longer home folder.
  expect(Math.abs(calls[2].decision.context.length - 2389)).toBeLessThan(20);

  expect(result.denials).toBe(7);
});

test("given the scripted model's token size and its lack of reaction, their bill is the real client's", async () => {
  // Nearly all of the added text is "word " repeated, which that model counts as one token.
  const { sizeTokens } = sizing;
  const spy = vi
    .spyOn(sizing, 'sizeTokens')
    .mockImplementation((session) => ({ ...sizeTokens(session), bytesPerToken: () => 5 }));
  onTestFinished(() => spy.mockRestore());
  const { result } = await drive(recorded('hook-rules-control'), rulesAround(hookFile(BY_WORD)), {
    refetch: 0,
    hooks: { blocksReads: false },
  });
  expect(Math.abs(result.expectedUsd / realCost('hook-rules') - 1)).toBeLessThan(0.02);
});

test('deny rules stop the calls that the real client stopped, in its words', async () => {
  const deny = ['Bash(git push *)', 'Read(./.env)', 'Read(secrets/**)', 'Read(*.pem)', 'Edit(docs/**)', 'Glob'];
  const { calls } = await drive(recorded('deny-rules-control'), settingsFile({}, { permissions: { deny } }));
  const refusals = realResults('deny-rules').map(({ content }) =>
    /denied|deny rule|disabled/.test(content) ? content : undefined,
  );
  // Under xargs, the client quotes only that part of the command.
  expect(calls.map(({ decision }) => decision.message?.replace('echo a | ', ''))).toEqual(refusals);
  expect(refusals.filter(Boolean)).toHaveLength(26);
});

test('`if` rules fire on the calls on which the real client fired them', async () => {
  const log = `${scratch()}/log`;
  const rules = ['Bash(git push *)', 'Bash(git *)', 'Read(./.env)', 'Read(secrets/**)', 'Read(*.pem)', 'Edit(docs/**)'];
  const handlers = rules.map((rule) => ({
    if: rule,
    command: `printf '{"tag":"${rule}","stdin":%s}\\n' "$(cat)" >> ${log}`,
  }));
  await drive(recorded('deny-rules-control'), settingsFile({ PreToolUse: handlers }), { hooks: { sandbox: false } });
  const fired = (file, inputOf) =>
    parseLines(readFileSync(file, 'utf8'))
      .map(({ tag, stdin }) => `${tag} ${inputOf(stdin).command ?? inputOf(stdin).file_path.split('/shop/')[1]}`)
      .sort();
  expect(fired(log, (stdin) => stdin.tool_input)).toEqual(
    fired(`${recorded('deny-rules-control')}/received.txt`, (stdin) => stdin),
  );
});
