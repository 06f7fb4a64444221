import { expect, test } from 'vitest';
import { replay } from '../support/replay.ts';
import { bash, denied, read, recorded, Script, sessionOf, source } from '../support/session.ts';

const outcomeOf = async (policy, ...calls) =>
  (await replay(sessionOf(...calls), [policy])).calls.at(-1).policies[policy];
const peek = read('big.ts', 900, { limit: 1 });

test.each([
  ['for f in *.ts; do cat "$f"; done', 'loop'],
  ['for f in a b; do sed -n 1,300p $f; done', 'loop'],
  ['ls | xargs cat', 'xargs'],
  ['ls | xargs -I{} sh -c "cat {}"', 'xargs'],
  ['find . -name "*.ts" -exec cat {} +', 'find-exec'],
  ["sh -c 'for f in *; do cat $f; done'", 'nested-shell'],
  ['cat $(ls)', 'substitution'],
  ['F=big.ts; cat "$F"', 'substitution'],
  ['echo "$(cat big.ts)"', 'substitution'],
  ['cat *.ts', 'glob'],
  ['cat {a,b}.ts', 'glob'],
  ['nl big.ts', 'text-tool'],
  ['grep -n "" big.ts', 'text-tool'],
  ['cat big.ts | sed -n 1,400p', 'text-tool'],
  ['git show HEAD~1:big.ts', 'git-show'],
  [`node -e "console.log(fs.readFileSync('big.ts','utf8'))"`, 'interpreter'],
  ['seq 1 400', null],
  ['grep -n value big.ts', null],
  ['git show HEAD', null],
  ['cat big.ts | grep value', null],
  ['python3 build.py', null],
])('400 lines from `%s` leak as %s', async (command, shape) => {
  expect(await outcomeOf('haiku-shunt', peek, bash(command, source(400)))).toMatchObject({
    decision: 'allow',
    leak: shape,
  });
});

test('small files are summed over the call', async () => {
  expect(
    await outcomeOf('haiku-shunt', read('a.ts', 200), read('b.ts', 200), bash('cat a.ts b.ts', source(400))),
  ).toMatchObject({ decision: 'allow', leak: 'plain' });
});

test("a leak is judged by the policy's own thresholds", async () => {
  const shortLines = bash('cat *.txt', 'x\n'.repeat(400));
  expect((await outcomeOf('haiku-shunt', shortLines)).leak).toBeNull();
  expect((await outcomeOf('spotify-shunt', bash('ls | xargs cat', shortLines.text))).leak).toBe('xargs');
});

test("output shared with another command is a possible leak, unless the file's part is known", async () => {
  const shared = bash('cd .; cat x.ts; npm test', source(500));
  expect(await outcomeOf('spotify-shunt', shared)).toMatchObject({ leak: null, possibleLeak: 'plain' });
  expect(await outcomeOf('spotify-shunt', read('x.ts', 20), shared)).toMatchObject({ leak: null, possibleLeak: null });
  expect(await outcomeOf('spotify-shunt', read('x.ts', 400), shared)).toMatchObject({
    leak: 'plain',
    possibleLeak: null,
  });
});

test('a window and the deny cap leak under their own names', async () => {
  expect((await outcomeOf('spotify-shunt', read('a.ts', 900, { offset: 1 }))).leak).toBe('window');
  expect((await outcomeOf('haiku-shunt', ...Array(3).fill(read('a.ts', 900)))).leak).toBe('deny-cap');
});

test('a denial of a call that printed little is needless', async () => {
  expect(await outcomeOf('spotify-shunt', peek, bash('head -5 big.ts', source(5)))).toMatchObject({
    decision: 'deny',
    needless: true,
  });
  expect(await outcomeOf('spotify-shunt', read('a.ts', 400))).toMatchObject({ decision: 'deny', needless: false });
});

test.each([
  ['reads-window', 'window'],
  ['reads-delegate', 'delegate'],
  ['reads-page', 'page'],
])('the real denials of %s are classified as %s, and earn no second saving', async (name, reaction) => {
  const { observed, actual, policies } = await replay(recorded(name), ['spotify-shunt:overheadTokens=0']);
  expect([observed.denials, observed.reactions[reaction]]).toEqual([2, 2]);
  expect(policies[0].alreadyHooked).toBe(2);
  // The subagent of the delegating run reads whole files, which this policy would deny.
  if (reaction !== 'delegate') expect(policies[0].expectedUsd).toBe(actual.costUsd);
});

test('calls that a hook rewrote earn no second saving', async () => {
  const { actual, policies, observed } = await replay(recorded('output-curator'), ['curator', 'output-limit']);
  expect(observed.rewrites).toBe(14);
  expect(policies.map(({ expectedUsd }) => expectedUsd)).toEqual([actual.costUsd, actual.costUsd]);
});

test.each([
  [19, { pageShare: 1 / 4, pageShareFrom: 'default' }],
  [20, { pageShare: 5 / 20, pageShareFrom: 'observed' }],
])('with %i real denials the page share is %o', async (count, expected) => {
  const script = new Script();
  for (let index = 0; index < count; index++) {
    const window = (offset) => read(`f${index}.ts`, 500, { offset, limit: 250 });
    const search = { name: 'Grep', input: { pattern: 'x', path: `f${index}.ts` }, text: '1:x' };
    script.turns(denied(read(`f${index}.ts`, 500)), ...(index < 5 ? [window(1), window(251)] : [search, window(1)]));
  }
  const { assumptions, observed } = await replay(script.turn().file());
  expect(observed.reactions).toMatchObject({ page: 5, targeted: count - 5 });
  expect(assumptions).toMatchObject(expected);
});

test('harm counts files later edited, extra turns and their time', async () => {
  const edited = { name: 'Edit', input: { file_path: 'a.ts', old_string: 'a', new_string: 'b' }, text: 'Edited.' };
  const [{ harm }] = (await replay(sessionOf(read('a.ts', 800), read('b.ts', 400), edited), ['haiku-shunt'])).policies;
  expect(harm).toMatchObject({
    deniedFiles: 2,
    deniedFilesEdited: 1,
    extraTurns: { targeted: 8, window: 2, delegate: 3, page: 5 },
    extraSeconds: { targeted: 80, window: 20, delegate: 30, page: 50 },
  });
});

test('harm counts the error lines that a preview would hide', async () => {
  const output = `Error: early\n${source(400)}TypeError: late\nTypeError: late\nFAIL b.test.ts\nif err != nil {`;
  expect((await replay(sessionOf(bash('make', output)), ['output-limit'])).policies[0].harm.hiddenErrorLines).toBe(2);
});
