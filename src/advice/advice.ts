import { installOf } from '../policies/install-of.ts';
import { choiceOf, definitionOf, type PolicyPart } from '../policies/parse-policy.ts';
import type { ClientSettings } from '../policy-contract/install.ts';
import { mergeSettings } from '../policy-contract/merge-settings.ts';
import type { LoadedPolicy } from '../record/load-policy.ts';
import { money, percent } from '../render/format.ts';
import { quoteWord } from '../shell/quote.ts';
import type { Assessment } from './assess.ts';
import { type PolicyResult, settingNotes } from './policy-result.ts';
import { baselineOf, loadParts, savingOver, search, type Trial } from './search.ts';
import { unmeasuredCouldDecide } from './verdict.ts';

export interface Recommendation {
  /** Null means: change nothing. */
  policy: string | null;
  /** What it saves beyond `defaultsSavingUsd`, which today's client saves with nothing set. */
  savingUsd: number;
  worstSavingUsd: number;
  defaultsSavingUsd: number;
  /** Its keys of settings.json. */
  settings: ClientSettings;
  why: string;
  step: string;
}

/** A setting that the search tried, or a hook that it chose. */
export interface Tried {
  policy: string;
  label: string;
  status: 'default' | 'recommended' | 'your-call' | 'not-recommended';
  /** The whole bill with this alone. */
  expectedUsd: number;
  rangeUsd: { best: number; worst: number };
  /** What it adds to today's defaults and to the recommended parts before it. */
  savingUsd: number;
  worstSavingUsd: number;
  catch: string;
  basis: string | null;
  /** Why it is not recommended. */
  objection: string | null;
}

export interface Advice {
  settings: Tried[];
  /** The hooks among the recommended parts. */
  recommendedHooks: Tried[];
  recommendation: Recommendation;
}

const NO_STEP = 'nothing';
const UNMEASURED = 'No advice: too many requests have no price or no token counts.';

/** The best safe mix of settings and hooks. `plainApply` is whether `apply` with no arguments would read this same history. */
export async function adviseBySearch(assessment: Assessment, plainApply: boolean): Promise<Advice> {
  const { baseline, chosen, others } = await search(assessment);
  const { sums, observed } = assessment.bill;
  const rows: (Tried & { isSetting: boolean })[] = [];
  for (const trial of [...baseline, ...chosen, ...others.sort((a, b) => b.savingUsd - a.savingUsd)])
    rows.push(await describeTrial(assessment, trial, chosen.includes(trial)));
  const strip = ({ isSetting: _, ...row }: (typeof rows)[number]): Tried => row;
  const recommended = rows.filter(({ status }) => status === 'recommended');
  const hooks = recommended.filter(({ isSetting }) => !isSetting);
  const advice = { settings: rows.filter(({ isSetting }) => isSetting).map(strip), recommendedHooks: hooks.map(strip) };

  const start = baseline.map(({ part }) => part);
  const before = await loadParts(assessment, start);
  const defaultsSavingUsd = 0 - assessment.expected(before);
  if (chosen.length === 0) {
    const nothing = observed.plugin.sessions > 0 ? 'Change nothing more' : 'Change nothing';
    const updates = defaultsSavingUsd > 0;
    let why = `${nothing}: no hook or setting safely saves 1% of this bill.`;
    if (unmeasuredCouldDecide(sums, 0, 0)) why = UNMEASURED;
    else if (updates) why = 'Update Claude Code. Beyond that, no hook or setting safely saves 1%.';
    return {
      ...advice,
      recommendation: { ...noChange(why), defaultsSavingUsd, ...(updates && { step: stepOf(start) }) },
    };
  }
  const after = await loadParts(assessment, [...start, ...chosen.map(({ part }) => part)]);
  const saving = savingOver(assessment, before, after);
  const own = after.choice.parts.filter((part) => roleOf(part) !== 'baseline');
  const labels = new Intl.ListFormat('en').format(
    recommended.map(({ label }, at) => (at > 0 ? label.replace(/^[A-Z]/, (first) => first.toLowerCase()) : label)),
  );
  const step = stepOf(own);
  const { session, project } = assessment.history.plan.selection;
  const narrow =
    (session ?? project) === undefined ? '' : ' Check the rest first: a setting holds for all your sessions.';
  const recommendation = {
    policy: after.choice.name,
    ...saving,
    defaultsSavingUsd,
    settings: settingsOf(own),
    why: `${hooks.length === 0 ? 'Install no hook. ' : ''}${labels} to ${saveAbout(saving.savingUsd, sums.costUsd)}.${narrow}`,
    step: plainApply && step.startsWith('hookreplay apply') ? 'hookreplay apply' : step,
  };
  return { ...advice, recommendation };
}

/** The best of the policies that the user named, if it is safe. */
export async function adviseAmong(assessment: Assessment, results: PolicyResult[]): Promise<Advice> {
  const { history, bill, pricer } = assessment;
  const advice = (recommendation: Recommendation): Advice => ({ settings: [], recommendedHooks: [], recommendation });
  const safe = history.policies
    .filter((policy, at) => results[at]?.verdict === 'saves' && isAdvisable(policy))
    .sort((a, b) => assessment.expected(a) - assessment.expected(b));
  // A model of someone else's design comes with no exact step, so it wins only when nothing else is safe.
  const atHand = ({ choice }: LoadedPolicy): boolean =>
    choice.parts.every((part) => part.kind !== 'built-in' || installOf(part).kind !== 'none');
  const winner = safe.find(atHand) ?? safe[0];
  const defaults = winner?.settings.some(({ setting }) => setting.replacesBaseline || setting.role === 'baseline')
    ? await baselineOf(assessment)
    : [];
  const before = await loadParts(
    assessment,
    defaults.map(({ part }) => part),
  );
  const saving = winner && savingOver(assessment, before, winner);
  if (winner && saving && saving.savingUsd > 0) {
    const resolved = pricer.scenario(winner, 'expected', 'targeted').settings;
    const parts = winner.choice.parts.filter((part) => roleOf(part) !== 'baseline');
    const beyond = defaults.length > 0 ? ', beyond what updating Claude Code saves' : '';
    return advice({
      policy: winner.choice.name,
      ...saving,
      defaultsSavingUsd: 0 - assessment.expected(before),
      settings: settingsOf([
        ...parts.filter((part) => !isSetting(part)),
        ...winner.settings.map((part, at) => ({ ...part, options: resolved[at]?.options ?? {} })),
      ]),
      why: `Use ${winner.choice.name} to ${saveAbout(saving.savingUsd, bill.sums.costUsd)}${beyond}.`,
      step: stepOf(parts),
    });
  }
  if (saving && defaults.length > 0) {
    const defaultsSavingUsd = 0 - assessment.expected(before);
    const update = { defaultsSavingUsd, step: stepOf(defaults.map(({ part }) => part)) };
    return advice({ ...noChange('Update Claude Code. Nothing here saves more than that does.'), ...update });
  }
  if (results.length > 0 && results.every(({ verdict }) => verdict === null))
    return advice(noChange(`No advice: ${results[0]?.verdictReason}.`));
  const nothing = bill.observed.plugin.sessions > 0 ? 'Change nothing more' : 'Change nothing';
  const held = results.some(({ verdict }) => verdict === 'saves');
  return advice(
    noChange(
      held
        ? 'Your call: it would change the work itself, which replay cannot judge.'
        : `${nothing}: no safe saving of 1% here.`,
    ),
  );
}

function isAdvisable({ settings }: LoadedPolicy): boolean {
  return settings.every(
    ({ setting, options }) => setting.role !== 'your-call' && setting.advisable?.(options) !== false,
  );
}

function noChange(why: string): Recommendation {
  return { policy: null, savingUsd: 0, worstSavingUsd: 0, defaultsSavingUsd: 0, settings: {}, why, step: NO_STEP };
}

function saveAbout(savingUsd: number, costUsd: number): string {
  return `save about ${money(savingUsd)} (${percent(savingUsd / costUsd, savingUsd < costUsd / 10 ? 1 : 0)})`;
}

function roleOf(part: PolicyPart): string | undefined {
  return part.kind === 'built-in' ? definitionOf(part).setting?.role : undefined;
}

function isSetting(part: PolicyPart): boolean {
  return part.kind === 'built-in' && definitionOf(part).setting !== undefined;
}

function settingsOf(parts: PolicyPart[]): ClientSettings {
  return mergeSettings(
    ...parts.map(installOf).flatMap((install) => (install.kind === 'settings' ? [install.settings] : [])),
  );
}

function stepOf(parts: PolicyPart[]): string {
  const installs = parts.map(installOf);
  const name = quoteWord(choiceOf(parts).name);
  if (installs.every(({ kind }) => kind === 'plugin'))
    return `hookreplay plugin --policy ${name} --out hookreplay-plugin`;
  if (installs.every(({ kind }) => kind === 'plugin' || kind === 'settings'))
    return `hookreplay apply --policy ${name}`;
  return parts
    .map((part, at) => {
      const install = installs[at];
      if (install?.kind === 'text') return `Add "${install.text}" to ${install.where}`;
      return install?.kind === 'none' ? (install.elsewhere ?? 'Set it up yourself') : stepOf([part]);
    })
    .join('. ');
}

async function describeTrial(
  assessment: Assessment,
  trial: Trial,
  chosen: boolean,
): Promise<Tried & { isSetting: boolean }> {
  const { part, savingUsd, worstSavingUsd, compactions } = trial;
  const alone = await loadParts(assessment, [part]);
  const [note] = settingNotes(assessment, alone, compactions);
  const { costUsd } = assessment.bill.sums;
  const cases = assessment.cases(alone);
  const role = roleOf(part);
  const status = chosen
    ? 'recommended'
    : role === 'baseline'
      ? 'default'
      : role === 'your-call'
        ? role
        : 'not-recommended';
  return {
    policy: alone.choice.name,
    label: note?.label ?? `Install ${part.name}`,
    status,
    expectedUsd: costUsd + assessment.expected(alone),
    rangeUsd: { best: costUsd + Math.min(...cases), worst: costUsd + Math.max(...cases) },
    savingUsd,
    worstSavingUsd,
    catch: note?.catch ?? 'the model sees less',
    basis: note?.basis ?? null,
    objection: status === 'not-recommended' ? (trial.objection ?? 'it adds too little to the rest') : null,
    isSetting: note !== undefined,
  };
}
