import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import { once } from '../base/lists.ts';
import { Warnings } from '../base/warnings.ts';
import type { PolicyChoice } from '../policies/parse-policy.ts';
import type { Policy } from '../policy-contract/policy.ts';
import { loadPolicy } from '../record/load-policy.ts';
import type { Plan } from '../record/plan.ts';
import { type HookSettings, USUAL_EVENTS } from '../user-hooks/hook-source.ts';
import { type Case, DEFAULT_EVENT, eventOf } from './case.ts';
import { type CaseRun, runCase } from './run-case.ts';

/** Stands for the hook's own folder, which a rewrite often names and which differs from machine to machine. */
const HOOK_DIR = '$HOOK_DIR/';

/**
 * How hooks are run for a case. Its event runs, and a lone script is a hook on it, unless `--events` says more. Hooks on
 * the events of `others` are loaded too, so that none of them is reported as left out.
 */
export function settingsFor(hooks: HookSettings, item: Case, others: string[] = []): HookSettings {
  const { events = [] } = hooks;
  const event = eventOf(item);
  const isSaid = events.includes(event) || (events.length > 0 && event === DEFAULT_EVENT);
  const unusual = [event, ...others].filter((name) => !USUAL_EVENTS.some((usual) => usual === name));
  return { ...hooks, events: [...events, ...unusual], scriptEvent: isSaid ? undefined : event };
}

/** Runs cases of any event against one `--policy`. */
export class CaseRunner {
  readonly #byEvent = new Map<string, Promise<Policy>>();
  readonly #events: string[];
  readonly #folder: string | undefined;

  constructor(
    private readonly choice: PolicyChoice,
    private readonly plan: Plan,
    private readonly warnings: Warnings,
    cases: Case[] = [],
  ) {
    this.#events = [...new Set(cases.map(eventOf))];
    const [path] = choice.parts.flatMap((part) => ('path' in part ? part.path : []));
    const folder = path && (statSync(path).isDirectory() ? path : dirname(path));
    this.#folder = folder && folder !== dirname(folder) ? `${folder}/` : undefined;
  }

  async run(item: Case): Promise<CaseRun> {
    return runCase(await this.#policyFor(item), item);
  }

  /** The case with this machine's folder in what it expects. */
  local(item: Case): Case {
    return this.#folder ? replaceInExpected(item, HOOK_DIR, this.#folder) : item;
  }

  /** The case as it is stored. */
  portable(item: Case): Case {
    return this.#folder ? replaceInExpected(item, this.#folder, HOOK_DIR) : item;
  }

  #policyFor(item: Case): Promise<Policy> {
    return once(this.#byEvent, eventOf(item), async () => {
      const plan = { ...this.plan, hooks: settingsFor(this.plan.hooks, item, this.#events) };
      // Each load reads the same files, and would warn of the same things.
      const warnings = this.#byEvent.size === 0 ? this.warnings : new Warnings();
      return (await loadPolicy(this.choice, plan, warnings)).policy;
    });
  }
}

function replaceInExpected(item: Case, from: string, to: string): Case {
  const { expectReason, expectContext, expectInput } = item;
  const replace = (_: string, value: unknown): unknown =>
    typeof value === 'string' ? value.replaceAll(from, () => to) : value;
  return { ...item, ...JSON.parse(JSON.stringify({ expectReason, expectContext, expectInput }, replace)) };
}
