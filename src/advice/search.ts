// Savings do not add, so settings and hooks are tried together: each round keeps the part that adds most and is safe.
import { installOf } from '../policies/install-of.ts';
import { type BuiltInPart, builtInPart, settingOf } from '../policies/parse-policy.ts';
import { BUILT_INS } from '../policies/registry.ts';
import type { Options } from '../policy-contract/options.ts';
import type { Assessment } from './assess.ts';
import { compare } from './compare.ts';
import { bestOf, objectionBeside, type Trial, tryChange } from './rules.ts';
import { WORTHWHILE_SHARE } from './verdict.ts';

export interface Found {
  /** In the order of their worth. Each is measured on top of those before it. */
  chosen: Trial[];
  /** The settings that were not chosen. */
  others: Trial[];
}

export async function search(assessment: Assessment): Promise<Found> {
  const tryPart = (part: BuiltInPart, onTopOf: BuiltInPart[]): Promise<Trial> => tryChange(assessment, [part], onTopOf);
  const settings = BUILT_INS.flatMap((definition) =>
    (definition.setting?.candidates?.(assessment.pricer.facts, assessment.history.prices) ?? []).map((options) =>
      builtInPart(definition, options as Options),
    ),
  );
  let parts: BuiltInPart[] = [];
  let left = [...settings.filter((part) => !settingOf(part)?.role), ...(await promisingHooks(assessment))];
  while (left.length > 0) {
    const trials: Trial[] = [];
    for (const part of left) trials.push(await tryPart(part, parts));
    const best = bestOf(trials)?.parts[0] as BuiltInPart | undefined;
    if (best) parts.push(best);
    left = left.filter((part) => best && !excludes(best, part));
  }

  // A later part can take the worth from an earlier one, as a smaller context does from a longer cache.
  for (const part of parts) {
    const rest = parts.filter((other) => other !== part);
    if (rest.length > 0 && (await tryPart(part, rest)).objection) parts = rest;
  }
  const found: Found = { chosen: [], others: [] };
  for (const [at, part] of parts.entries()) found.chosen.push(await tryPart(part, parts.slice(0, at)));
  for (const part of settings.filter((each) => !parts.includes(each))) {
    const at = parts.findIndex((chosen) => excludes(chosen, part));
    const rival = found.chosen[at]?.comparison;
    // Another value of a chosen setting is tried in its place, and is of interest only if it would have saved more.
    // What is the user's call stands alone, so that it has the figure that `apply` and an experiment give it.
    const trial = await tryPart(part, settingOf(part)?.role ? [] : rival ? parts.slice(0, at) : parts);
    if (!rival) found.others.push(trial);
    else if (trial.comparison.savingUsd > rival.savingUsd)
      found.others.push({ ...trial, objection: objectionBeside(trial, rival) });
  }
  found.others.sort((a, b) => b.comparison.savingUsd - a.comparison.savingUsd);
  return found;
}

/** The installable hooks that come near paying alone. Two hooks together have to be judged anew, which means reading again. */
async function promisingHooks(assessment: Assessment): Promise<BuiltInPart[]> {
  const promising: BuiltInPart[] = [];
  const near = (assessment.bill.sums.costUsd * WORTHWHILE_SHARE) / 2;
  for (const definition of BUILT_INS.filter(({ setting }) => !setting)) {
    const part = builtInPart(definition, {});
    if (!['plugin', 'settings'].includes(installOf(part).kind)) continue;
    const alone = await compare(assessment, [part]);
    if (alone.savingUsd >= near && alone.worstSavingUsd >= -near) promising.push(part);
  }
  return promising;
}

function excludes(a: BuiltInPart, b: BuiltInPart): boolean {
  return a === b || (a.name === b.name && a.given.some((key) => b.given.includes(key)));
}
