// What today's Claude Code does with nothing set. Older versions let a context run to a million tokens.

import { definePolicy } from '../policy-contract/define-policy.ts';
import type { Edit } from '../simulator/edit.ts';
import { isCompactionCall, threadOf } from '../simulator/trace.ts';
import {
  COST_OPTIONS,
  type CostOptions,
  costsBasis,
  costsOf,
  DEFAULT_WINDOW,
  resolveCosts,
  summariesCatch,
  WINDOW_RESERVE_TOKENS,
} from './compaction-costs.ts';

const AT_TOKENS = DEFAULT_WINDOW - WINDOW_RESERVE_TOKENS;

export const clientUpdate = definePolicy<CostOptions>({
  name: 'client-update',
  about: "No setting: today's Claude Code, which compacts at 367,000 tokens. Other savings are counted from this.",
  options: COST_OPTIONS,
  install: () => ({ kind: 'none', why: 'it needs only a newer Claude Code', elsewhere: 'claude update' }),
  setting: {
    role: 'baseline',
    resolve: resolveCosts,
    touches: ({ olderClientPeakTokens }) => olderClientPeakTokens >= AT_TOKENS,
    rule(trace, options) {
      const edits: Edit[] = [
        { kind: 'compact', ...costsOf(options), atTokens: AT_TOKENS, replaces: false, early: false },
      ];
      return {
        before: (turn) => (threadOf(trace, turn).olderClient && !isCompactionCall(trace, turn) ? edits : undefined),
      };
    },
    describe: (options, circumstances) => ({
      title: 'Update Claude Code',
      catch: summariesCatch(circumstances.compactions),
      basis: costsBasis(options, circumstances),
    }),
  },
});
