// A habit: /compact before a break, while the cache is warm, so that the return writes a summary and not the whole context.
import { definePolicy } from '../policy-contract/define-policy.ts';
import type { Edit } from '../simulator/edit.ts';
import { kindOf, TTL_MS } from '../simulator/trace.ts';
import { COST_OPTIONS, type CostOptions, compactionNotes, costsOf, resolveCosts } from './compaction-costs.ts';

export const compactBeforeBreak = definePolicy<CostOptions & { minTokens: number }>({
  name: 'compact-before-break',
  about: 'A habit: compact a large context before a break that outlasts the cache. It knows the breaks in advance.',
  options: { minTokens: { default: 150_000, about: 'Only a context of at least this size' }, ...COST_OPTIONS },
  traits: () => ({ reference: true }),
  install: () => ({ kind: 'none', why: 'it is a habit', elsewhere: 'Type /compact before a long break' }),
  setting: {
    resolve: resolveCosts,
    touches: ({ peakTokens }, { minTokens }) => peakTokens >= minTokens,
    rule(trace, options) {
      const edits: Edit[] = [{ kind: 'compact', ...costsOf(options), atTokens: 0, replaces: false, early: true }];
      return {
        before(turn, _, context) {
          if (!context || context.tokens < options.minTokens || kindOf(trace, turn) !== 'main') return undefined;
          return (turn.gapMs ?? 0) > TTL_MS[context.ttl] ? edits : undefined;
        },
      };
    },
    describe: (options, circumstances) => ({
      title: 'Compact before a break',
      ...compactionNotes(options, circumstances),
    }),
  },
});
