import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DEFAULT_POLICIES } from '../../src/policies/registry.ts';
import { randomSession } from '../support/random-session.ts';
import { audit, replay, total } from '../support/replay.ts';
import { scratch } from '../support/scratch.ts';

test('a policy that changes nothing gives the actual bill exactly', () =>
  fc.assert(
    fc.asyncProperty(randomSession(), async (script) => {
      const { actual, policies } = await replay(script.file(), [
        'haiku-shunt:minLines=99999,overheadTokens=0+curator:rawThreshold=999999',
      ]);
      expect([policies[0].expectedUsd, ...Object.values(policies[0].simulatedUsd)]).toEqual(
        Array(5).fill(actual.costUsd),
      );
    }),
  ));

test('reading a file twice, or files in another order, changes nothing', () =>
  fc.assert(
    fc.asyncProperty(randomSession('one'), randomSession('two'), async (one, two) => {
      const [a, b, fork] = [one.text(), two.text(), one.fork('three').idle(2).text()];
      const figures = async (files) => {
        const { actual, policies } = await replay(scratch(files), DEFAULT_POLICIES);
        return JSON.stringify({ actual, policies }, (_, value) =>
          typeof value === 'number' ? Number(value.toFixed(8)) : value,
        );
      };
      expect(await figures({ 'a.jsonl': fork, 'b.jsonl': b, 'c.jsonl': a, 'copy/d.jsonl': a })).toBe(
        await figures({ 'a.jsonl': a, 'b.jsonl': b, 'c.jsonl': fork }),
      );
    }),
    { numRuns: 40 },
  ));

test('calls never cost more than the bill, and its causes add up to it', () =>
  fc.assert(
    fc.asyncProperty(randomSession(), async (script) => {
      const file = script.file();
      const [{ actual, calls }, { causes }] = [await replay(file), await audit(file)];
      expect(total(calls)).toBeLessThanOrEqual(actual.costUsd);
      expect(total(causes)).toBeCloseTo(actual.costUsd, 9);
      expect(causes.filter(({ costUsd }) => costUsd < 0)).toEqual([]);
    }),
  ));

test('no policy saves more than the ceiling, which saves what the large results cost', () =>
  fc.assert(
    fc.asyncProperty(randomSession(), async (script) => {
      const { actual, policies, calls } = await replay(script.file(), DEFAULT_POLICIES);
      const ceiling = policies.at(-1).expectedUsd;
      expect(actual.costUsd - ceiling).toBeCloseTo(total(calls.filter((call) => call.policies.ceiling.replaced)), 9);
      for (const { simulatedUsd } of policies)
        expect(Math.min(...Object.values(simulatedUsd))).toBeGreaterThanOrEqual(ceiling - 1e-9);
    }),
  ));
