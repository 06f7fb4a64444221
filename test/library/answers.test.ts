import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkAfterwards, checkDecision } from '../../src/user-policy/check-answers.ts';

const call = { tool: 'Read', input: {} };

test('whatever the reason, a denial tells the model something and its label holds no path', () => {
  fc.assert(
    fc.property(fc.option(fc.string(), { nil: undefined }), fc.string(), (message, words) => {
      const checked = checkDecision({ decision: 'deny', reason: `${words}/a.ts`, message }, call);
      expect(checked.reason).toBe('policy-deny');
      expect(checked.message).toBe(`[hookreplay] ${message || `${words}/a.ts`}`);
    }),
  );
});

test('a value that is no decision is never taken for one', () => {
  const others = fc.anything().filter((value) => value !== undefined);
  fc.assert(fc.property(others, (value) => void expect(() => checkDecision(value, call)).toThrow(/must return/)));
});

test('a replacement is priced by its text, whatever size and loss it claims', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme' }), fc.nat(), (text, bytes) => {
      const answer = { replacement: { kind: 'text', text, bytes, lossy: false } };
      const { replacement } = checkAfterwards(answer, call, { text: 'error: the disk is full\nsecond line of output' });
      expect([replacement.bytes, replacement.lossy]).toEqual([new TextEncoder().encode(text).length, true]);
    }),
  );
});
