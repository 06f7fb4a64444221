import { UsageError } from '../base/usage-error.ts';
import { Warnings } from '../base/warnings.ts';
import type { PolicyChoice } from '../policies/parse-policy.ts';
import { printable } from '../render/printable.ts';
import { DEFAULT_ASSUMPTIONS } from '../simulator/assumptions.ts';
import type { HookConfig } from '../user-hooks/hook-config.ts';
import { type HookEvent, type HookSettings, OPTIONAL_EVENTS, USUAL_EVENTS } from '../user-hooks/hook-source.ts';
import { confirm } from './confirm.ts';
import type { HookFlags } from './hook-flags.ts';

/** The folder agreed to. A command may make several plans, and asks once. */
let agreedFolder: string | undefined;

/** Turns the flags about a user's own hooks into values. For `installed`, it asks first. */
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
  if (!choices.some(({ parts }) => parts.some(({ kind }) => kind === 'installed'))) return settings;
  agreedFolder ??= await agreeToInstalled(settings, flags);
  return { ...settings, installedIn: agreedFolder };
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

async function agreeToInstalled(
  settings: HookSettings,
  { yes, redact }: HookFlags & { redact?: boolean },
): Promise<string> {
  const [{ loadInstalled }, { userFolders }] = await Promise.all([
    import('../user-hooks/installed.ts'),
    import('../user-hooks/project-files.ts'),
  ]);
  const [folder = ''] = userFolders();
  // The replay reads the same files, and warns then.
  const config = loadInstalled(folder, settings, new Warnings());
  // Whoever is asked must see the commands. Otherwise --redact keeps them out of a log.
  const lines = redact && yes ? [`Running ${config.handlers.length} installed hook commands.`] : await listing(config);
  process.stderr.write(`${lines.map(printable).join('\n')}\n`);
  if (yes || config.handlers.length === 0 || (await confirm('Run them?'))) return folder;
  throw new UsageError('Nothing was run. To run these commands without being asked, pass --yes.');
}

async function listing({ handlers, denyRules = [], env = {} }: HookConfig): Promise<string[]> {
  const { maskSecrets } = await import('../redact/mask-secrets.ts');
  const commands = await maskSecrets(
    handlers.map(({ label, argv }) => (argv[0] === 'sh' && argv[1] === '-c' ? label : argv.join(' '))),
  );
  const lines =
    handlers.length > 0 ? ['These commands will run as you, on each recorded call or event that they match:'] : [];
  for (const [index, { file, event }] of handlers.entries()) {
    if (file !== handlers[index - 1]?.file) lines.push('', `  ${file}`);
    lines.push(`    ${event.padEnd(18)} ${commands[index]}`);
  }
  if (handlers.length > 0) lines.push('');
  if (Object.keys(env).length > 0) lines.push(`Variables from your settings: ${Object.keys(env).join(', ')}`);
  if (denyRules.length > 0) lines.push(`Deny rules, which run nothing: ${denyRules.length}`);
  return lines;
}
