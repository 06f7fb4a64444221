import type { Assessment } from '../../advice/assess.ts';
import { compare } from '../../advice/compare.ts';
import { policyResult, settingNotes } from '../../advice/policy-result.ts';
import { stepByHand } from '../../advice/steps.ts';
import { latestFirst } from '../../applied/before.ts';
import { UsageError } from '../../base/usage-error.ts';
import { type InstallablePart, pluginParts } from '../../plugin/plugin-files.ts';
import { COST_OPTIONS, type CostOptions } from '../../policies/compaction-costs.ts';
import { installOf } from '../../policies/install-of.ts';
import { choiceOf, type DefinedPart, definitionOf, isDefined, type PolicyChoice } from '../../policies/parse-policy.ts';
import type { ClientSettings } from '../../policy-contract/install.ts';
import { mergeSettings } from '../../policy-contract/merge-settings.ts';
import { shareOf } from '../../render/format.ts';

/** What a policy would have saved on the history, beyond what today's client saves with nothing set. */
export interface Forecast {
  costUsd: number;
  sessions: number;
  savingUsd: number;
  worstSavingUsd: number;
  /** Why the history cannot tell. */
  unknown: string | null;
  catches: string[];
}

/** A policy as the things that put it to use. */
export interface Proposal {
  policy: string;
  settings: ClientSettings;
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

export async function propose(choice: PolicyChoice, assessment: Assessment | undefined): Promise<Proposal> {
  const parts = choice.parts.filter(isDefined);
  const settings = mergeSettings(...parts.map((part) => settingsOf(part, assessment)));
  const hooks = parts.filter((part) => installOf(part).kind === 'plugin');
  const applied = parts.filter((part) => !stepByHand(part));
  const ofHooks = assessment && hooks.length > 0 ? await forecastOf(assessment, hooks) : undefined;
  const savingShare = ofHooks && !ofHooks.unknown ? shareOf(ofHooks.savingUsd, ofHooks.costUsd) : null;
  const [latest] = assessment ? latestFirst(assessment.history) : [];
  const costs = applied.flatMap(({ given, options }) =>
    given.filter((key) => key in COST_OPTIONS).map((key) => [key, options[key]]),
  );
  return {
    policy: choice.name,
    settings,
    plugin: hooks.length > 0 ? { policy: choiceOf(hooks).name, parts: pluginParts(hooks), savingShare } : null,
    byHand: parts.flatMap((part) => stepByHand(part) ?? []),
    olderClient: Object.keys(settings).length > 0 && (latest?.head.facts.olderClientPeakTokens ?? 0) > 0,
    compactionCosts: Object.fromEntries(costs),
    forecast: assessment ? await forecastOf(assessment, applied) : null,
  };
}

/** The history settles the options that were left open. */
function settingsOf(part: DefinedPart, assessment: Assessment | undefined): ClientSettings {
  const circumstances = assessment?.pricer.circumstances(part.given, 'expected');
  const options = (circumstances && definitionOf(part).setting?.resolve?.(part.options, circumstances)) ?? part.options;
  const install = installOf({ ...part, options });
  return install.kind === 'settings' ? install.settings : {};
}

async function forecastOf(assessment: Assessment, parts: DefinedPart[]): Promise<Forecast> {
  const { savingUsd, worstSavingUsd, extraCompactions } = await compare(assessment, parts);
  const own = await assessment.history.load(choiceOf(parts));
  const notes = settingNotes(assessment, own, extraCompactions);
  const { costUsd, sessions } = assessment.bill.sums;
  return {
    costUsd,
    sessions,
    savingUsd,
    worstSavingUsd,
    unknown: (await policyResult(assessment, own)).verdictReason,
    catches: [...new Set(notes.map((note) => note.catch))],
  };
}
