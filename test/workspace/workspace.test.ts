import { expect, test } from 'vitest';
import { replay } from '../support/replay.ts';
import { scratch } from '../support/scratch.ts';
import { bash, edit, read, Script, sessionOf, source, write } from '../support/session.ts';

// spotify-shunt denies this if, and only if, a.ts has over 350 lines. It prints too little to tell by itself.
const probe = bash('head -2 a.ts', source(2));
const withoutDetail = (call, text = call.text) => ({ ...call, text, detail: undefined });
const large = read('a.ts', 400);

test.each([
  ['nothing else', [probe], 'undetermined'],
  ['an earlier window', [read('a.ts', 400, { limit: 3 }), probe], 'deny'],
  ['a later Read', [probe, large], 'deny'],
  ['a later Read, after an Edit', [probe, edit('a.ts', 5), large], 'undetermined'],
  ['a later Read, after a redirect', [probe, bash('make > a.ts'), large], 'undetermined'],
  ['an earlier Read, before git checkout', [large, bash('git checkout main'), probe], 'undetermined'],
  ['an earlier Read, before sed -i', [large, bash('sed -i 1d *.ts'), probe], 'undetermined'],
  ['exactly 350 lines', [read('a.ts', 350), probe], 'allow'],
  ['an Edit that adds the 351st line', [read('a.ts', 350), edit('a.ts', 5, 'a', 'a\nb'), probe], 'deny'],
  ['a Write', [large, write('a.ts', source(10)), probe], 'allow'],
  ['a lone cat', [bash('cat a.ts', source(400)), probe], 'deny'],
  ['a command that printed 80 lines', [bash('cat a.ts b.ts; make', source(80)), probe], 'allow'],
  ['a cat that may not have run', [bash('true || cat a.ts', ''), probe], 'undetermined'],
  ['what head printed', [bash('head -n 360 a.ts', source(360)), probe], 'deny'],
  ['a head that ran out of lines', [bash('head -n 360 a.ts', source(30)), probe], 'allow'],
  ['wc -l', [bash('wc -l *.ts', '  400 a.ts\n    3 b.ts\n  403 total'), probe], 'deny'],
  ['numbered text alone', [withoutDetail(large), probe], 'deny'],
  [
    'numbered text in the old form',
    [
      withoutDetail(
        large,
        `${large.text.replace(/^(\d+)\t/gm, (_, n) => `${n.padStart(6)}→`)}\n\n<system-reminder>\nx\n</system-reminder>`,
      ),
      probe,
    ],
    'deny',
  ],
  [
    'a missing file',
    [
      bash('head -2 a.ts', "Exit code 1\nhead: cannot open 'a.ts' for reading: No such file or directory", {
        isError: true,
      }),
    ],
    'allow',
  ],
])('what is known from %s', async (_, calls, decision) => {
  const found = await replay(sessionOf(...calls), ['spotify-shunt']);
  expect(found.calls.find(({ command }) => command === probe.input.command).policies['spotify-shunt'].decision).toBe(
    decision,
  );
});

test("a subagent's Read tells the main thread's file", async () => {
  const folder = scratch({
    's1.jsonl': new Script().turn(probe).text(),
    's1/subagents/agent-a.jsonl': new Script({ agentId: 'a' }).turn(read('a.ts', 400, { limit: 1 })).text(),
  });
  expect((await replay(folder, ['spotify-shunt'])).policies[0].denials).toBe(1);
});

test('a Windows path is one file, however it is spelled', async () => {
  const file = new Script({ cwd: 'C:\\shop' })
    .turns(read('C:\\shop\\a.ts', 400, { limit: 1 }), probe, bash('head -2 /c/shop/a.ts', source(2)))
    .file();
  expect((await replay(file, ['spotify-shunt'])).policies[0].denials).toBe(2);
});

test("today's disk is never looked at", async () => {
  const cwd = scratch({ 'a.ts': source(900) });
  expect((await replay(new Script({ cwd }).turn(probe).file(), ['spotify-shunt'])).policies[0]).toMatchObject({
    denials: 0,
    undetermined: 1,
  });
});

test('an undetermined call is priced as allowed, and its dollars are shown', async () => {
  const { actual, policies, calls } = await replay(sessionOf(probe), ['spotify-shunt:overheadTokens=0']);
  expect(policies[0]).toMatchObject({ expectedUsd: actual.costUsd, undeterminedUsd: calls[0].costUsd });
});
