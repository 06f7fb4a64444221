import { expect, test } from 'vitest';
import { runCase } from '../../src/cases/run-case.ts';
import { parsePolicy } from '../../src/policies/parse-policy.ts';
import { loadPolicy } from '../../src/record/load-policy.ts';
import { planOf, replay } from '../support/replay.ts';
import { read, Script } from '../support/session.ts';

const files = {
  big: { lines: 1000, bytes: 40_000 },
  small: { lines: 20 },
  'src/deep': { lines: 1000, bytes: 40_000 },
  '~/notes': { lines: 1000, bytes: 40_000 },
  thin: { lines: 1000, bytes: 8000 },
  wide: { lines: 3, bytes: 200_001 },
  unended: { lines: 351, bytes: 40_000, finalNewline: false },
  'scan.pdf': { lines: 1000, bytes: 40_000 },
};

async function decide(policy, tool, input, more = {}) {
  return (await runCase((await loadPolicy(parsePolicy(policy), planOf([]))).policy, { tool, input, files, ...more }))
    .decision;
}

test.each([
  ['cat big', 'deny', 'deny'],
  ['cat small', 'allow', 'allow'],
  ['cat absent', 'allow', 'allow'],
  ['cat "big"', 'deny', 'deny'],
  ['cat small big', 'deny', 'allow'],
  ['cat big; echo x', 'deny', 'allow'],
  ['cat big && echo x', 'deny', 'deny'],
  ['echo x\ncat big', 'deny', 'allow'],
  ['head -5 big', 'allow', 'deny'],
  ['head big', 'allow', 'deny'],
  ['head -n 350 big', 'allow', 'allow'],
  ['head -n 5000 big', 'deny', 'allow'],
  ['head --lines=351 big', 'deny', 'deny'],
  ['head -n -700 big', 'allow', 'deny'],
  ['head -n -10 big', 'deny', 'deny'],
  ['head -c 99999 big', 'allow', 'allow'],
  ['tail -n +651 big', 'allow', 'allow'],
  ['tail -n +650 big', 'deny', 'allow'],
  ['tail -f -n 900 big', 'allow', 'allow'],
  ['bat big', 'deny', 'allow'],
  ['less big', 'deny', 'deny'],
  ['cat < big', 'deny', 'allow'],
  ['cd src && cat deep', 'deny', 'allow'],
  ['(cd src); cat deep', 'allow', 'allow'],
  ['cat ~/notes', 'deny', 'allow'],
  ['X=1 sudo -u me env A=b timeout 5 nice -n 2 /bin/cat big', 'deny', 'allow'],
  ['if true; then cat big; fi', 'deny', 'allow'],
  ['cat big > copy', 'allow', 'allow'],
  ['cat big >&2', 'deny', 'allow'],
  ['cat big >/dev/null 2>&1', 'allow', 'allow'],
  ['cat big 2>/dev/null', 'deny', 'allow'],
  ['cat big | cat', 'deny', 'allow'],
  ['cat big | tee copy', 'deny', 'allow'],
  ['cat big | sort', 'allow', 'allow'],
  ['cat big | head -20', 'allow', 'allow'],
  ['cat big | head -400', 'deny', 'allow'],
  ["cat <<'EOF'\ncat big\nEOF", 'allow', 'allow'],
  ['cat bi*', 'allow', 'deny'],
  ['cat $F', 'allow', 'allow'],
  ['for f in 1; do cat big; done', 'allow', 'allow'],
  ['bash -c "cat big"', 'allow', 'allow'],
  ['sed -n p big', 'allow', 'allow'],
  ['cat thin', 'allow', 'deny'],
  ['cat wide', 'deny', 'allow'],
  ['cat unended', 'deny', 'allow'],
])('%j: haiku-shunt %s, spotify-shunt %s', async (command, ...expected) => {
  const found = await Promise.all(
    ['haiku-shunt', 'spotify-shunt'].map((policy) => decide(policy, 'Bash', { command })),
  );
  expect(found.map(({ decision }) => decision)).toEqual(expected);
});

test.each([
  [{ file_path: 'big' }, 'deny', 'deny'],
  [{ file_path: 'big', offset: 1 }, 'deny', 'allow'],
  [{ file_path: 'big', offset: 0 }, 'deny', 'allow'],
  [{ file_path: 'big', offset: 651 }, 'allow', 'allow'],
  [{ file_path: 'big', limit: 350 }, 'allow', 'allow'],
  [{ file_path: 'big', limit: '351' }, 'deny', 'allow'],
  [{ file_path: 'wide', limit: 5 }, 'allow', 'allow'],
  [{ file_path: 'scan.pdf' }, 'allow', 'deny'],
])('Read %j: haiku-shunt %s, spotify-shunt %s', async (input, ...expected) => {
  const found = await Promise.all(['haiku-shunt', 'spotify-shunt'].map((policy) => decide(policy, 'Read', input)));
  expect(found.map(({ decision }) => decision)).toEqual(expected);
});

test.each([
  ['haiku-shunt', 'Explore', 'deny'],
  ['haiku-shunt', 'plugin:bulk-reader', 'allow'],
  ['haiku-shunt', 'code-writer', 'allow'],
  ['haiku-shunt:subagents=false', 'Explore', 'allow'],
  ['spotify-shunt', 'bulk-reader', 'deny'],
])('%s in a %s subagent: %s', async (policy, agent, decision) => {
  expect((await decide(policy, 'Read', { file_path: 'big' }, { agent })).decision).toBe(decision);
});

test('bash=false leaves commands alone', async () => {
  expect((await decide('haiku-shunt:bash=false', 'Bash', { command: 'cat big' })).decision).toBe('allow');
});

test('denials are as long as the published ones', async () => {
  expect((await decide('spotify-shunt', 'Read', { file_path: 'big' })).message).toHaveLength(223);
  expect((await decide('spotify-shunt', 'Bash', { command: 'cat big' })).message).toHaveLength(118);
  expect(Math.abs((await decide('haiku-shunt', 'Read', { file_path: 'big' })).message.length - 1000)).toBeLessThan(100);
});

test('a path passes after two denials, until half an hour after the last', async () => {
  const script = new Script();
  for (const afterSeconds of [0, 10, 10, 1780, 20, 10, 10]) script.turn(read('a.ts', 400), { afterSeconds });
  const { calls } = await replay(script.file(), ['haiku-shunt']);
  expect(calls.map((call) => call.policies['haiku-shunt'].decision)).toEqual([
    'deny',
    'deny',
    'allow',
    'allow',
    'deny',
    'deny',
    'allow',
  ]);
});
