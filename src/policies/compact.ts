// Claude Code's `autoCompactWindow`: the context is summarised sooner, so later requests carry less.

import { definePolicy } from '../policy-contract/define-policy.ts';
import { promptTokens } from '../session/usage.ts';
import type { Compact } from '../simulator/edit.ts';
import { isCompactionCall, type Trace, type Turn, threadOf } from '../simulator/trace.ts';
import {
  COST_OPTIONS,
  type CostOptions,
  costsBasis,
  costsOf,
  resolveCosts,
  summariesCatch,
  WINDOW_RESERVE_TOKENS,
} from './compaction-costs.ts';

// The client worked in this window for a year, so it is known to be enough.
const MIN_ADVISED_WINDOW = 200_000;
// The client compacts by its own estimate of the context, which is this far from the true count at most.
const ESTIMATE_SLACK_TOKENS = 5000;
// Older clients kept a larger reserve below the model's own window.
const OLDER_RESERVE_SLACK_TOKENS = 15_000;

export const compact = definePolicy<CostOptions & { window: number }>({
  name: 'compact',
  about: 'A setting: summarise the conversation at a smaller context, so that later requests carry less.',
  options: {
    window: {
      default: 200_000,
      min: 100_000,
      max: 1_000_000,
      sweep: [100_000, 150_000, 200_000, 250_000, 300_000, 400_000, 600_000],
      about: 'Compact 33,000 tokens before the context reaches this',
    },
    ...COST_OPTIONS,
  },
  install: ({ window }) => ({ kind: 'settings', settings: { autoCompactWindow: window } }),
  setting: {
    replacesBaseline: true,
    resolve: resolveCosts,
    touches: ({ peakTokens, autoCompactions, compactions }, { window }) =>
      autoCompactions + compactions.length > 0 || peakTokens >= Math.min(window, 200_000) - WINDOW_RESERVE_TOKENS,
    rule(trace, options) {
      const thresholdOf = (turn: Turn): number =>
        Math.min(options.window, threadOf(trace, turn).contextWindow) - WINDOW_RESERVE_TOKENS;
      const slackOf = (turn: Turn): number =>
        options.window >= threadOf(trace, turn).contextWindow ? OLDER_RESERVE_SLACK_TOKENS : ESTIMATE_SLACK_TOKENS;
      const asRecorded = trace.turns.some((turn) => firedAt(trace, turn, thresholdOf(turn), slackOf(turn)));
      const edit = { kind: 'compact', ...costsOf(options), replaces: true, early: false } as const;
      let edits: Compact[] = [];
      return {
        before(turn) {
          if (isCompactionCall(trace, turn)) return undefined;
          const atTokens = asRecorded ? agreeing(turn, thresholdOf(turn), slackOf(turn)) : thresholdOf(turn);
          if (edits[0]?.atTokens !== atTokens) edits = [{ ...edit, atTokens }];
          return edits;
        },
      };
    },
    describe: (options, circumstances) => ({
      title: `Compact at ${options.window / 1000}k`,
      catch: summariesCatch(circumstances.compactions),
      basis: costsBasis(options, circumstances),
    }),
    candidates: ({ peakTokens }) =>
      [200_000, 300_000].filter((window) => peakTokens >= window - WINDOW_RESERVE_TOKENS).map((window) => ({ window })),
    advisable: ({ window }) => window >= MIN_ADVISED_WINDOW,
  },
});

/** Whether the client compacted here as it would have at this threshold. */
function firedAt({ turns }: Trace, { compaction, parent }: Turn, threshold: number, slack: number): boolean {
  if (!compaction?.auto) return false;
  return (
    promptTokens((turns[parent] as Turn).usage) - slack < threshold && threshold <= compaction.uncompactedTokens + slack
  );
}

/** Where the recording ran at this very threshold, its own decision holds for a context that is close to it. */
function agreeing({ compaction, usage }: Turn, threshold: number, slack: number): number {
  const tokens = compaction?.uncompactedTokens ?? promptTokens(usage);
  if (Math.abs(tokens - threshold) > slack) return threshold;
  return compaction ? Math.min(threshold, Math.floor(tokens)) : Math.max(threshold, tokens + 1);
}
