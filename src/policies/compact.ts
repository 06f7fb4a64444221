// Claude Code's `autoCompactWindow`: the context is summarised sooner, so later requests carry less.

import { asFields, valueAt } from '../base/fields.ts';
import {
  type ClientSetting,
  isOn,
  type KeyChange,
  type UserSettings,
  type Watch,
} from '../policy-contract/lifecycle.ts';
import { autoWindowOf } from '../session/model.ts';
import { promptTokens } from '../session/usage.ts';
import { SUMMARY_FRAMING_TOKENS } from '../simulator/compaction.ts';
import type { Compact } from '../simulator/edit.ts';
import { isCompactionCall, modelOf, type Trace, type Turn, threadOf } from '../simulator/trace.ts';
import {
  COST_OPTIONS,
  type CostOptions,
  compactionNotes,
  costsOf,
  DEFAULT_WINDOW,
  resolveCosts,
  thousands,
  WINDOW_RESERVE_TOKENS,
} from './compaction-costs.ts';
import { chosenModel, DEFAULT_MODEL, modelMeant } from './models.ts';

type CompactOptions = CostOptions & {
  window: number;
  /** In place of `window`, JSON with a window for each model. The rest take the one with no name, or the client's own. */
  byModel?: string;
};

const KEY = 'autoCompactWindow';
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
const WIDE_SLACK_TOKENS = 15_000;
// With less room than this above a summary, one large result fills the window again.
const MIN_ROOM_TOKENS = 10_000;
const AUTO = 'auto';

export const compact: ClientSetting<CompactOptions> = {
  name: 'compact',
  about: 'A setting: summarise the conversation at a smaller context, so that later requests carry less.',
  options: {
    window: {
      default: 200_000,
      min: MIN_WINDOW,
      max: MAX_WINDOW,
      sweep: [100_000, 150_000, ...CANDIDATES],
      about: 'Compact 33,000 tokens before the context reaches this',
    },
    ...COST_OPTIONS,
  },
  install: ({ window }) => ({ kind: 'settings', settings: { [KEY]: window } }),
  setting: {
    replacesBaseline: true,
    resolve: resolveCosts,
    touches({ peakTokens, autoCompactions }, options) {
      const smallest = Math.min(...Object.values({ '': DEFAULT_WINDOW, ...windowsOf(options) }));
      return autoCompactions > 0 || peakTokens >= smallest - WINDOW_RESERVE_TOKENS;
    },
    rule(trace, options) {
      const windows = windowsOf(options);
      const windowOf = (turn: Turn): number => windows[modelOf(trace, turn)] ?? windows[''] ?? autoWindow(trace, turn);
      const slackOf = (turn: Turn): number =>
        windowOf(turn) >= threadOf(trace, turn).contextWindow ? WIDE_SLACK_TOKENS : ESTIMATE_SLACK_TOKENS;
      const compacted = trace.turns.filter(({ compaction }) => compaction?.auto);
      const asRecorded = compacted.some((turn) => firedAt(trace, turn, windowOf(turn), slackOf(turn)));
      const edit = { kind: 'compact', ...costsOf(options), replaces: true, early: false } as const;
      let edits: Compact[] = [];
      return {
        before(turn, _, context) {
          if (isCompactionCall(trace, turn)) return undefined;
          // Once the client has stopped for thrashing, the work can only go on without the setting.
          const window = context?.thrashed && !asRecorded ? autoWindow(trace, turn) : windowOf(turn);
          // Above the model's own window, it can only take away compactions that a smaller one caused.
          if (compacted.length === 0 && window > threadOf(trace, turn).contextWindow) return undefined;
          const threshold = thresholdOf(trace, turn, window);
          const atTokens = asRecorded ? agreeing(turn, threshold, slackOf(turn)) : threshold;
          if (edits[0]?.atTokens !== atTokens) edits = [{ ...edit, atTokens }];
          return edits;
        },
      };
    },
    describe(options, circumstances) {
      const { firstPromptTokens, leastFirstTokens } = circumstances.history;
      // One large start may be resumed work. What every conversation starts with is the standing prompt.
      const standing = Math.max(firstPromptTokens, leastFirstTokens < MIN_ADVISED_WINDOW ? leastFirstTokens : 0);
      const threshold = options.window - WINDOW_RESERVE_TOKENS;
      const fits = standing + options.summaryTokens + SUMMARY_FRAMING_TOKENS + MIN_ROOM_TOKENS < threshold;
      return {
        title: `Compact at ${options.window / 1000}k`,
        ...compactionNotes(options, circumstances),
        unknown: fits
          ? undefined
          : `the standing prompt does not fit: it is up to ${thousands(standing)} tokens, and this compacts at ${thousands(threshold)}`,
      };
    },
    candidates: ({ peakTokens }) =>
      CANDIDATES.filter((window) => peakTokens >= window - WINDOW_RESERVE_TOKENS).map((window) => ({ window })),
    advisable: ({ window }) => window >= MIN_ADVISED_WINDOW,
  },
  lifecycle: {
    read(settings) {
      const rest = windowIn(settings, '');
      const own = Object.keys(asFields(settings.values.modelSettings) ?? {})
        .map((name) => [modelMeant(name), windowIn(settings, name)] as const)
        .filter(([, window]) => window !== rest);
      const present = modelMeant(chosenModel(settings) ?? DEFAULT_MODEL);
      const window = own.find(([name]) => name === present)?.[1] ?? rest ?? own[0]?.[1];
      if (window === undefined) return undefined;
      return { window, ...(own.length > 0 && { byModel: JSON.stringify({ ...Object.fromEntries(own), '': rest }) }) };
    },
    keys: [
      {
        name: KEY,
        perModel: true,
        needs: 'autoCompactEnabled',
        variables: {
          CLAUDE_CODE_AUTO_COMPACT_WINDOW: (variable, wanted) => windowFrom(variable) !== wanted,
          CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: () => true,
          CLAUDE_CODE_DISABLE_1M_CONTEXT: (variable, wanted) => isOn(variable) && Number(wanted) > 200_000,
          DISABLE_AUTO_COMPACT: isOn,
          DISABLE_COMPACT: isOn,
        },
        watch,
      },
    ],
  },
};

function windowsOf({ window, byModel }: CompactOptions): Record<string, number> {
  return byModel ? JSON.parse(byModel) : { '': window };
}

function autoWindow(trace: Trace, turn: Turn): number {
  return autoWindowOf(modelOf(trace, turn), threadOf(trace, turn).contextWindow);
}

function thresholdOf(trace: Trace, turn: Turn, window: number): number {
  return Math.min(window, threadOf(trace, turn).contextWindow) - WINDOW_RESERVE_TOKENS;
}

/** Whether the client compacted here as it would have under this window. */
function firedAt(trace: Trace, turn: Turn, window: number, slack: number): boolean {
  const threshold = thresholdOf(trace, turn, window);
  const last = promptTokens((trace.turns[turn.parent] as Turn).usage);
  return last - slack < threshold && threshold <= (turn.compaction?.uncompactedTokens ?? 0) + slack;
}

/** Where the recording ran at this very threshold, its own decision holds for a context that is close to it. */
function agreeing({ compaction, usage }: Turn, threshold: number, slack: number): number {
  const tokens = compaction?.uncompactedTokens ?? promptTokens(usage);
  if (Math.abs(tokens - threshold) > slack) return threshold;
  return compaction ? Math.min(threshold, Math.floor(tokens)) : Math.max(threshold, tokens + 1);
}

/** The client ignores a key that is too small. */
function isWindow(value: unknown): value is number {
  return Number.isInteger(value) && Number(value) >= MIN_WINDOW;
}

/** It raises a variable that is too small. */
function windowFrom(variable = ''): number | undefined {
  const tokens = Number.parseInt(variable.replace(/k$/i, '000'), 10);
  return tokens > 0 ? Math.max(MIN_WINDOW, tokens) : undefined;
}

/** The window that would compact where these settings do, on one model. Undefined where nothing is set. */
function windowIn({ values, env }: UserSettings, model: string): number | undefined {
  const limit = isOn(env.CLAUDE_CODE_DISABLE_1M_CONTEXT) ? 200_000 : MAX_WINDOW;
  if (values.autoCompactEnabled === false || isOn(env.DISABLE_AUTO_COMPACT) || isOn(env.DISABLE_COMPACT)) return limit;
  const ranked = [
    windowFrom(env.CLAUDE_CODE_AUTO_COMPACT_WINDOW),
    valueAt(values, ['modelSettings', model, KEY]),
    values[KEY],
  ];
  const set = ranked.find(isWindow);
  const window = Math.min(limit, set ?? limit);
  const share = Number(env.CLAUDE_AUTOCOMPACT_PCT_OVERRIDE) / 100;
  if (!(share > 0 && share <= 1)) return set === undefined && limit === MAX_WINDOW ? undefined : window;
  const usual = set === undefined ? Math.min(window, DEFAULT_WINDOW) : window;
  return Math.min(usual, Math.round(share * (window - OUTPUT_RESERVE_TOKENS)) + WINDOW_RESERVE_TOKENS);
}

/** Each context shows a window once: where it was compacted, or where it ended after outgrowing the new one. */
function watch({ to, from }: KeyChange): Watch<CompactOptions> {
  const window = Number(to);
  const point = `about ${thousands(window - WINDOW_RESERVE_TOKENS)} tokens`;
  const earlier = isWindow(from) ? from : undefined;
  return {
    label: `Compact at ${thousands(window)}`,
    shows({ trace }) {
      const continued = new Set(
        trace.turns.map(({ parent, compaction }) => (compaction?.auto === false ? -1 : parent)),
      );
      const outgrows = (turn: Turn, limit: number): boolean =>
        promptTokens(turn.usage) > thresholdOf(trace, turn, limit) + WIDE_SLACK_TOKENS;
      // An older client let a context grow further than today's would.
      const larger = (turn: Turn): string => (earlier && !outgrows(turn, earlier) ? String(earlier) : AUTO);
      return (turn, index) => {
        const fired = (limit: number): boolean => firedAt(trace, turn, limit, WIDE_SLACK_TOKENS);
        const { contextWindow } = threadOf(trace, turn);
        if (isCompactionCall(trace, turn) || Math.min(window, earlier ?? window) >= contextWindow) return undefined;
        if (!turn.compaction?.auto) return !continued.has(index) && outgrows(turn, window) ? larger(turn) : undefined;
        const last = trace.turns[turn.parent] as Turn;
        const known = [window, earlier].find((limit) => limit && fired(limit));
        if (known) return String(known);
        if (fired(autoWindow(trace, turn)) || outgrows(last, autoWindow(trace, turn))) return larger(last);
        const middle = (promptTokens(last.usage) + turn.compaction.uncompactedTokens) / 2;
        return String(Math.round((middle + WINDOW_RESERVE_TOKENS) / 10_000) * 10_000);
      };
    },
    follows: (value) => value === String(window),
    inForce: ['compaction', `at ${point}`],
    against: ['conversation', `did not compact at ${point}`],
    unseen: 'no conversation has grown large enough for it to act',
    describe: (value) => (value === AUTO ? 'the default window' : `a window of ${thousands(Number(value))}`),
    reverse: (value) => (value === AUTO ? { byModel: '{}' } : { window: Number(value) }),
  };
}
