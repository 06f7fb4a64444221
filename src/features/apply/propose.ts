import type { Assessment } from '../../advice/assess.ts';
import { compare } from '../../advice/compare.ts';
import { policyResult, settingNotes } from '../../advice/policy-result.ts';
import { settingsOf, stepByHand } from '../../advice/steps.ts';
import { UsageError } from '../../base/usage-error.ts';
import { type InstallablePart, pluginParts } from '../../plugin/plugin-files.ts';
import { COST_OPTIONS, type CostOptions } from '../../policies/compaction-costs.ts';
import { isInPlace, partsInPlace } from '../../policies/in-place.ts';
import { installOf } from '../../policies/install-of.ts';
import { choiceOf, type DefinedPart, isDefined, type PolicyChoice } from '../../policies/parse-policy.ts';
import { findSetting } from '../../policies/registry.ts';
import type { ClientSettings } from '../../policy-contract/install.ts';
import type { UserSettings } from '../../policy-contract/lifecycle.ts';
import { mergeSettings } from '../../policy-contract/merge-settings.ts';
import type { Prices } from '../../pricing/prices.ts';
import { shareOf } from '../../render/format.ts';
import { noFacts } from '../../simulator/facts.ts';

/** What a policy would have saved on the history, counted from the baseline. */
export interface Forecast {
  costUsd: number;
  baselineUsd: number;
  sessions: number;
  savingUsd: number;
  worstSavingUsd: number;
  /** Why the history cannot tell. */
  unknown: string | null;
  catches: string[];
  cautions: string[];
}

/** A policy as the things that put it to use. */
export interface Proposal {
  policy: string;
  settings: ClientSettings;
  /** The user's settings amount to all of it already. */
  inPlace: boolean;
  plugin: { policy: string; parts: InstallablePart[]; savingShare: number | null } | null;
  /** What only the user can do. */
  byHand: string[];
  /** The latest session ran on a client that may not know these settings. */
  olderClient: boolean;
  compactionCosts: Partial<CostOptions>;
  forecast: Forecast | null;
}

/** Fails on a policy of which nothing can be applied, and on any that would run the user's own commands. */
export function checkApplicable({ parts }: PolicyChoice): void {
  const own = parts.find((part) => !isDefined(part));
  const refused = own ?? (parts.every((part) => stepByHand(part)) ? parts[0] : undefined);
  if (!refused) return;
  const name = isDefined(refused) ? refused.name : 'Your own hook or filter';
  throw new UsageError(`${name} is not something that apply can set up. ${stepByHand(refused)}.`);
}

export async function propose(
  choice: PolicyChoice,
  assessment: Assessment | undefined,
  user: UserSettings,
  prices: Prices,
): Promise<Proposal> {
  const parts = choice.parts.filter(isDefined);
  const applied = parts.filter((part) => !stepByHand(part));
  const settled = applied.map((part) => {
    const values = mergeSettings(user.values as ClientSettings, settingsOf(applied.filter((other) => other !== part)));
    return settle(part, { ...user, values }, assessment, prices);
  });
  const had = partsInPlace(user);
  const fresh = applied.filter((_, at) => {
    const part = settled[at];
    return part?.kind !== 'built-in' || !isInPlace(part, had);
  });
  const settings = settingsOf(settled);
  const hooks = parts.filter((part) => installOf(part).kind === 'plugin');
  const ofHooks = assessment && hooks.length > 0 ? await forecastOf(assessment, hooks) : undefined;
  const savingShare = ofHooks && !ofHooks.unknown ? shareOf(ofHooks.savingUsd, ofHooks.baselineUsd) : null;
  const costs = applied.flatMap(({ given, options }) =>
    given.filter((key) => key in COST_OPTIONS).map((key) => [key, options[key]]),
  );
  return {
    policy: choice.name,
    settings,
    inPlace: fresh.length === 0,
    plugin: hooks.length > 0 ? { policy: choiceOf(hooks).name, parts: pluginParts(hooks), savingShare } : null,
    byHand: parts.flatMap((part) => stepByHand(part) ?? []),
    olderClient: Object.keys(settings).length > 0 && assessment?.latestIsOlderClient === true,
    compactionCosts: Object.fromEntries(costs),
    forecast: assessment ? await forecastOf(assessment, fresh) : null,
  };
}

/** The history and the user's other settings decide the options that were left open. */
function settle(
  part: DefinedPart,
  settings: UserSettings,
  assessment: Assessment | undefined,
  prices: Prices,
): DefinedPart {
  if (part.kind !== 'built-in') return part;
  const history = assessment?.pricer.facts ?? noFacts();
  const { setting, lifecycle } = findSetting(part.name) ?? {};
  const options =
    setting?.resolve?.(part.options, { history, outlook: 'expected', given: part.given, prices }) ?? part.options;
  return { ...part, options: lifecycle?.settle?.(options, { settings, history, prices }) ?? options };
}

async function forecastOf(assessment: Assessment, parts: DefinedPart[]): Promise<Forecast> {
  const { baselineUsd, savingUsd, worstSavingUsd, extraCompactions } = await compare(assessment, parts);
  const own = await assessment.history.load(choiceOf(parts));
  const notes = settingNotes(assessment, own, extraCompactions);
  const { costUsd, sessions } = assessment.bill.sums;
  return {
    costUsd,
    baselineUsd,
    sessions,
    savingUsd,
    worstSavingUsd,
    unknown: (await policyResult(assessment, own)).verdictReason,
    catches: [...new Set(notes.map((note) => note.catch))],
    cautions: [...new Set(notes.flatMap(({ caution }) => caution ?? []))],
  };
}
