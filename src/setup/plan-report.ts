import { isDeepStrictEqual } from 'node:util';
import type { ReportOptions } from '../advice/report.ts';
import type { PolicyChoice } from '../policies/parse-policy.ts';
import { DEFAULT_POLICIES } from '../policies/registry.ts';
import type { Plan } from '../record/plan.ts';
import { selectsAll } from '../record/selection.ts';
import { DEFAULT_ASSUMPTIONS } from '../simulator/assumptions.ts';
import type { Asked } from './asked.ts';
import { choosePolicies, makePlan } from './make-plan.ts';

/** The plan of a command that gives advice. Where no policy is named, settings and hooks are searched. */
export async function planReport(asked: Asked, named?: PolicyChoice[]): Promise<Plan> {
  const plan = await makePlan(asked, named ?? choosePolicies(asked, DEFAULT_POLICIES));
  return { ...plan, searches: (named ?? asked.policy) === undefined };
}

export function reportOptions(paths: readonly string[], asked: Asked, plan: Plan): ReportOptions {
  // The demo's advice is for nobody's history, so it too leads to an `apply` that works out the user's own.
  const asUsual =
    isDeepStrictEqual(plan.assumptions, DEFAULT_ASSUMPTIONS) &&
    (asked.prices ?? asked.pageShare ?? asked.summaryCost ?? asked.settings) === undefined;
  const plainApply = paths.length === 0 && selectsAll(plan.selection) && asUsual;
  return { demo: asked.demo, search: plan.searches, plainApply };
}
