// An unreachable bound: every large result vanishes, and the model needs nothing in its place.
import { definePolicy } from '../policy-contract/define-policy.ts';

export const ceiling = definePolicy<{ minLines: number; minBytes: number }>({
  name: 'ceiling',
  about: 'A bound, not a hook: every result over either threshold vanishes for free.',
  options: {
    minLines: { default: 350, about: 'Results with more lines than this vanish' },
    minBytes: { default: 8000, about: 'So do results with more bytes than this' },
  },
  traits: () => ({ reference: true }),
  install: () => ({ kind: 'none', why: 'it is a bound, not a hook', nearest: 'haiku-shunt' }),
  after(_call, output, { options: { minLines, minBytes } }) {
    const { lines, bytes } = output.raw ?? output;
    const large = Math.max(lines, output.printed?.minLines ?? 0) > minLines || bytes > minBytes;
    return large ? { replacement: { kind: 'vanished', reason: 'over-thresholds' } } : undefined;
  },
});
