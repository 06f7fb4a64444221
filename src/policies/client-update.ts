// What today's Claude Code does with nothing set. Older versions let a context run to a million tokens,
// and it still does so on the 4.6 `[1m]` models.

import { definePolicy } from '../policy-contract/define-policy.ts';
import { autoWindowOf } from '../session/model.ts';
import type { Edit } from '../simulator/edit.ts';
import { isCompactionCall, modelOf, threadOf } from '../simulator/trace.ts';
import {
  COST_OPTIONS,
  type CostOptions,
  compactionNotes,
  costsOf,
  DEFAULT_WINDOW,
  resolveCosts,
  WINDOW_RESERVE_TOKENS,
} from './compaction-costs.ts';

export const UPDATE_STEP = 'claude update';

const AT_TOKENS = DEFAULT_WINDOW - WINDOW_RESERVE_TOKENS;

export const clientUpdate = definePolicy<CostOptions>({
  name: 'client-update',
  about: "No setting: today's Claude Code, which compacts at 367,000 tokens. Other savings are counted from this.",
  options: COST_OPTIONS,
  install: () => ({ kind: 'none', why: 'it needs only a newer Claude Code', elsewhere: UPDATE_STEP }),
  setting: {
    role: 'baseline',
    resolve: resolveCosts,
    touches: ({ uncappedPeakTokens }) => uncappedPeakTokens >= AT_TOKENS,
    rule(trace, options) {
      const edits: Edit[] = [
        { kind: 'compact', ...costsOf(options), atTokens: AT_TOKENS, replaces: false, early: false },
      ];
      return {
        before(turn) {
          const { olderClient, contextWindow } = threadOf(trace, turn);
          const capped = autoWindowOf(modelOf(trace, turn), contextWindow) === DEFAULT_WINDOW;
          return olderClient && capped && !isCompactionCall(trace, turn) ? edits : undefined;
        },
      };
    },
    describe: (options, circumstances) => ({
      title: 'Update Claude Code',
      ...compactionNotes(options, circumstances),
    }),
  },
});
