import { describe, expect, it, test } from 'vitest';
import { definePolicy, deny, replaceOutput } from '../../dist/index.js';
import { PolicyTester } from '../../dist/testing.js';
import { everyEvent } from '../features/test/every-event.ts';
import { scratchFile } from '../support/scratch.ts';
import { policyFile, SHUNT } from './policies.ts';

const files = { 'big.ts': { lines: 900 }, 'small.ts': { lines: 40 } };
const line = (fields) => `${JSON.stringify({ version: 1, tool: 'Bash', files, ...fields })}\n`;
const readOnce = definePolicy({
  name: 'read-once',
  before: ({ path, timeMs }, { host }) =>
    path && host.advance(path, timeMs, (count = 0) => count + 1) > 1 ? deny('again', 'You have it.') : undefined,
  after: (_call, { text }) => replaceOutput(text.replaceAll('noise\n', '')),
});

const tester = new PolicyTester({ describe, it, env: { WORD: 'rm' } });
tester.run('a definition', readOnce, {
  files,
  allow: [
    { read: 'big.ts' },
    { read: 'big.ts', earlier: ['ls', { read: 'small.ts' }] },
    { command: 'make', output: 'noise\ndone', expectOutput: 'done' },
  ],
  deny: [
    { read: 'big.ts', earlier: [{ read: 'big.ts' }], reason: 'again', message: 'have it' },
    { read: 'big.ts', repeat: 2 },
  ],
});
tester.run('a policy file', policyFile(SHUNT), {
  files,
  options: { minLines: 1000 },
  allow: [{ read: 'big.ts' }],
  deny: [
    { read: 'big.ts', options: { minLines: 800 } },
    { read: 'big.ts', files: { 'big.ts': { lines: 1001 } } },
  ],
});
tester.run(
  'a hook script',
  scratchFile('hook.sh', '#!/bin/sh\nif grep -q "\\"$WORD "; then echo Careful >&2; exit 2; fi\n'),
  {
    allow: ['ls'],
    deny: [{ command: 'rm x', message: /Careful/ }],
    caseFiles: [scratchFile('cases.jsonl', line({ input: { command: 'rm y' }, expect: 'deny' }))],
  },
);
tester.run('a hook on every event', `${everyEvent()}/settings.json`, {
  allow: [
    { event: 'SessionStart', source: 'compact', files: { 'NOTES.md': { text: 'Kept.' } }, expectContext: 'Kept.' },
    { command: 'npm test', expectInput: { command: '$HOOK_DIR/quiet.sh npm test' } },
  ],
  deny: [{ command: 'git push', name: 'a question still counts as a denial' }],
  ask: ['git push'],
  block: [{ event: 'UserPromptSubmit', prompt: 'to production', expectReason: 'by hand' }],
});

/** What each declared test ends with. */
async function outcomes(policy, tests) {
  const bodies = [];
  new PolicyTester({ describe: (_, body) => body(), it: (_, body) => bodies.push(body) }).run('t', policy, {
    files,
    ...tests,
  });
  return Promise.all(
    bodies.map((body) =>
      body().then(
        () => 'passed',
        ({ message }) => message,
      ),
    ),
  );
}

test('each kind of difference fails its own test', async () => {
  const cases = scratchFile('c.jsonl', line({ input: { command: 'cat big.ts' }, expect: 'allow', ideal: 'deny' }));
  expect(
    await outcomes('haiku-shunt', {
      allow: ['ls', 'cat big.ts', { command: 'make', output: 'a\nb', expectOutput: 'a\nc' }],
      deny: ['cat small.ts', { read: 'big.ts', reason: 'other' }, { read: 'big.ts', message: /polite/ }],
      caseFiles: [cases],
    }),
  ).toEqual([
    'passed',
    'allow[1]: expected allow, got deny (large-read)',
    'allow[2]: output line 2: expected "c", got "b"',
    'deny[0]: expected deny, got allow (small-read)',
    'deny[1]: expected the reason other, got large-read',
    expect.stringContaining('deny[2]: expected a message with /polite/'),
    expect.stringContaining(`${cases}:1: expected allow, got deny (large-read). That is a fix`),
  ]);
});

test('a crash is never a pass', async () => {
  const throwing = definePolicy({ name: 'bad', before: (call) => call.no.such });
  for (const policy of [throwing, scratchFile('hook.sh', '#!/bin/sh\necho such >&2; exit 1\n')])
    expect(await outcomes(policy, { allow: ['ls'] })).toEqual([expect.stringMatching(/crashed: .*such/s)]);
});

test('the starter pack finds the leaks of a published shunt', async () => {
  const ends = await outcomes('spotify-shunt', { starter: true });
  expect(ends).toContain('passed');
  expect(ends).toContainEqual(expect.stringMatching(/^starter:\d+: expected deny, got allow/));
});

test.each([
  [{}, /has no cases/],
  [{ valid: ['ls'] }, /there is no "valid". It takes files, options, allow, deny/],
  [{ allow: [{ comand: 'ls' }] }, /allow\[0\]: there is no "comand"/],
  [{ allow: [{ command: 'ls', read: 'a' }] }, /give one of command, read/],
  [{ allow: [{ command: 'ls', files: { a: 5 } }] }, /allow\[0\]: "files.a"/],
  [{ allow: ['ls'], options: { nope: 1 } }, /no option "nope"/],
  [{ caseFiles: ['no-such.jsonl'] }, /Cannot read no-such.jsonl/],
])('%j is refused', async (tests, message) => {
  await expect(outcomes('haiku-shunt', tests)).rejects.toThrow(message);
});

test('without a test runner it says what to pass', () => {
  expect(() => new PolicyTester().run('t', 'haiku-shunt', { allow: ['ls'] })).toThrow(/\{ describe, it \}/);
});
