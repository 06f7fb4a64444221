import { expect, test } from 'vitest';
import { scratchFile } from '../support/scratch.ts';
import { bash, sessionOf } from '../support/session.ts';
import { cli, json, settingsOf } from './small-hooks.ts';

test('a settings file as Windows saves it gives the same denials', async () => {
  const saved = `\ufeff${JSON.stringify(JSON.parse(settingsOf({ PreToolUse: 'exit 2' })), null, '\t').replaceAll('\n', '\r\n')}`;
  const { policies } = await json([sessionOf(bash('ls')), '--policy', scratchFile('s.json', saved)]);
  expect(policies[0].denials).toBe(1);
});

test.each([
  ['--policy', '{\n  "hooks": {},\n}', 'line 3, column 1: property name expected'],
  ['--policy', settingsOf({ PreToolUse: 'true\0' }), 'NUL character'],
  ['--prices', '{\n  // Ours\n  "models": {}\n}', 'line 2, column 3: invalid comment token'],
  ['--prices', '', 'line 1, column 1: value expected'],
])('%s with %j exits 2 and says where', async (flag, content, cause) => {
  const file = scratchFile('s.json', content);
  const { status, stderr } = await cli([sessionOf(bash('ls')), flag, file]);
  expect([status, stderr.includes(file), stderr]).toEqual([2, true, expect.stringContaining(cause)]);
});
