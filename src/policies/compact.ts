// Claude Code's `autoCompactWindow`: the context is summarised sooner, so later requests carry less.

import { asFields, valueAt } from '../base/fields.ts';
import { type ClientSetting, isOn, type UserSettings } from '../policy-contract/lifecycle.ts';
import { promptTokens } from '../session/usage.ts';
import type { Compact } from '../simulator/edit.ts';
import { isCompactionCall, modelOf, type Trace, type Turn, threadOf } from '../simulator/trace.ts';
import { clientUpdate } from './client-update.ts';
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
import { chosenModel, DEFAULT_MODEL, modelMeant } from './models.ts';

type CompactOptions = CostOptions & {
  window: number;
  /** For the user's own `modelSettings`: the windows by model as JSON, with that of the rest under no name. */
  byModel?: string;
};

const MIN_WINDOW = 100_000;
const MAX_WINDOW = 1_000_000;
// The part of the reserve that is kept for the answer.
const OUTPUT_RESERVE_TOKENS = 20_000;
const CANDIDATES = [200_000, 250_000, 300_000, 400_000, 600_000];
// The client worked in this window for a year, so it is known to be enough.
const MIN_ADVISED_WINDOW = 200_000;
// The client compacts by its own estimate of the context, which is this far from the true count at most.
const ESTIMATE_SLACK_TOKENS = 5000;
// Older clients kept a larger reserve below the model's own window.
const OLDER_RESERVE_SLACK_TOKENS = 15_000;

export const compact: ClientSetting<CompactOptions> = {
  name: 'compact',
  about: 'A setting: summarise the conversation at a smaller context, so that later requests carry less.',
  options: {
    window: {
      default: 200_000,
      min: MIN_WINDOW,
      max: MAX_WINDOW,
      sweep: [100_000, 150_000, 200_000, 250_000, 300_000, 400_000, 600_000],
      about: 'Compact 33,000 tokens before the context reaches this',
    },
    ...COST_OPTIONS,
  },
  install: ({ window }) => ({ kind: 'settings', settings: { autoCompactWindow: window } }),
  setting: {
    replacesBaseline: true,
    resolve: resolveCosts,
    touches({ peakTokens, autoCompactions }, { window, byModel }) {
      const smallest = byModel ? Math.min(DEFAULT_WINDOW, ...Object.values(windowsIn(byModel))) : window;
      return autoCompactions > 0 || peakTokens >= smallest - WINDOW_RESERVE_TOKENS;
    },
    rule(trace, options, prices) {
      const windows = options.byModel ? windowsIn(options.byModel) : { '': options.window };
      const windowOf = (turn: Turn): number => windows[modelOf(trace, turn)] ?? windows[''] ?? Number.NaN;
      const unset = clientUpdate.setting?.rule(trace, options, prices);
      const thresholdOf = (turn: Turn): number =>
        Math.min(windowOf(turn), threadOf(trace, turn).contextWindow) - WINDOW_RESERVE_TOKENS;
      const slackOf = (turn: Turn): number =>
        windowOf(turn) >= threadOf(trace, turn).contextWindow ? OLDER_RESERVE_SLACK_TOKENS : ESTIMATE_SLACK_TOKENS;
      const compacted = trace.turns.some(({ compaction }) => compaction?.auto);
      const asRecorded = trace.turns.some((turn) => firedAt(trace, turn, thresholdOf(turn), slackOf(turn)));
      const edit = { kind: 'compact', ...costsOf(options), replaces: true, early: false } as const;
      let edits: Compact[] = [];
      return {
        before(turn, index, context) {
          if (isCompactionCall(trace, turn)) return undefined;
          if (Number.isNaN(windowOf(turn))) return unset?.before(turn, index, context);
          // Above the model's own window, it can only take away compactions that a smaller one caused.
          if (!compacted && windowOf(turn) > threadOf(trace, turn).contextWindow) return undefined;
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
      CANDIDATES.filter((window) => peakTokens >= window - WINDOW_RESERVE_TOKENS).map((window) => ({ window })),
    advisable: ({ window }) => window >= MIN_ADVISED_WINDOW,
  },
  lifecycle: {
    read(settings) {
      const perModel = Object.keys(asFields(settings.values.modelSettings) ?? {});
      const rest = windowIn(settings, '');
      const own = perModel
        .map((name) => [modelMeant(name), windowIn(settings, name)] as const)
        .filter(([, window]) => window !== rest);
      const present = modelMeant(chosenModel(settings) ?? DEFAULT_MODEL);
      const window = own.find(([name]) => name === present)?.[1] ?? rest ?? own[0]?.[1];
      if (window === undefined) return undefined;
      return own.length > 0
        ? { window, byModel: JSON.stringify({ ...Object.fromEntries(own), '': rest }) }
        : { window };
    },
  },
};

function windowsIn(byModel: string): Record<string, number> {
  return JSON.parse(byModel);
}

/** The window that would compact where these settings do, on one model. Undefined where nothing is set. */
function windowIn({ values, env }: UserSettings, model: string): number | undefined {
  const limit = isOn(env.CLAUDE_CODE_DISABLE_1M_CONTEXT) ? 200_000 : MAX_WINDOW;
  if (values.autoCompactEnabled === false || isOn(env.DISABLE_AUTO_COMPACT) || isOn(env.DISABLE_COMPACT)) return limit;
  const variable = Number.parseInt(env.CLAUDE_CODE_AUTO_COMPACT_WINDOW?.replace(/k$/i, '000') ?? '', 10);
  // The client raises a variable that is too small, and ignores such a key.
  const set = [
    variable > 0 && Math.max(MIN_WINDOW, variable),
    valueAt(values, ['modelSettings', model, 'autoCompactWindow']),
    values.autoCompactWindow,
  ].find((value): value is number => Number.isInteger(value) && Number(value) >= MIN_WINDOW);
  const window = Math.min(limit, set ?? limit);
  const share = Number(env.CLAUDE_AUTOCOMPACT_PCT_OVERRIDE) / 100;
  if (!(share > 0 && share <= 1)) return set === undefined && limit === MAX_WINDOW ? undefined : window;
  const usual = set === undefined ? Math.min(window, DEFAULT_WINDOW) : window;
  return Math.min(usual, Math.round(share * (window - OUTPUT_RESERVE_TOKENS)) + WINDOW_RESERVE_TOKENS);
}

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
