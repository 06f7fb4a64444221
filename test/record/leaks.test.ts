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
  ['jq . big.json', 'text-tool'],
  ["jq -S '.data.items' big.json", 'text-tool'],
  ['yq big.yaml', 'text-tool'],
  ['python3 -m json.tool big.json', 'text-tool'],
  ['cat big.json | python3 -m json.tool', 'text-tool'],
  ["grep -Ev '^(#|$)' big.conf", 'text-tool'],
  ['zcat big.gz | cut -c1-200', 'text-tool'],
  ['cat big.ts | expand | fold -w 200', 'text-tool'],
  ['tr -d "\\r" < big.ts', 'text-tool'],
  ['dd if=big.ts 2>/dev/null', 'text-tool'],
  ['echo "$(<big.ts)"', 'substitution'],
  ['text=$(cat big.ts); printf "%s" "$text"', 'substitution'],
  ['while read -r l; do echo "$l"; done < big.ts', 'loop'],
  ['rtk read big.ts', 'wrapper'],
  ['rtk -v proxy cat big.ts', 'wrapper'],
  ['rtk proxy "head -n 400 big.ts"', 'wrapper'],
  ['rtk nl big.ts | cut -c1-99', 'wrapper'],
  ['for f in a b; do rtk read $f; done', 'loop'],
  ['uv run python -mjson.tool big.json', 'wrapper'],
  ["grep '^#' -v big.conf", 'text-tool'],
  ["awk '!/^#/' big.conf", 'text-tool'],
  ['unzip -p a.jar big.txt', 'text-tool'],
  ['tar -xzOf a.tgz big.txt', 'text-tool'],
  ['diff /dev/null big.ts', 'text-tool'],
  ['git blame big.ts', 'git-show'],
  ["perl -pe 's/a/b/' big.ts", 'interpreter'],
  [`python3 -c "print(json.dumps(json.load(open('big.json')), indent=2))"`, 'interpreter'],
  ['uv run pytest', null],
  ['tar -tf a.tgz', null],
  ['diff a.ts big.ts', null],
  ['rtk proxy make test', null],
  ['rtk git log', null],
  ['make | cut -c1-200 | grep -v PASS | sort', null],
  ['curl -s localhost | jq .', null],
  ['echo "$BODY" | python3 -m json.tool', null],
  ["jq '.[].name' big.json", null],
  ['cut -d, -f2 big.csv', null],
  ['sort big.ts | uniq -c', null],
  ['while read -r l; do make "$l"; done < big.ts', null],
  ['ls | while read f; do echo "$f"; done', null],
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

test('a filter that changes the layout says nothing of the size of its file', async () => {
  const outcomes = (
    await replay(sessionOf(bash('head -2 a.json', source(2)), bash('jq . a.json', source(400))), ['spotify-shunt'])
  ).calls;
  expect(outcomes[0].policies['spotify-shunt'].decision).toBe('undetermined');
});

test("rtk's own commands are not taken for the silent programs of those names", async () => {
  expect(await outcomeOf('spotify-shunt', bash('cd .; cat x.ts; rtk test make', source(500)))).toMatchObject({
    leak: null,
  });
});

const whole = read('big.ts', 400);
const decorated = (decorate) => source(400).replace(/^.+/gm, decorate);
let number = 0;

test.each([
  ['its text', whole, './show big.ts', source(400), 'leak'],
  ['its text amid other output', whole, 'make && ./show ./big.ts', `built\n${source(400)}done`, 'leak'],
  ['most of its text', read('big.ts', 900), `ruby -e 'puts IO.readlines("big.ts")[0,400]'`, source(400), 'leak'],
  ['its text in colour', whole, 'pygmentize big.ts', decorated((line) => `\x1b[33m${line}\x1b[0m`), 'leak'],
  ['its text with numbers', read('big.ts', 900), 'view big.ts', decorated((line) => `${++number}: ${line}`), 'leak'],
  [
    'a window of it',
    read('big.ts', 400, { offset: 90, limit: 9 }),
    'annotate big.ts',
    decorated((line) => `ab12 (Al) ${line}`),
    'leak',
  ],
  ['only its length', bash('wc -l big.ts', '400 big.ts'), './show big.ts', source(400), 'possibleLeak'],
  ['other text of its length', whole, 'node big.ts', source(400, 'other'), undefined],
  ['text that a window contradicts', read('big.ts', 400, { limit: 9 }), 'node big.ts', source(400, 'other'), undefined],
  ['a short quotation', whole, 'lint big.ts', source(30) + source(400, 'other'), undefined],
  ['its text, where the command does not name it', whole, 'make test', source(400), undefined],
  ['its text, which the command wrote', whole, 'make | tee big.ts', source(400), undefined],
  ['every line, found by a search', whole, 'grep value big.ts', source(400), undefined],
  ['a diff of it', whole, 'git diff big.ts', `@@ -1,400 +0,0 @@\n${decorated((line) => `-${line}`)}`, undefined],
])('output that holds %s', async (_, before, command, output, found) => {
  expect(await outcomeOf('spotify-shunt', before, bash(command, output))).toMatchObject({
    leak: found === 'leak' ? 'other-program' : null,
    possibleLeak: found === 'possibleLeak' ? 'other-program' : null,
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
