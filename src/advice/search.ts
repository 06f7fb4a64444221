// Savings do not add, so settings and hooks are tried together: each round keeps the part that adds most and is safe.
import { breathe } from '../base/breathe.ts';
import { sum } from '../base/lists.ts';
import { installOf } from '../policies/install-of.ts';
import { type BuiltInPart, builtInPart, choiceOf, definitionOf } from '../policies/parse-policy.ts';
import { BUILT_INS } from '../policies/registry.ts';
import type { PolicyDefinition } from '../policy-contract/define-policy.ts';
import { defaultOptions, type Options } from '../policy-contract/options.ts';
import type { LoadedPolicy } from '../record/load-policy.ts';
import type { Assessment } from './assess.ts';
import { settingNotes } from './policy-result.ts';
import { deltaOf } from './pricer.ts';
import { unmeasuredCouldDecide, WORTHWHILE_SHARE } from './verdict.ts';

/** What one part adds to others. */
export interface Trial {
  part: BuiltInPart;
  savingUsd: number;
  worstSavingUsd: number;
  compactions: number;
  /** Why it is not recommended. */
  objection: string | undefined;
}

export interface Found {
  /** What today's client would do anyway, where that differs from the history. */
  baseline: Trial[];
  /** In the order of their worth. Each is measured on top of those before it. */
  chosen: Trial[];
  /** The settings that were not chosen, each on top of all that were. */
  others: Trial[];
}

// Sums of floats that should cancel.
const NOISE_USD = 1e-9;

export async function search(assessment: Assessment): Promise<Found> {
  const baseline = await baselineOf(assessment);
  const start = baseline.map(({ part }) => part);
  const settings = BUILT_INS.flatMap((definition) => candidatesOf(definition, assessment));
  const hooks = await promisingHooks(assessment);
  let parts = await choose(assessment, start, [
    ...settings.filter((part) => !definitionOf(part).setting?.role),
    ...hooks,
  ]);

  // A later part can take the worth from an earlier one, as a smaller context does from a longer cache.
  for (const part of parts) {
    const rest = parts.filter((other) => other !== part);
    if (rest.length > 0 && (await tryPart(assessment, [...start, ...rest], part)).objection) parts = rest;
  }
  const found: Found = { baseline, chosen: [], others: [] };
  for (const [at, part] of parts.entries())
    found.chosen.push(await tryPart(assessment, [...start, ...parts.slice(0, at)], part));
  for (const part of settings.filter((each) => !parts.includes(each))) {
    const rival = found.chosen.find((chosen) => excludes(chosen.part, part));
    const trial = await tryPart(assessment, [...start, ...parts.filter((each) => each !== rival?.part)], part);
    // Another value of a chosen setting is of interest only if it would have saved more.
    if (!rival || (trial.objection && trial.savingUsd > rival.savingUsd)) found.others.push(trial);
  }
  return found;
}

export async function baselineOf(assessment: Assessment): Promise<Trial[]> {
  const { facts } = assessment.pricer;
  const definitions = BUILT_INS.filter(
    ({ setting, options }) => setting?.role === 'baseline' && setting.touches(facts, defaultOptions(options)),
  );
  return Promise.all(definitions.map((definition) => tryPart(assessment, [], builtInPart(definition, {}))));
}

async function choose(assessment: Assessment, start: BuiltInPart[], candidates: BuiltInPart[]): Promise<BuiltInPart[]> {
  const chosen: BuiltInPart[] = [];
  for (let left = candidates; left.length > 0; ) {
    const trials: Trial[] = [];
    for (const part of left) trials.push(await tryPart(assessment, [...start, ...chosen], part));
    const [best] = trials.filter(({ objection }) => !objection).sort((a, b) => b.savingUsd - a.savingUsd);
    if (!best) break;
    chosen.push(best.part);
    left = left.filter((part) => !excludes(best.part, part));
  }
  return chosen;
}

function candidatesOf(definition: PolicyDefinition, { pricer, history }: Assessment): BuiltInPart[] {
  const candidates = definition.setting?.candidates?.(pricer.facts, history.prices) ?? [];
  return candidates.map((options) => builtInPart(definition, options as Options));
}

/** The installable hooks that come near paying alone. Two hooks together have to be judged anew, which means reading again. */
async function promisingHooks(assessment: Assessment): Promise<BuiltInPart[]> {
  const promising: BuiltInPart[] = [];
  for (const definition of BUILT_INS.filter(({ setting }) => !setting)) {
    const part = builtInPart(definition, {});
    if (!['plugin', 'settings'].includes(installOf(part).kind)) continue;
    const { savingUsd, worstSavingUsd } = await tryPart(assessment, [], part);
    const near = (assessment.bill.sums.costUsd * WORTHWHILE_SHARE) / 2;
    if (savingUsd >= near && worstSavingUsd >= -near) promising.push(part);
  }
  return promising;
}

function excludes(a: BuiltInPart, b: BuiltInPart): boolean {
  return a === b || (a.name === b.name && a.given.some((key) => b.given.includes(key)));
}

/** These parts as one policy. Parts of one name are merged, and a baseline gives way to a part that replaces it. */
export function loadParts({ history }: Assessment, parts: BuiltInPart[]): Promise<LoadedPolicy> {
  const replaced = parts.some((part) => definitionOf(part).setting?.replacesBaseline);
  const merged = new Map<string, BuiltInPart>();
  for (const part of parts) {
    const definition = definitionOf(part);
    if (replaced && definition.setting?.role === 'baseline') continue;
    const given = [merged.get(part.name) ?? [], part]
      .flat()
      .flatMap((each) => each.given.map((key) => [key, each.options[key]]));
    merged.set(part.name, builtInPart(definition, Object.fromEntries(given)));
  }
  return history.load(choiceOf([...merged.values()]));
}

/** The expected and the smallest saving of one policy over another, each case against the same case. */
export function savingOver(
  assessment: Assessment,
  before: LoadedPolicy,
  after: LoadedPolicy,
): Pick<Trial, 'savingUsd' | 'worstSavingUsd'> {
  const [from, to] = [assessment.cases(before), assessment.cases(after)];
  const savings = from.map((deltaUsd, at) => deltaUsd - (to[at] ?? 0));
  return { savingUsd: savings[0] ?? 0, worstSavingUsd: Math.min(...savings) };
}

async function tryPart(assessment: Assessment, others: BuiltInPart[], part: BuiltInPart): Promise<Trial> {
  await breathe();
  const [before, after] = [await loadParts(assessment, others), await loadParts(assessment, [...others, part])];
  const { savingUsd, worstSavingUsd } = savingOver(assessment, before, after);
  const { sums } = assessment.bill;
  const compactionsOf = (policy: LoadedPolicy): number => assessment.expected(policy, ({ compactions }) => compactions);

  let objection = settingNotes(assessment, await loadParts(assessment, [part]), 0).find(
    ({ unknown }) => unknown,
  )?.unknown;
  if (savingUsd < sums.costUsd * WORTHWHILE_SHARE || savingUsd <= 0)
    objection ??= savingUsd < 0 ? 'it costs more' : 'it saves under 1% of the bill';
  else if (unmeasuredCouldDecide(sums, -savingUsd, -worstSavingUsd)) objection ??= 'too much is unmeasured';
  else if (worstSavingUsd < -NOISE_USD) objection ??= 'it loses at worst';
  else if (losesOnAHalf(assessment, before, after)) objection ??= 'it lost on half the history';
  return { part, savingUsd, worstSavingUsd, compactions: compactionsOf(after) - compactionsOf(before), objection };
}

/**
 * Sessions stay whole, since a setting often pays early in one for what it saves later. They are halved by their number
 * and by their requests. A loss that shows only one way hangs on a session or two beside the cut, and does not count.
 */
function losesOnAHalf(assessment: Assessment, before: LoadedPolicy, after: LoadedPolicy): boolean {
  const byDate = assessment.bill.sessions
    .flatMap(({ firstMs, sums: { requests } }, at) => (requests > 0 ? { at, requests, firstMs: firstMs ?? 0 } : []))
    .sort((a, b) => a.firstMs - b.firstMs);
  let left = assessment.bill.sums.requests / 2;
  const byRequests = byDate.findIndex(({ requests }) => {
    left -= requests;
    return left <= -requests / 2;
  });
  const loses = (half: typeof byDate): boolean => {
    const deltaUsd = (policy: LoadedPolicy): number =>
      assessment.expected(policy, ({ sessions }) => sum(half, ({ at }) => deltaOf(sessions[at])));
    return deltaUsd(after) > deltaUsd(before) + NOISE_USD;
  };
  return [byDate.length >> 1, byRequests].every((cut) => loses(byDate.slice(0, cut)) || loses(byDate.slice(cut)));
}
