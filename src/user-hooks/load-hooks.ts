import { UsageError } from '../base/usage-error.ts';
import type { Warnings } from '../base/warnings.ts';
import type { Policy } from '../policy-contract/policy.ts';
import { filterPolicy } from './filter-policy.ts';
import { loadHookConfig } from './hook-config.ts';
import { hookPolicy } from './hook-policy.ts';
import type { HookSettings, HookSource } from './hook-source.ts';
import { loadInstalled } from './installed.ts';

export function loadHooks(source: HookSource, settings: HookSettings, warnings: Warnings): Policy {
  if (source.kind === 'filter') return filterPolicy(source.command, settings.env, warnings);
  if (source.kind === 'hook') return hookPolicy(loadHookConfig(source.path, settings, warnings), settings, warnings);
  if (settings.installedIn === undefined)
    throw new UsageError(
      'The policy "installed" needs a confirmation. Run it from the command line, or name a settings file.',
    );
  return hookPolicy(loadInstalled(settings.installedIn, settings, warnings), settings, warnings);
}
