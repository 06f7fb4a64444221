import { readFileSync, symlinkSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { cleanOutput } from '../../src/policies/clean-output.ts';
import { curatorStage1 } from '../../src/policies/curator-stage1.ts';
import { lostLines } from '../../src/policy-contract/loses-lines.ts';
import { collect, replay } from '../support/replay.ts';
import { scratch } from '../support/scratch.ts';
import { bash, read, recorded, Script, sessionOf, source } from '../support/session.ts';

async function replacements(path, policy) {
  const collector = { collect: ({ policies }) => policies[0].outcomes.map(({ replacement }) => replacement) };
  return (await collect(path, collector, undefined, [policy])).details.flat();
}
const seq = (count) => Array.from({ length: count }, (_, index) => `${index + 1}\n`).join('');
const NOISE = 'compiling a module\n'.repeat(500);

describe('curator', () => {
  test.each([
    ['3\n4\n5\nx\nx\n', '[3 sequential integers 3..5]\nx [×2]\n'],
    ['1\n2\n9\n9\n', '1\n2\n9\n9\n'],
    ['0042', '42\n'],
    ['\x1b[1mup\x1b[0m\r\nup', 'up [×2]\n'],
    ['1%\r2%\n', '1%2%\n'],
  ])('stage 1 turns %j into %j', (input, output) => {
    expect(curatorStage1(input)).toBe(output);
  });

  test('seq 1 20000 goes from 108,894 bytes to 37', () => {
    expect([seq(20_000).length, curatorStage1(seq(20_000)).length]).toEqual([108_894, 37]);
  });

  test('leaves output at the threshold alone, and cleans failed commands with their exit code', async () => {
    const [atLimit, failed] = await replacements(
      sessionOf(bash('a', 'x'.repeat(8000)), bash('b', `Exit code 2\n${NOISE}`, { isError: true })),
      'curator',
    );
    expect(atLimit).toBeUndefined();
    expect(failed).toMatchObject({
      lossy: false,
      text: expect.stringMatching(/^Exit code 2\n.{60,80}\ncompiling a module \[×500\]\n$/),
    });
  });

  test("stage 2 is charged a whole client's fixed prompt", async () => {
    const file = new Script()
      .turn(bash('make', source(400), { tokens: 4000 }))
      .turn()
      .file();
    const bill = async (workerFloor) =>
      (await replay(file, ['curator'], { workerFloor })).policies[0].simulatedUsd.delegate;
    expect((await bill(14_600)) - (await bill(0))).toBeCloseTo((14_600 * 1.25) / 1e6, 9);
  });

  test('takes raw output from tool-results, or scales it up and says so', async () => {
    const text = `<persisted-output>\nOutput too large (106.3KB). Full output saved to: /gone/../b1.txt\n\nPreview (first 2KB):\n${seq(500)}...\n</persisted-output>`;
    const transcript = new Script().turn(bash('seq 20000', text)).text();
    const [exact] = await replacements(
      scratch({ 's1.jsonl': transcript, 's1/tool-results/b1.txt': seq(20_000) }),
      'curator',
    );
    expect(exact).toMatchObject({
      estimated: false,
      text: expect.stringContaining('[20000 sequential integers 1..20000]'),
    });
    const linked = scratch({ 's1.jsonl': transcript, 's1/tool-results/other.txt': seq(20_000) });
    symlinkSync('other.txt', `${linked}/s1/tool-results/b1.txt`);
    for (const folder of [scratch({ 's1.jsonl': transcript }), linked])
      expect((await replacements(folder, 'curator'))[0].estimated).toBe(true);
  });
});

describe('curator-plus', () => {
  const ok = 'waiting for the lock';
  test.each([
    [`${ok}\r\n${ok}\r\n${ok}\n`, `${ok} [×2]\r\n${ok}\n`],
    ['⠋ Installing\r⠙ Installing\rdone', '⠙ Installing\rdone'],
    ['\r[=>  ] 1/3 at 2MB/s\r[==> ] 2/3 at 3MB/s\r\n', '[==> ] 2/3 at 3MB/s\r\n'],
    ['10%\r50%\r100%\ndone', '100%\ndone'],
    ['5%\r10%\rerror: retry\r100%', '10%\rerror: retry\r100%'],
    ['\x1b[?25l\x1b]0;title\x07\x1b(Bplain\x1b[0m', 'plain'],
    ['007\n008\n009', '007\n008\n009'],
    ['a\na', 'a\na'],
    [seq(100), '[100 sequential integers 1..100]\n'],
  ])('turns %j into %j', (input, output) => {
    expect(cleanOutput(input)).toBe(output);
  });

  test.each([
    'id,name\r1,ann\r2,bob\r',
    '1,10%\r2,20%\r3,30%',
    '2020 10%\r2021 20%',
    '10%\r30%\r20%',
    '10% apples\r20% pears',
    '01/02/2026 ok\r02/02/2026 ok',
    '-same\r\n+same\n',
    `12:00:01 ${ok}\n12:00:02 ${ok}\n12:40:09 ${ok}\n12:40:10 ${ok}`,
  ])('leaves the data in %j as it is', (input) => {
    expect(cleanOutput(input)).toBe(input);
  });

  test.each([
    ['cat table.c', false],
    ['sed -n 1,900p src/log/table.c', false],
    ['cat build.log table.c', false],
    ['for f in $(ls); do cat $f; done', false],
    ['cat table.c | grep -v x', false],
    ['grep -A900 table table.c', false],
    ['jq . data.json', false],
    ['git show HEAD:table.c', false],
    ['git -C lib diff --word-diff', false],
    ['diff -y a b', false],
    ['tail -n 900 build.log', true],
    ['cat logs/*.log.1 /var/log/syslog', true],
    ['grep -A900 log table.c', false],
    ['grep compiling build.log', true],
    ['tr -d x < build.log', true],
    ['make | grep -v x | tail -n 900', true],
    ['cat a > b && make', true],
  ])('the output of %s is cleaned: %s', async (command, cleaned) => {
    const [replacement] = await replacements(sessionOf(bash(command, NOISE)), 'curator-plus');
    expect(replacement !== undefined).toBe(cleaned);
  });

  test.each(['\x1b[36m@@ -1,500 +1,500 @@\x1b[m', '1,500c1\n< a'])(
    'leaves a diff with %j alone, whatever printed it',
    async (hunk) => {
      expect(await replacements(sessionOf(bash('./check', `${hunk}\n${NOISE}`)), 'curator-plus')).toEqual([undefined]);
    },
  );

  const words = fc.constantFrom(
    'ok',
    'Error: disk',
    'FAILED test_a',
    'took 0.50s',
    '007',
    '-0',
    '1e3',
    '9007199254740993',
    '18446744073709551616',
    '',
    'é漢',
    ' 12',
  );
  const run = fc.oneof(
    fc.tuple(words, fc.integer({ min: 1, max: 30 })).map(([word, times]) => Array(times).fill(word)),
    fc
      .tuple(fc.integer({ min: -20, max: 20 }), fc.nat(40))
      .map(([from, length]) => Array.from({ length }, (_, at) => `${from + at}`)),
    fc
      .tuple(words, fc.nat(9))
      .map(([word, length]) => Array.from({ length }, (_, at) => `2026-01-01T10:00:0${at}Z step ${word}`)),
  );
  const output = fc.array(run, { maxLength: 8 }).map((runs) => runs.flat());
  const dressed = (lines) => lines.map((line, at) => (at % 3 ? line : `\x1b[31m${line}\x1b[0m`)).join('\n');

  test('unfolding gives back every line and every line end', () => {
    const unfold = (line) => {
      const [, from, to] = /^\[\d+ sequential integers (-?\d+)\.\.(-?\d+)\]$/.exec(line) ?? [];
      if (from) return Array.from({ length: to - from + 1 }, (_, at) => `${Number(from) + at}`);
      const [, text = line, times = 1] = /^(.*) \[×(\d+)\]$/.exec(line) ?? [];
      return Array(Number(times)).fill(text);
    };
    fc.assert(
      fc.property(output, fc.constantFrom('\n', '\r\n', '\r'), (lines, end) => {
        const cleaned = cleanOutput(`${dressed(lines)}\nend`.replaceAll('\n', end));
        expect(cleaned.split(end).flatMap(unfold).join('\n')).toBe(`${lines.join('\n')}\nend`);
      }),
    );
  });

  test('is never judged lossy, so the exported plugin is priced as the built-in is', () => {
    const unit = fc.constantFrom(
      '\x1b[1m',
      '\r',
      '\n',
      '\n',
      '1',
      '2',
      '%',
      '/',
      ' ',
      'a long enough line\n',
      ' [×2]',
      '⠋',
    );
    fc.assert(
      fc.property(fc.oneof(output.map(dressed), fc.string({ unit, maxLength: 60, size: 'max' })), (text) => {
        expect(lostLines(text, cleanOutput(text))).toEqual([]);
      }),
    );
  });

  test('never loses a distinct error line', () => {
    fc.assert(
      fc.property(output, (lines) =>
        lines.filter((line) => /Error|FAILED/.test(line)).every((line) => cleanOutput(dressed(lines)).includes(line)),
      ),
    );
  });

  test('never makes an output longer', async () => {
    const text = fc.oneof(
      output.map(dressed),
      fc.string({
        unit: fc.constantFrom('\x1b', '[', ']', '\r', '\n', '1', '2', 'm', 'error', '×', ' '),
        maxLength: 60,
      }),
    );
    fc.assert(fc.property(text, (input) => Buffer.byteLength(cleanOutput(input)) <= Buffer.byteLength(input)));
    await fc.assert(
      fc.asyncProperty(text, async (input) => {
        const [replacement] = await replacements(sessionOf(bash('x', input)), 'curator-plus:rawThreshold=0');
        expect(replacement?.bytes ?? 0).toBeLessThanOrEqual(Buffer.byteLength(input));
      }),
    );
  });

  test('touches only successful output that it can shorten', async () => {
    const found = await replacements(
      sessionOf(bash('a', NOISE), bash('b', `Exit code 1\n${NOISE}`, { isError: true }), bash('c', source(400))),
      'curator-plus',
    );
    expect(found.map((replacement) => replacement?.reason)).toEqual(['cleaned', undefined, undefined]);
  });
});

test("output-limit's preview is within 5% of the real client's, and smaller output is untouched", async () => {
  const real = JSON.parse(readFileSync(`${recorded('output-limit')}/truth.json`, 'utf8')).results[1].chars;
  const { calls } = await replay('transcripts/noisy-output.jsonl');
  const preview = (await replacements('transcripts/noisy-output.jsonl', 'output-limit:chars=8000'))[
    calls.findIndex(({ command }) => command === 'head -c 12000 logs/varied.log')
  ];
  expect(Math.abs(preview.text.length / real - 1)).toBeLessThan(0.05);
  expect(await replacements(recorded('output-limit'), 'output-limit:chars=8000')).toEqual([undefined, undefined]);
});

test('steering needs no denied turn, scales with compliance, and gets no verdict', async () => {
  const file = new Script()
    .turn(read('a.ts', 1000, { tokens: 12_000 }))
    .idle(3)
    .file();
  const { actual, policies } = await replay(file, [
    'steering:compliance=1,overheadTokens=0',
    'steering:overheadTokens=0',
    'ceiling',
  ]);
  const saved = policies.map(({ simulatedUsd }) => actual.costUsd - simulatedUsd.window);
  expect(saved[0]).toBeCloseTo(((12_000 - 1440) * 5.4) / 1e6, 9);
  expect(saved[1]).toBeCloseTo(saved[0] / 2, 9);
  expect(saved[2]).toBeCloseTo((12_000 * 5.4) / 1e6, 9);
  expect(policies.map(({ verdict }) => verdict)).toEqual([null, null, null]);
});

test('a call that one part denies is not cleaned by the other', async () => {
  const file = sessionOf(bash('cat build.log', NOISE), bash('make', NOISE));
  const { policies } = await replay(file, ['curator-plus', 'haiku-shunt+curator-plus', 'curator-plus+haiku-shunt']);
  expect(policies.map(({ denials, replaced }) => [denials, replaced])).toEqual([
    [0, 2],
    [1, 1],
    [1, 1],
  ]);
});

test('the parts of a+b meet on one output as they do in the client, in either order', async () => {
  // 9,500 bytes are over the limit, so the client previews them before the hook can clean them. 5,700 stay inline.
  const file = sessionOf(bash('make', NOISE), bash('make', NOISE.slice(0, 5700)));
  const parts = ['curator-plus:rawThreshold=1000', 'output-limit'];
  const reasons = async (policy) => (await replacements(file, policy)).map((replacement) => replacement?.reason);
  expect(await reasons(parts[0])).toEqual(['cleaned', 'cleaned']);
  const orders = [parts.join('+'), parts.toReversed().join('+')];
  for (const policy of orders) expect(await reasons(policy)).toEqual(['previewed', 'cleaned']);
  const { policies } = await replay('transcripts', ['curator-plus+output-limit', 'output-limit+curator-plus']);
  expect(policies[0].replaced).toBeGreaterThan(0);
  expect(policies[0].simulatedUsd).toEqual(policies[1].simulatedUsd);
});

test('output-limit keeps only the start of a failed command, as the real client does', async () => {
  // Claude Code 2.1.358 gave 4,012 characters for such a command at this setting.
  const file = sessionOf(bash('make', `Exit code 1\n${source(300)}Error: at the end`, { isError: true }));
  expect(await replacements(file, 'output-limit:chars=4000')).toMatchObject([{ bytes: 4012, lossy: true }]);
  expect((await replay(file, ['output-limit:chars=4000'])).policies[0].harm.hiddenErrorLines).toBe(1);
});
