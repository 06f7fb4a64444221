import { UsageError } from '../../base/usage-error.ts';
import type { Warnings } from '../../base/warnings.ts';
import { asMeant, type Case, eventOf } from '../../cases/case.ts';
import { settingsFor } from '../../cases/case-runner.ts';
import { stageCase } from '../../cases/case-session.ts';
import { decisionFor, runCase } from '../../cases/run-case.ts';
import type { History } from '../../history/history.ts';
import { isDefined, type PolicyChoice } from '../../policies/parse-policy.ts';
import type { Call, HookHealth, Occasion } from '../../policy-contract/policy.ts';
import { type LoadedPolicy, loadPolicy } from '../../record/load-policy.ts';
import type { Plan } from '../../record/plan.ts';
import { explainRecorded } from './explain-recorded.ts';
import type { Answered, Explanation } from './explanation.ts';
import type { Place, RecordedPlace } from './find-place.ts';
import type { Observer } from './observer.ts';
import { ruleOf } from './readings.ts';

export interface Explaining {
  choice: PolicyChoice;
  plan: Plan;
  observer: Observer;
  warnings: Warnings;
  alone: boolean;
  read(place: RecordedPlace): Promise<History>;
}

type Found = Answered & Pick<Explanation, 'source' | 'bill' | 'expect'> & { health: HookHealth | undefined };

/** Why a policy did what it did at one recorded call or event, or in one case. */
export async function explain(
  place: Place,
  { choice, plan, observer, warnings, alone, read }: Explaining,
): Promise<Explanation> {
  const hooks = { ...('case' in place ? settingsFor(plan.hooks, place.case) : plan.hooks), watcher: observer };
  const loaded = await loadPolicy(choice, { ...plan, hooks }, warnings);
  if (loaded.outcomesKey === undefined)
    throw new UsageError(
      `${choice.name} is a setting, and does nothing to one call. See what it does with: hookreplay report --details`,
    );
  const { health, ...found }: Found =
    'case' in place
      ? await explainCase(place.source, place.case, loaded, observer)
      : await explainRecorded(await read(place), place, loaded, observer, alone);
  const observed = observer.observed(health);
  // A user's own policy may give its reasons the same names.
  const ours = !choice.parts.some(({ kind }) => kind === 'own') || found.reason === 'not-matched';
  const unasked = observed.runs.length === 0 && found.reason === 'hook-allowed';
  const reason = unasked ? 'not-matched' : found.reason;
  return {
    ...found,
    policy: choice.name,
    reason,
    rule: (reason === 'deny-rule' ? found.why : ours ? ruleOf(reason) : undefined) ?? null,
    options: Object.assign({}, ...choice.parts.filter(isDefined).map(({ options }) => options)),
    ...observed,
  };
}

async function explainCase(source: string, item: Case, { policy }: LoadedPolicy, observer: Observer): Promise<Found> {
  const event = eventOf(item);
  const tested = stageCase(asMeant(item)).tested.at(-1)?.call;
  const wants = (subject: Call | Occasion): boolean =>
    'tool' in subject ? subject.id === tested?.id : subject.name === event;
  const { decision, context, shown, health } = await runCase(observer.follow(policy, wants), item);
  return {
    source,
    on: item.tool ?? event,
    decision: decisionFor(item, decision, health?.stops),
    reason: decision.reason,
    why: decision.why,
    told: decision.message,
    context: context || undefined,
    shown: shown === item.output?.trimEnd() ? undefined : shown,
    updatedInput: decision.updatedInput,
    expect: item.expect,
    bill: null,
    health,
  };
}
