import fc from 'fast-check';
import { scratch } from '../support/scratch.ts';
import { bash, Script, START_MS } from '../support/session.ts';

export const DAY_MS = 86_400_000;

export function folderOf(scripts, prefix = '', more = {}) {
  return scratch({
    ...Object.fromEntries(scripts.map((script) => [`${prefix}${script.id}.jsonl`, script.text()])),
    ...more,
  });
}

export function onDay(day, options = {}) {
  return new Script({ id: `d${day}`, startMs: START_MS + day * DAY_MS, ...options });
}

/** Empty turns this many seconds apart. The cache is missed wherever it has expired. */
export function paced(script, turns, afterSeconds) {
  const miss = afterSeconds > (script.ttl === '5m' ? 300 : 3600);
  for (let turn = 0; turn < turns; turn++) script.turn([], { afterSeconds, miss });
  return script;
}

/** The context grows by `tokens` a turn, and then stays for `stay` turns. */
export function growing(script, turns, tokens, stay = 0) {
  for (let turn = 0; turn < turns; turn++) script.turn(bash('make', 'ok', { tokens: tokens - 100 }));
  return script.idle(stay + 1);
}

/** Three sessions of at least 102 requests in all, with long contexts, breaks and large outputs. */
export const randomHistory = fc
  .array(
    fc.record({
      ttl: fc.constantFrom('5m', '1h'),
      version: fc.constantFrom('2.1.100', '2.1.358'),
      turns: fc.array(
        fc.tuple(fc.constantFrom(300, 4000, 20_000), fc.constantFrom(10, 10, 10, 600, 5000), fc.boolean()),
        {
          minLength: 33,
          maxLength: 50,
        },
      ),
    }),
    { minLength: 3, maxLength: 3 },
  )
  .map((sessions) =>
    sessions.map(({ ttl, version, turns }, day) => {
      const script = onDay(day * 4, { ttl });
      for (const [tokens, afterSeconds, noisy] of turns) {
        const output = noisy && tokens === 4000 ? 'compiling\n'.repeat(1200) : 'ok';
        script.turn(bash('make', output, { tokens }), {
          afterSeconds,
          miss: afterSeconds > (ttl === '5m' ? 300 : 3600),
        });
      }
      for (const row of script.turn().rows) row.version = version;
      return script;
    }),
  );
