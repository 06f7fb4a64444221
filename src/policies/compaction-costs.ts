// What a compaction costs, for every policy that adds or removes one.
import type { OptionSpecs } from '../policy-contract/options.ts';
import type { Circumstances, SettingNotes } from '../policy-contract/setting.ts';
import type { CompactionCosts } from '../simulator/edit.ts';
import type { Facts } from '../simulator/facts.ts';
import { mean } from '../stats/describe.ts';

export type CostOptions = Record<keyof CompactionCosts, number>;

/** The window of today's Claude Code with nothing set. */
export const DEFAULT_WINDOW = 400_000;
/** Claude Code compacts this far below its window. */
export const WINDOW_RESERVE_TOKENS = 33_000;

// From 46 automatic compactions in seven public histories.
const USUAL = {
  expected: { summaryTokens: 6000, rereadTokens: 15_000, extraTurns: 3 },
  best: { summaryTokens: 6000, rereadTokens: 7000, extraTurns: 1 },
  worst: { summaryTokens: 8000, rereadTokens: 40_000, extraTurns: 10 },
};
const SUMMARY_SECONDS = 90;
const MIN_OWN_COMPACTIONS = 10;
// Rounded, so that one more compaction does not change every session's answer.
const STEPS: CostOptions = { summaryTokens: 100, rereadTokens: 1000, extraTurns: 1 };
const KEYS = Object.keys(STEPS) as (keyof CostOptions)[];

export const COST_OPTIONS: OptionSpecs<CostOptions> = {
  summaryTokens: { default: USUAL.expected.summaryTokens, max: 100_000, about: 'Assumed length of a summary' },
  rereadTokens: { default: USUAL.expected.rereadTokens, max: 1_000_000, about: 'Assumed tokens read again after it' },
  extraTurns: { default: USUAL.expected.extraTurns, max: 100, about: 'Assumed turns that this takes' },
};

function measured({ compactions }: Facts): CostOptions | undefined {
  return compactions.length < MIN_OWN_COMPACTIONS ? undefined : meanCosts(compactions, STEPS);
}

/** The mean of each cost, to the nearest step: by default a whole number. */
export function meanCosts(compactions: CompactionCosts[], steps?: CostOptions): CostOptions {
  const meanOf = (key: keyof CostOptions): number => {
    const step = steps?.[key] ?? 1;
    return Math.max(0, Math.round(mean(compactions.map((costs) => costs[key])) / step) * step);
  };
  return {
    summaryTokens: meanOf('summaryTokens'),
    rereadTokens: meanOf('rereadTokens'),
    extraTurns: meanOf('extraTurns'),
  };
}

/** The user's own figures hold. The rest are the history's or the usual ones, and no outlook is narrower than usual. */
export function resolveCosts<Own extends CostOptions>(options: Own, { history, outlook, given }: Circumstances): Own {
  const own = measured(history) ?? USUAL.expected;
  const pick = { expected: (value: number, _usual: number) => value, best: Math.min, worst: Math.max }[outlook];
  const costs = KEYS.filter((key) => !given.includes(key)).map((key) => [key, pick(own[key], USUAL[outlook][key])]);
  return { ...options, ...Object.fromEntries(costs) };
}

export function costsOf({ summaryTokens, rereadTokens, extraTurns }: CostOptions): CompactionCosts {
  return { summaryTokens, rereadTokens, extraTurns };
}

export function thousands(tokens: number): string {
  return `${Number((tokens / 1000).toFixed(tokens < 50_000 ? 1 : 0))}k`;
}

/** The catch and the basis of a policy that adds or removes compactions. */
export function compactionNotes(
  options: CostOptions,
  circumstances: Circumstances & { compactions: number },
): Omit<SettingNotes, 'title'> {
  const { compactions } = circumstances;
  const count = Math.round(Math.abs(compactions));
  const summaries = `${count.toLocaleString('en-US')} ${compactions < 0 ? 'fewer' : 'more'} ${count === 1 ? 'summary' : 'summaries'}`;
  const basis = costsBasis(options, circumstances);
  if (count === 0) return { catch: 'none here', basis };
  if (compactions < 0) return { catch: `${summaries}, longer prompts`, basis };
  return {
    catch: `${summaries}, ${summaryMinutes(count).toLocaleString('en-US')} minutes`,
    caution: `A summary takes about ${SUMMARY_SECONDS} seconds, and can lose an instruction given only in chat: put those in CLAUDE.md.`,
    basis,
  };
}

export function summaryMinutes(summaries: number): number {
  return Math.round((summaries * SUMMARY_SECONDS) / 60);
}

function costsBasis(
  { summaryTokens, rereadTokens, extraTurns }: CostOptions,
  { history, given }: Circumstances,
): string {
  const origin = measured(history)
    ? `measured from this history's ${history.compactions.length} compactions`
    : 'assumed';
  const what = `a summary of ${thousands(summaryTokens)} tokens, then ${thousands(rereadTokens)} read again in ${extraTurns} turns`;
  const givens = KEYS.filter((key) => given.includes(key)).length;
  return `Each compaction: ${what} (${givens === KEYS.length ? 'as given' : givens > 0 ? `as given, or else ${origin}` : origin})`;
}
