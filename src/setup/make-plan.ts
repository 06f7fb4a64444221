import { resolve } from 'node:path';
import { dateRange } from '../base/days.ts';
import { UsageError } from '../base/usage-error.ts';
import { ALIASES, modelMeant } from '../policies/models.ts';
import { definitionOf, isDefined, isUsersOwn, type PolicyChoice, parsePolicy } from '../policies/parse-policy.ts';
import { BUILT_IN_PRICES, type PriceTable } from '../pricing/prices.ts';
import type { Plan, Selection } from '../record/plan.ts';
import { type Assumptions, DEFAULT_ASSUMPTIONS } from '../simulator/assumptions.ts';
import type { Asked } from './asked.ts';
import { hookSettings } from './hook-settings.ts';
import { labelFor } from './privacy.ts';
import { setTimeZone } from './time-zone.ts';

export function choosePolicies(asked: Asked, defaults: string[]): PolicyChoice[] {
  return [...new Set(asked.policy ?? defaults)].map(parsePolicy);
}

export function chooseOnePolicy({ policy = [] }: Asked, command: string, fallback?: string): PolicyChoice {
  const [first = fallback, second] = policy;
  if (first === undefined || second !== undefined)
    throw new UsageError(`${command} takes exactly one --policy. Join several with +.`);
  return parsePolicy(first);
}

/** Checks what was asked and turns it into a plan. It also sets the process's time zone. */
export async function makePlan(asked: Asked, choices: PolicyChoice[]): Promise<Plan> {
  if (asked.timezone !== undefined) setTimeZone(asked.timezone);
  const prices =
    asked.prices === undefined
      ? BUILT_IN_PRICES
      : (await import('../pricing/price-file.ts')).readPriceFile(asked.prices);
  const given = Object.keys(DEFAULT_ASSUMPTIONS)
    .map((key) => [key, asked[key as keyof Assumptions]])
    .filter(([, value]) => value !== undefined);
  const assumptions: Assumptions = { ...DEFAULT_ASSUMPTIONS, ...Object.fromEntries(given) };
  assumptions.worker = pricedModel(assumptions.worker, '--worker', prices);
  if (asked.worker !== undefined) assumptions.workerGiven = true;
  for (const part of choices.flatMap(({ parts }) => parts)) {
    if (!isDefined(part)) continue;
    for (const key of part.given.filter((name) => definitionOf(part).options[name]?.isModel)) {
      const name = String(part.options[key]);
      const model = pricedModel(name, `${part.name}:${key}`, prices);
      // The name may go to the API as it is, so a short one has to be completed.
      const staysAlias = definitionOf(part).options[key]?.keepsAlias && ALIASES.has(name);
      if (!name.includes('claude-') && !staysAlias) part.options[key] = model;
    }
  }
  return {
    policies: asked.redact ? await Promise.all(choices.map(redactName)) : choices,
    assumptions,
    prices,
    selection: { ...dateRange(asked, Date.now()), project: projectOf(asked), session: asked.session },
    hooks: await hookSettings(asked, choices, assumptions.leakLines),
    summaryTokens: {},
    pageShare: asked.pageShare,
    summaryCostUsd: asked.summaryCost,
  };
}

/** `.`, `..` and paths that start with them mean a folder. Anything else is text to look for. */
function projectOf({ project }: Asked): Selection['project'] {
  return project !== undefined && /^\.\.?($|[\\/])/.test(project) ? { folder: resolve(project) } : project;
}

/** A model's name in the price table. The `claude-` may be left off. */
export function pricedModel(name: string, flag: string, { models }: PriceTable): string {
  const model = [name, `claude-${name}`].map(modelMeant).find((candidate) => Object.hasOwn(models, candidate));
  if (model === undefined)
    throw new UsageError(
      `${flag}: there is no price for "${name}". Add it with --prices, or use one of ${Object.keys(models).join(', ')}.`,
    );
  return model;
}

export async function redactName(choice: PolicyChoice): Promise<PolicyChoice> {
  if (!isUsersOwn(choice)) return choice;
  // A policy file's name comes back in the command that the report suggests.
  const parts = choice.parts.map(async (part) =>
    part.kind === 'own' ? { ...part, name: await labelFor('hook', part.name) } : part,
  );
  return { name: await labelFor('hook', choice.name), parts: await Promise.all(parts) };
}
