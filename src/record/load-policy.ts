import { keyOf } from '../base/hash.ts';
import { compareText, once } from '../base/lists.ts';
import type { Warnings } from '../base/warnings.ts';
import {
  type BuiltInPart,
  definitionOf,
  isUsersOwn,
  type PolicyChoice,
  type PolicyPart,
} from '../policies/parse-policy.ts';
import { combine } from '../policy-contract/combine.ts';
import { instantiate } from '../policy-contract/define-policy.ts';
import type { Policy } from '../policy-contract/policy.ts';
import type { Setting } from '../policy-contract/setting.ts';
import type { Plan } from './plan.ts';

/** One `--policy`, split by phase. */
export interface LoadedPolicy {
  choice: PolicyChoice;
  /** The parts that look at calls, as one. */
  policy: Policy;
  /** Names what those parts make of a session. Undefined when there are none. */
  outcomesKey: string | undefined;
  /** Its answers may differ from run to run, so they are never cached. */
  usersOwn: boolean;
  settings: (BuiltInPart & { setting: Setting })[];
}

/** Loads each part once, however many policies it is in, so that a user's hook is read and warned of once. */
export class PolicyLoader {
  readonly #parts = new Map<string, Promise<Policy>>();
  readonly #whole = new Map<string, Promise<LoadedPolicy>>();

  constructor(
    private readonly plan: Plan,
    private readonly warnings: Warnings,
  ) {}

  load(choice: PolicyChoice): Promise<LoadedPolicy> {
    return once(this.#whole, JSON.stringify([choice.name, choice.parts.map(identity)]), () =>
      joinParts(choice, this.plan, (part) =>
        once(this.#parts, identity(part), () => loadPart(part, this.plan, this.warnings)),
      ),
    );
  }
}

export function loadPolicy(choice: PolicyChoice, plan: Plan, warnings: Warnings): Promise<LoadedPolicy> {
  return new PolicyLoader(plan, warnings).load(choice);
}

async function joinParts(
  choice: PolicyChoice,
  plan: Plan,
  load: (part: PolicyPart) => Promise<Policy>,
): Promise<LoadedPolicy> {
  // Sorted, so that the order around `+` never matters.
  const parts = choice.parts.toSorted((a, b) => compareText(identity(a), identity(b)));
  const settings = parts.flatMap((part) => {
    const setting = part.kind === 'built-in' ? definitionOf(part).setting : undefined;
    return part.kind === 'built-in' && setting ? { ...part, setting } : [];
  });
  const policies = await Promise.all(parts.map(load));
  const judging = parts.filter((part) => part.kind !== 'built-in' || !definitionOf(part).setting);
  const kinds = new Set(parts.map(({ kind }) => kind));
  const { windowLines, leakLines } = plan.assumptions;
  return {
    choice,
    policy: {
      ...combine(policies),
      wrapsRewrites: kinds.has('filter') && (kinds.has('hook') || kinds.has('installed')),
    },
    outcomesKey:
      judging.length > 0 ? keyOf([judging.map(identity), windowLines, leakLines, plan.summaryTokens]) : undefined,
    usersOwn: isUsersOwn(choice),
    settings,
  };
}

function identity(part: PolicyPart): string {
  if (part.kind === 'own')
    return JSON.stringify({ own: 'path' in part ? part.path : part.source.serial, options: part.options });
  return JSON.stringify(part.kind === 'built-in' ? [part.name, part.options] : part);
}

async function loadPart(part: PolicyPart, { hooks }: Plan, warnings: Warnings): Promise<Policy> {
  if (part.kind === 'built-in') return instantiate(definitionOf(part), part.options);
  if (part.kind === 'own') return (await import('../user-policy/replay-own.ts')).replayedOwn(part, hooks);
  return (await import('../user-hooks/load-hooks.ts')).loadHooks(part, hooks, warnings);
}
