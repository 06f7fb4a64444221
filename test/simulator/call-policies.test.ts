import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { replay } from '../support/replay.ts';
import { scratchFile } from '../support/scratch.ts';
import { bash, denied, edit, read, recorded, Script, source, toJsonl } from '../support/session.ts';

const small = () => read('a.ts', 100, { tokens: 1000 });
const perMillion = (costUsd, tokens) => Number(((costUsd * 1e6) / tokens).toFixed(6));

describe('carrying a result', () => {
  const rates = async (script) => perMillion((await replay(script.file())).calls[0].costUsd, 1000);

  test.each([
    ['is one write and then reads', () => new Script().turn(small()).idle(4), 5 + 3 * 0.2],
    ['is written at the TTL in use', () => new Script({ ttl: '1h' }).turn(small()).idle(2), 8 + 0.2],
    [
      'is written again at a miss',
      () => new Script().turn(small()).idle(2).turn([], { miss: true }).idle(1),
      5 + 0.2 + 5 + 0.2,
    ],
    [
      "takes a new model's rates",
      () => new Script().turn(small()).idle(1).turn([], { miss: true, model: 'claude-haiku-4-5' }),
      5 + 1.25,
    ],
    ['ends at a compaction', () => new Script().turn(small()).idle(2).compact().idle(5), 5 + 0.2],
    [
      'ends when the prompt shrinks enough',
      () => new Script().turn(small()).idle(2).turn([], { shrinkBy: 4000 }).idle(3),
      5 + 0.2,
    ],
    ['costs nothing when no request follows', () => new Script().turn(small()), 0],
  ])('%s', async (_, script, expected) => {
    expect(await rates(script())).toBeCloseTo(expected, 6);
  });

  test('ends at a rewind', async () => {
    const script = new Script().turn();
    const before = script.mark();
    expect(await rates(script.turn(small()).idle(2).rewind(before).idle(5))).toBe(5 + 0.2);
  });

  test("goes on for a parallel result that is nobody's ancestor", async () => {
    const { rows } = new Script().turn([small(), small()]).idle(2);
    rows[3].parentUuid = rows[1].uuid;
    const { calls } = await replay(scratchFile('s.jsonl', toJsonl(rows)));
    expect(calls.map(({ costUsd }) => perMillion(costUsd, 1000))).toEqual([5.2, 5.2]);
  });

  test('counts only the requests in the date range', async () => {
    const file = new Script().turn().turn(small()).idle(3).file();
    const { calls, actual } = await replay(file, [], { selection: { untilMs: Date.parse('2026-06-01T12:00:45Z') } });
    expect([actual.requests, perMillion(calls[0].costUsd, 1000)]).toEqual([4, 5.2]);
  });
});

test.each([
  ['claude-opus-4-6', 3],
  ['claude-opus-4-7', 2.33],
])('a result that nothing measures is sized for %s at %f bytes a token', async (model, bytesPerToken) => {
  const { calls } = await replay(new Script({ model }).turn(bash('make', 'x'.repeat(6976))).file());
  expect(calls[0]).toMatchObject({ tokens: Math.round(7000 / bytesPerToken), tokensMeasured: false });
});

test("implausible growth is not believed, and the session's own ratio is used", async () => {
  const output = 'x'.repeat(3976);
  const { calls } = await replay(
    new Script()
      .turns(bash('a', output, { tokens: 2000 }), bash('b', output, { tokens: 50_000 }))
      .turn()
      .file(),
  );
  expect(calls).toMatchObject([
    { tokens: 2000, tokensMeasured: true },
    { tokens: 2000, tokensMeasured: false },
  ]);
});

describe('a simulated bill equals the bill of a session that really did that', () => {
  const SHUNT = 'spotify-shunt:overheadTokens=0';
  const LINES = 1000;
  const big = () => read('a.ts', LINES, { content: `${'x'.repeat(31)}\n`.repeat(LINES) });
  const PER_LINE = (big().text.length + 24) / 3 / LINES;
  const lines = (count) => read('a.ts', count, { tokens: Math.round(count * PER_LINE) });
  // Every text here is three bytes a token, so the sizes do not depend on how the product estimates them.
  const denial = (call = big()) => denied(call, 'x'.repeat(223));
  const other = (tokens) => bash('x', 'y'.repeat(tokens * 3), { tokens });
  // 3,000 characters in all, at 2.33 a token.
  const searches = () => [other(644), other(644)];
  const expectSame = async (control, hooked, reaction, options = {}) => {
    const { policies } = await replay(control.file(), [SHUNT], { worker: 'claude-haiku-4-5', ...options });
    const exact = hooked.rows
      .flatMap(({ message }) => message?.usage ?? [])
      .reduce(
        (usd, used) => usd + (used.cache_read_input_tokens * 0.2 + used.cache_creation_input_tokens * 5 + 2000) / 1e6,
        0,
      );
    expect(policies[0].simulatedUsd[reaction]).toBeCloseTo(exact + (options.workerUsd ?? 0), 4);
  };
  const control = () => new Script().turn(big());
  const hooked = (...turns) => new Script().turns(denial(), ...turns);

  test('window', () => expectSame(control().idle(5), hooked(lines(120)).idle(5), 'window'));
  test('a wider window', () =>
    expectSame(control().idle(5), hooked(lines(300)).idle(5), 'window', { windowLines: 300 }));
  test('page', () => expectSame(control().idle(5), hooked(lines(350), lines(350), lines(300)).idle(5), 'page'));
  test('targeted', () =>
    expectSame(control().idle(5), hooked(...searches(), lines(100), lines(100)).idle(5), 'targeted'));
  test('delegate', () =>
    expectSame(control().idle(5), hooked(other(780)).idle(5), 'delegate', {
      workerUsd: ((14_600 + PER_LINE * LINES) * 1.25 + 500 * 5) / 1e6,
    }));

  test('targeted, with windows merged around later edits', () => {
    const edits = [edit('a.ts', 200), edit('a.ts', 240), edit('a.ts', 800)];
    return expectSame(
      control()
        .turns(...edits)
        .turn(),
      hooked(...searches(), lines(140), lines(140), ...edits).turn(),
      'targeted',
    );
  });

  test('a miss later on', () =>
    expectSame(
      control().idle(2).turn([], { miss: true }).idle(2),
      hooked(lines(120)).idle(2).turn([], { miss: true }).idle(2),
      'window',
    ));

  test('a miss right after the denial', () =>
    expectSame(
      control().turn([], { miss: true }).idle(2),
      hooked(lines(120)).turn([], { miss: true }).idle(2),
      'window',
    ));

  test('two denials in one turn share their extra turn', () =>
    expectSame(
      new Script().turn([big(), big()]).idle(3),
      new Script()
        .turn([denial(), denial()])
        .turn([lines(120), lines(120)])
        .idle(3),
      'window',
    ));

  test('a second worker within five minutes reads most of its prompt from the cache', () => {
    const workerUsd =
      ((14_600 + PER_LINE * LINES) * 1.25 + (PER_LINE * LINES + 2920) * 1.25 + 11_680 * 0.1 + 2 * 500 * 5) / 1e6;
    return expectSame(control().turn(big()).turn(), hooked(other(780), denial(), other(780)).turn(), 'delegate', {
      workerUsd,
    });
  });
});

describe('after a lossy replacement', () => {
  const file = () =>
    new Script()
      .turn(bash('make', source(900)))
      .idle(2)
      .file();
  const result = async (options) => (await replay(file(), ['output-limit'], options)).policies[0];

  test('the model goes back 40% of the time, for two turns, whatever the page share', async () => {
    const { harm, expectedUsd, simulatedUsd } = await result({ pageShare: 1 });
    expect(harm.extraTurns.targeted).toBeCloseTo(0.8, 9);
    expect(expectedUsd).toBe(simulatedUsd.targeted);
  });

  test('--refetch 0 means that it never does', async () => {
    const { harm, expectedUsd, simulatedUsd } = await result({ refetch: 0 });
    expect(harm.extraTurns).toEqual({ targeted: 0, window: 0, delegate: 0, page: 0 });
    expect(expectedUsd).toBe(simulatedUsd.delegate);
  });
});

test('from 20 real denials on, the turns after one are those that the history shows', async () => {
  const turnsAfter = async (denials) => {
    const script = new Script();
    for (let at = 0; at < denials; at++) {
      const file = `f${at}.ts`;
      const search = { name: 'Grep', input: { pattern: 'x', path: file }, text: '1:x' };
      script.turns(denied(read(file, 900)), search, search, read(file, 900, { limit: 50 })).idle(3);
    }
    const { policies } = await replay(script.turn(read('last.ts', 900)).turn().file(), ['spotify-shunt']);
    return policies[0].harm.extraTurns.targeted;
  };
  expect([await turnsAfter(19), await turnsAfter(20)]).toEqual([4, 3]);
});

test('standing text is written once and read on every later request', async () => {
  const { actual, policies } = await replay(new Script().idle(4).file(), ['spotify-shunt:overheadTokens=1000']);
  expect(perMillion(policies[0].expectedUsd - actual.costUsd, 1000)).toBe(5 + 3 * 0.2);
});

test('lines first printed by cat gain two tokens each when they are fetched again', async () => {
  const file = new Script()
    .turn(bash('cat a.ts', source(700), { tokens: 7000 }))
    .turn()
    .file();
  const bill = async (windowLines) =>
    (await replay(file, ['haiku-shunt'], { windowLines })).policies[0].simulatedUsd.window;
  expect((await bill(120)) - (await bill(20))).toBeCloseTo((100 * (10 + 2) * 5) / 1e6, 9);
});

test('a denied call that had failed gets no reaction', async () => {
  const file = new Script()
    .turns(read('a.ts', 900, { limit: 1 }), bash('head -5 a.ts', 'Exit code 1\nno', { isError: true }))
    .turn()
    .file();
  const [{ denials, harm }] = (await replay(file, ['spotify-shunt'])).policies;
  expect([denials, harm.extraTurns]).toEqual([1, { targeted: 0, window: 0, delegate: 0, page: 0 }]);
});

test("of a compound command, only the file's share is withheld", async () => {
  const file = new Script()
    .turns(read('a.ts', 400), bash('cat a.ts; make', source(400) + source(400, 'other'), { tokens: 8000 }))
    .turn()
    .file();
  const [{ tokens }] = (await replay(file, ['haiku-shunt'])).policies;
  expect(tokens.affected - (await replay(file)).calls[0].tokens).toBeCloseTo(4000, -1);
});

test("reads of a denied preview's saved file leave the ledger", async () => {
  const saved = '/home/dev/.claude/projects/p/s1/tool-results/b1.txt';
  const text = `<persisted-output>\nOutput too large (58.6KB). Full output saved to: ${saved}\n\nPreview (first 2KB):\n${source(66)}...\n</persisted-output>`;
  const preview = bash('cat a.ts', text, {
    detail: { stdout: source(1000), persistedOutputSize: 60_000 },
    tokens: 700,
  });
  const file = new Script()
    .turns(preview, read(saved, 2000, { limit: 100, tokens: 1100 }))
    .turn()
    .file();
  const [{ tokens, harm }] = (await replay(file, ['haiku-shunt'])).policies;
  expect([tokens.affected, harm.extraTurns.page]).toEqual([1800, Math.ceil(2000 / 350)]);
});

const billOf = (name) => JSON.parse(readFileSync(`${recorded(name)}/truth.json`, 'utf8')).costUsd;

test.each([
  ['reads-window', recorded('reads-control'), 'spotify-shunt:overheadTokens=0', 'window'],
  ['reads-page', recorded('reads-control'), 'spotify-shunt:overheadTokens=0', 'page'],
  ['reads-delegate', recorded('reads-control'), 'spotify-shunt:overheadTokens=0', 'delegate'],
  ['output-curator', 'transcripts/noisy-output.jsonl', 'curator:stage2=false', 'targeted'],
])(
  "the real client's bill for %s is predicted within a hundredth of the control",
  async (hooked, control, policy, reaction) => {
    const { actual, policies } = await replay(control, [policy], { worker: 'claude-haiku-4-5' });
    expect(Math.abs(policies[0].simulatedUsd[reaction] - billOf(hooked)) / actual.costUsd).toBeLessThan(0.01);
  },
);

// The real client's bills for the same scripts, with Spotify's plugin or the setting in place.
test.each([
  ['cat, then a window', recorded('cat-control'), 'spotify-shunt', 'window', 0.214273],
  ['cat, then paging', recorded('cat-control'), 'spotify-shunt', 'page', 0.334345],
  ['bashOutputMaxChars', 'transcripts/noisy-output.jsonl', 'output-limit', 'delegate', 0.293299],
])('%s is predicted within a hundredth of the control', async (_, control, policy, reaction, realUsd) => {
  const { actual, policies } = await replay(control, [policy]);
  expect(Math.abs(policies[0].simulatedUsd[reaction] - realUsd) / actual.costUsd).toBeLessThan(0.01);
});
