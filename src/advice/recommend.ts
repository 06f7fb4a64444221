import { summaryMinutes } from '../policies/compaction-costs.ts';
import { installOf } from '../policies/install-of.ts';
import { choiceOf, type PolicyPart, settingOf } from '../policies/parse-policy.ts';
import { stackParts } from '../policies/stack-parts.ts';
import type { ClientSettings } from '../policy-contract/install.ts';
import type { LoadedPolicy } from '../record/load-policy.ts';
import { selectsAll } from '../record/selection.ts';
import { counted, money, percent, sentenceList } from '../render/format.ts';
import type { Assessment } from './assess.ts';
import { type Baseline, defaultsSavings, describeBaseline } from './baseline.ts';
import { type Comparison, compare, compareWhole } from './compare.ts';
import { type PolicyResult, settingNotes } from './policy-result.ts';
import { bestOf, isTooFew, MIN_REQUESTS, MIN_SESSIONS, objectionBeside, type Trial, tryChange } from './rules.ts';
import { search } from './search.ts';
import { experimentStep, settingsOf, stepOf } from './steps.ts';
import { describeTrial, type Tried } from './tried.ts';
import { unmeasuredCouldDecide, WORTHWHILE_SHARE } from './verdict.ts';

export interface Recommendation {
  /** Null means: change nothing. */
  policy: string | null;
  /** What it saves on the baseline. */
  savingUsd: number;
  worstSavingUsd: number;
  /** What today's client saves with nothing set. */
  defaultsSavingUsd: number;
  /** The same if the latest session still ran an older client, else 0. */
  updateSavingUsd: number;
  extraCompactions: number;
  /** Its keys of settings.json. */
  settings: ClientSettings;
  why: string;
  /** What to know before making the change. */
  caution: string | null;
  step: string;
}

export interface Advice {
  baseline: Baseline;
  settings: Tried[];
  /** The hooks among the recommended parts. */
  recommendedHooks: Tried[];
  recommendation: Recommendation;
}

/** The best safe mix of settings and hooks. `plainApply` is whether `apply` with no arguments would read this same history. */
export async function recommend(assessment: Assessment, plainApply = false): Promise<Advice> {
  const baseline = await describeBaseline(assessment);
  const { chosen, others } = await search(assessment);
  const advice: Omit<Advice, 'recommendation'> = { baseline, settings: [], recommendedHooks: [] };
  if ((await defaultsSavings(assessment)).updateSavingUsd > 0) {
    const parts = assessment.defaultParts;
    const update = { parts, comparison: await compareWhole(assessment, [], parts), objection: undefined, onTopOf: [] };
    advice.settings.push(await describeTrial(assessment, update, 'default'));
  }
  const labels: string[] = [];
  for (const trial of chosen) {
    const row = await describeTrial(assessment, trial, 'recommended');
    (trial.parts.some(settingOf) ? advice.settings : advice.recommendedHooks).push(row);
    labels.push(row.label);
  }
  for (const trial of others)
    advice.settings.push(await describeTrial(assessment, trial, isYourCall(trial) ? 'your-call' : 'not-recommended'));
  if (chosen.length === 0)
    return {
      ...advice,
      recommendation: await noChange(assessment, baseline, 'no hook or setting safely saves 1% of this bill.'),
    };

  const parts = chosen.reduce<PolicyPart[]>((below, trial) => stackParts(below, trial.parts), []);
  const what = `${advice.recommendedHooks.length === 0 ? 'Install no hook. ' : ''}${sentenceList(labels)}`;
  const recommendation = await change(assessment, parts, what);
  recommendation.policy = choiceOf(stackParts(assessment.defaultParts, parts)).name;
  if (plainApply && recommendation.step.startsWith('hookreplay apply')) recommendation.step = 'hookreplay apply';
  return { ...advice, recommendation };
}

/** The best of the policies that the user named, if it is safe. */
export async function recommendAmong(assessment: Assessment, results: PolicyResult[]): Promise<Advice> {
  const baseline = await describeBaseline(assessment);
  const advice = { baseline, settings: [], recommendedHooks: [] };
  const trials = new Map<Trial, LoadedPolicy>();
  for (const [at, policy] of assessment.history.policies.entries())
    if (results[at]?.verdict) trials.set(await tryChange(assessment, policy.choice.parts, []), policy);
  const all = [...trials.keys()];
  // A model of someone else's design comes with no exact step, so it wins only when nothing else is safe.
  const atHand = all.filter(({ parts }) =>
    parts.every((part) => part.kind !== 'built-in' || installOf(part).kind !== 'none'),
  );
  const winner = bestOf(atHand) ?? bestOf(all);
  for (const [trial, policy] of trials) {
    const result = results[assessment.history.policies.indexOf(policy)] as PolicyResult;
    const savesMore = winner && atHand.includes(trial) && trial.comparison.savingUsd > winner.comparison.savingUsd;
    result.objection = savesMore ? objectionBeside(trial, winner.comparison) : (trial.objection ?? null);
  }
  if (!winner) {
    const [only, second] = all;
    const saves = only && !second && only.comparison.savingUsd > assessment.bill.sums.costUsd * WORTHWHILE_SHARE;
    const reason = saves ? `it would save, but not safely (${only.objection}).` : 'no safe saving of 1% here.';
    const recommendation = await noChange(assessment, baseline, reason);
    const [yourCall] = all.filter(isYourCall).filter(({ comparison }) => comparison.savingUsd > 0);
    if (all.length === 0 && results.length > 0) recommendation.why = `No advice: ${results[0]?.verdictReason}.`;
    else if (yourCall) {
      recommendation.why = 'Your call: it would change the work itself, which only an experiment can judge.';
      recommendation.step = experimentStep(yourCall.parts);
    }
    return { ...advice, recommendation };
  }

  const { choice, settings } = trials.get(winner) as LoadedPolicy;
  const parts = choice.parts.filter((part) => settingOf(part)?.role !== 'baseline');
  // The history settles the options that were left open.
  const resolved = assessment.pricer.scenario(trials.get(winner) as LoadedPolicy, 'expected', 'targeted').settings;
  const settled = settings.map((part, at) => ({ ...part, options: resolved[at]?.options ?? {} }));
  const recommendation = {
    ...(await change(assessment, parts, `Use ${choice.name}`)),
    policy: choice.name,
    settings: settingsOf([...parts.filter((part) => !settingOf(part)), ...settled]),
  };
  return { ...advice, recommendation };
}

function isYourCall({ parts }: Trial): boolean {
  return parts.some((part) => settingOf(part)?.role === 'your-call');
}

async function change(assessment: Assessment, parts: PolicyPart[], what: string): Promise<Recommendation> {
  const comparison = await compare(assessment, parts);
  const summaries = Math.round(comparison.extraCompactions);
  const waiting = `, for ${counted(summaries, 'more summary', 'more summaries')} (${counted(summaryMinutes(summaries), 'minute')})`;
  const notes = settingNotes(assessment, await assessment.history.load(choiceOf(parts)), summaries);
  return {
    policy: choiceOf(parts).name,
    savingUsd: comparison.savingUsd,
    worstSavingUsd: comparison.worstSavingUsd,
    ...(await defaultsSavings(assessment)),
    extraCompactions: summaries,
    settings: settingsOf(parts),
    why: `${what} to ${saveAbout(comparison)}${summaries > 0 ? waiting : ''}.`,
    caution: notes.flatMap(({ caution }) => caution ?? []).join(' ') || null,
    step: stepOf(parts, assessment.pricer.assumptions),
  };
}

async function noChange(assessment: Assessment, baseline: Baseline, nothing: string): Promise<Recommendation> {
  const { sums, observed } = assessment.bill;
  const defaults = await defaultsSavings(assessment);
  const inPlace = baseline.changes.filter(({ from, savingUsd }) => from === 'settings' && savingUsd > 0);
  let [why, step] = [`Change nothing${observed.plugin.sessions > 0 ? ' more' : ''}: ${nothing}`, 'nothing'];
  if (unmeasuredCouldDecide(sums, 0, 0)) why = 'No advice: too many requests have no price or no token counts.';
  else if (inPlace.length > 0) {
    const labels = sentenceList(inPlace.map(({ label }) => label));
    [why, step] = [`${labels}: that is in place. Change nothing more, and see if it worked.`, 'hookreplay verify'];
  } else if (isTooFew(sums)) {
    const needs = `advice needs ${MIN_SESSIONS} sessions and ${MIN_REQUESTS} requests`;
    why = selectsAll(assessment.history.plan.selection)
      ? `Change nothing yet, and come back later: ${needs}.`
      : `This is too little to go by: ${needs}. Ask about more of your history.`;
    step = 'come back later';
  } else if (defaults.updateSavingUsd > 0)
    [why, step] = [`Update Claude Code. Beyond that, ${nothing}`, stepOf(assessment.defaultParts)];
  const none = { policy: null, savingUsd: 0, worstSavingUsd: 0, extraCompactions: 0, settings: {}, caution: null };
  return { ...none, ...defaults, why, step };
}

function saveAbout({ savingUsd, baselineUsd }: Comparison): string {
  return `save about ${money(savingUsd)} (${percent(savingUsd / baselineUsd, savingUsd < baselineUsd / 10 ? 1 : 0)})`;
}
