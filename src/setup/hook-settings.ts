import { UsageError } from '../base/usage-error.ts';
import { isDefined, type PolicyChoice } from '../policies/parse-policy.ts';
import { DEFAULT_ASSUMPTIONS } from '../simulator/assumptions.ts';
import type { HookSettings, HookSource } from '../user-hooks/hook-source.ts';
import type { AskedOfHooks, Audience } from './asked.ts';

/** How a user's own hooks are to be run. Where running them needs a yes, it asks first. */
export async function hookSettings(
  asked: AskedOfHooks & Audience,
  choices: PolicyChoice[],
  leakLines: number,
): Promise<HookSettings> {
  for (const size of ['leakLines', 'leakBytes'] as const)
    if (asked.guard && asked[size] !== undefined) throw new UsageError(`Give guard or ${size}, not both.`);
  const settings: HookSettings = {
    env: asked.env ?? {},
    leakLines,
    leakBytes: asked.leakBytes ?? DEFAULT_ASSUMPTIONS.leakBytes,
    sandbox: asked.sandbox,
    blocksReads: asked.guard ? false : (asked.leakLines ?? asked.leakBytes) === undefined ? undefined : true,
    events: asked.events,
    matcher: asked.matcher,
    projectFiles: asked.projectFiles,
  };
  const sources = choices.flatMap(({ parts }) => parts).filter((part): part is HookSource => !isDefined(part));
  return sources.length === 0 ? settings : (await import('./agree-to-run.ts')).agreeToRun(sources, settings, asked);
}
