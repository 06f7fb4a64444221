import { UsageError } from '../base/usage-error.ts';
import type { Warnings } from '../base/warnings.ts';
import { removeLeftovers } from '../base/work-folders.ts';
import type { Policy } from '../policy-contract/policy.ts';
import { filterPolicy } from './filter-policy.ts';
import { type HookConfig, loadHookConfig } from './hook-config.ts';
import { hookPolicy } from './hook-policy.ts';
import type { HookSettings, HookSource } from './hook-source.ts';
import { loadInstalled } from './installed.ts';
import { findSandbox } from './sandbox/sandbox.ts';

export async function loadHooks(source: HookSource, settings: HookSettings, warnings: Warnings): Promise<Policy> {
  removeLeftovers();
  const backend = settings.sandbox === false ? undefined : await findSandbox();
  if (source.kind === 'filter') return filterPolicy(source.command, settings, warnings, backend);
  return hookPolicy(readHooks(source, settings, warnings), settings, warnings, backend);
}

/** Reads what a policy would run, and runs nothing. */
export function readHooks(
  source: Exclude<HookSource, { kind: 'filter' }>,
  settings: HookSettings,
  warnings: Warnings,
): HookConfig {
  if (source.kind === 'hook') return loadHookConfig(source.path, settings, warnings);
  if (settings.installedIn === undefined)
    throw new UsageError(
      'The policy "installed" needs a confirmation. Run it from the command line, or name a settings file.',
    );
  return loadInstalled(settings.installedIn, settings, warnings);
}
