import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Warnings } from '../../src/base/warnings.ts';
import { pack, unpack } from '../../src/history/entry.ts';
import { BUILT_IN_PRICES, Prices } from '../../src/pricing/prices.ts';
import { recordSession } from '../../src/record/record-session.ts';
import { prepareReplay } from '../../src/record/replay-session.ts';
import { findFiles } from '../../src/transcript/find-files.ts';
import { readSession } from '../../src/transcript/read-session.ts';
import { randomSession } from '../support/random-session.ts';
import { planOf } from '../support/replay.ts';
import { recorded } from '../support/session.ts';

async function expectRoundTrip(path) {
  const warnings = new Warnings();
  const session = await readSession(await findFiles([path], warnings), warnings, false);
  const { trace, details } = recordSession(await prepareReplay(session, planOf([])), new Prices(BUILT_IN_PRICES), []);
  expect(unpack(pack(trace))).toEqual(trace);
  expect(unpack(pack(details))).toEqual(details);
}

test('a record comes back from its packing as it was', async () => {
  for (const name of ['resume-fork-compact', 'reads-delegate', 'hook-events']) await expectRoundTrip(recorded(name));
  await fc.assert(
    fc.asyncProperty(randomSession(), (script) => expectRoundTrip(script.file())),
    { numRuns: 30 },
  );
});
