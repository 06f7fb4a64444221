import fc from 'fast-check';
import { bash, edit, read, Script, source, write } from './session.ts';

const file = fc.constantFrom('a.ts', 'b.ts', 'c.ts');
const lines = fc.constantFrom(5, 200, 400, 900);
const call = fc.oneof(
  fc.tuple(file, lines).map(([name, count]) => read(name, count)),
  fc.tuple(file, lines).map(([name, count]) => read(name, count, { offset: 2, limit: 3 })),
  fc.tuple(file, lines).map(([name, count]) => bash(`cat ${name}`, source(count))),
  lines.map((count) => bash('for f in *.ts; do cat $f; done', source(count))),
  lines.map((count) => bash('make', 'compiling a module\n'.repeat(count))),
  file.map((name) => edit(name, 50)),
  fc.tuple(file, lines).map(([name, count]) => write(name, source(count))),
);
const move = fc.record({
  calls: fc.array(call, { maxLength: 3 }),
  event: fc.constantFrom('', '', '', '', 'miss', 'compact', 'rewind', 'shrink', 'switch'),
});

/** Sessions with parallel calls, misses, compactions, rewinds, dropped tokens and model switches. */
export function randomSession(id = 's1') {
  return fc.tuple(fc.array(move, { minLength: 1, maxLength: 10 }), fc.constantFrom('5m', '1h')).map(([moves, ttl]) => {
    const script = new Script({ id, ttl }).turn();
    const start = script.mark();
    for (const { calls, event } of moves) {
      if (event === 'compact') script.compact();
      if (event === 'rewind') script.rewind(start);
      script.turn(calls, {
        miss: event === 'miss' || event === 'switch',
        shrinkBy: event === 'shrink' ? 700 : 0,
        model: event === 'switch' ? 'claude-haiku-5-5' : undefined,
      });
    }
    return script.turn();
  });
}
