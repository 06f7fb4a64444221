import { expect, test } from 'vitest';
import { misreadOutput } from '../../src/user-hooks/misread.ts';
import { replay } from '../support/replay.ts';
import { scratchFile } from '../support/scratch.ts';
import { bash, read, sessionOf } from '../support/session.ts';
import { cli, hookFile, hooksOf, settingsFile } from './small-hooks.ts';

const nested = (fields, hookEventName = 'PreToolUse') =>
  JSON.stringify({ hookSpecificOutput: { hookEventName, ...fields } });
const [DENY, ALLOW] = ['deny', 'allow'].map((permissionDecision) => nested({ permissionDecision }));

test.each([
  [`checking\n${DENY}`, 'stderr', false],
  [`[guard] ${DENY}`, 'stderr', false],
  [`${DENY}\ndone`, 'stderr', false],
  [`{"level":"info"}\n${DENY}`, 'stderr', false],
  [`checking\n${JSON.stringify(JSON.parse(DENY), null, 2)}\ndone`, 'stderr', false],
  [`checking\n${ALLOW}`, 'stderr', true],
  [ALLOW.slice(0, -1), 'not valid JSON', false],
  ['{"decision":"deny"}', '"block" or "approve"', false],
  ['{"decision":"allow"}', 'print nothing', true],
  ['{"decision":"allow","updatedInput":{}}', '"updatedInput" only inside', false],
  [nested({ permissionDecision: 'block' }), '"deny"', false],
  [nested({ permissionDecision: 'deny' }, 'PostToolUse'), '"hookEventName": "PreToolUse"', false],
  ['{"hookSpecificOutput":{"permissionDecision":"allow"}}', 'hookEventName', true],
  ['{"decision":"block","reason":null}', '"reason"', false],
  ['{"permissionDecision":"deny"}', 'inside "hookSpecificOutput"', false],
  ['{"additionalContext":"Mind the gap."}', 'inside "hookSpecificOutput"', false],
])('%j is misread; the advice has %j; it meant allow: %s', (text, advice, meantAllow) => {
  const problem = misreadOutput(text, 'PreToolUse');
  expect([problem.advice, problem.meantAllow === true]).toEqual([expect.stringContaining(advice), meantAllow]);
});

test.each([
  '',
  'ok',
  'Use {"a":1} here',
  'config:\n{"name":"shop"}',
  '{}',
  '{"continue":true}',
  DENY,
  '{"decision":"block","permissionDecision":"deny"}',
])('%j is read as it was meant', (text) => expect(misreadOutput(text, 'PreToolUse')).toBeUndefined());

const history = () => sessionOf(read('a.ts', 500), bash('ls', 'a'));

test.each([
  ['text before its JSON', () => scratchFile('h.sh', `echo hello; echo '${DENY}'`), 'stderr'],
  ['a rewrite without a field', () => hookFile('answer({ updatedInput: { timeout: 1 } });'), 'whole input'],
  [
    'an output of another shape',
    () => settingsFile({ 'PostToolUse Bash': hookFile("answer({ updatedToolOutput: 'b' });") }),
    'shape',
  ],
])('a hook with %s gets no verdict, and is told how to mend it', async (_, policy, advice) => {
  const [{ verdict, health }] = (await replay(history(), [policy()])).policies;
  expect([verdict, health.examples[0].advice]).toEqual([null, expect.stringContaining(advice)]);
});

test('a hook that only misspells "allow" keeps its verdict', async () => {
  const hook = scratchFile('h.sh', `echo '{"decision":"allow"}'`);
  expect((await replay(history(), [hook])).policies[0]).toMatchObject({
    verdict: 'skip',
    health: { rejected: 2, meantAllow: 2 },
  });
});

test.each([
  ['PreToolUse', { type: 'prompt' }, null],
  ['PostToolUse', { type: 'http' }, null],
  ['Stop', { type: 'agent' }, null],
  ['PostToolUse', { command: 'true', asyncRewake: true }, null],
  ['PostToolUse', { command: 'true', async: true }, 'skip'],
  ['Notification', { type: 'http' }, 'skip'],
  ['SessionEnd', { command: 'true' }, 'skip'],
])('beside a %s hook %j that is left out, the verdict is %s', async (event, hook, verdict) => {
  const settings = JSON.stringify({ hooks: hooksOf({ [event]: hook }), permissions: { deny: ['Read(.env)'] } });
  expect((await replay(history(), [scratchFile('s.json', settings)])).policies[0].verdict).toBe(verdict);
});

test('a script alone is said to get only PreToolUse, whatever its name, and a settings file is not', async () => {
  const said = async (policy) => /script\s+alone/.test((await cli([history(), '--policy', policy])).stdout);
  expect(await said(scratchFile('hook', '#!/bin/sh\n'))).toBe(true);
  expect(await said(`${settingsFile({ PreToolUse: 'true' })}+filter:cat # a.sh`)).toBe(false);
});
