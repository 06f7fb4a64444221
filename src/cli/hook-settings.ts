import { UsageError } from '../base/usage-error.ts';
import { isDefined, type PolicyChoice } from '../policies/parse-policy.ts';
import { DEFAULT_ASSUMPTIONS } from '../simulator/assumptions.ts';
import {
  type HookEvent,
  type HookSettings,
  type HookSource,
  OPTIONAL_EVENTS,
  USUAL_EVENTS,
} from '../user-hooks/hook-source.ts';
import type { HookFlags } from './hook-flags.ts';

/** Turns the flags about a user's own hooks into values. Where running them needs a yes, it asks first. */
export async function hookSettings(
  flags: HookFlags & { redact?: boolean },
  choices: PolicyChoice[],
  leakLines: number,
): Promise<HookSettings> {
  const settings: HookSettings = {
    env: Object.fromEntries((flags.env ?? []).map(parseVariable)),
    leakLines,
    leakBytes: flags.leakBytes ?? DEFAULT_ASSUMPTIONS.leakBytes,
    sandbox: flags.sandbox,
    blocksReads: flags.guard ? false : (flags.leakLines ?? flags.leakBytes) === undefined ? undefined : true,
    events: flags.events?.flatMap((names) => names.split(',')).map(parseEvent),
    projectFiles: flags.projectFile,
  };
  const sources = choices.flatMap(({ parts }) => parts).filter((part): part is HookSource => !isDefined(part));
  return sources.length === 0 ? settings : (await import('./agree-to-run.ts')).agreeToRun(sources, settings, flags);
}

function parseVariable(pair: string): [string, string] {
  const [, key, value = ''] = /^([A-Za-z_]\w*)=(.*)$/s.exec(pair) ?? [];
  if (key === undefined) throw new UsageError('--env takes KEY=VALUE.');
  return [key, value];
}

function parseEvent(name: string): HookEvent {
  const event = [...USUAL_EVENTS, ...OPTIONAL_EVENTS].find(
    (known) => known.toLowerCase() === name.trim().toLowerCase(),
  );
  if (!event)
    throw new UsageError(`--events takes ${OPTIONAL_EVENTS.join(', ')}, joined by commas, and not "${name}".`);
  return event;
}
