import { UsageError } from '../base/usage-error.ts';
import { Warnings } from '../base/warnings.ts';
import { printable } from '../render/printable.ts';
import type { HookConfig } from '../user-hooks/hook-config.ts';
import type { HookSettings, HookSource } from '../user-hooks/hook-source.ts';
import { readHooks } from '../user-hooks/load-hooks.ts';
import { userFolders } from '../user-hooks/project-files.ts';
import { findSandbox, noSandboxNotice } from '../user-hooks/sandbox/sandbox.ts';
import type { AskedOfHooks, Audience } from './asked.ts';
import { confirm } from './confirm.ts';

/** The lists that were agreed to. A command may make several plans, and asks once. */
const agreed = new Set<string>();
let noticed = false;

/**
 * Lists commands that the user has not named, and asks before they run: always for `installed`, and for a settings
 * file or a plugin where no sandbox can start.
 */
export async function agreeToRun(
  sources: HookSource[],
  given: HookSettings,
  { yes, redact, testing }: AskedOfHooks & Audience,
): Promise<HookSettings> {
  const installed = sources.some(({ kind }) => kind === 'installed');
  const settings = installed ? { ...given, installedIn: userFolders()[0] } : given;
  const confined = settings.sandbox !== false && (await findSandbox()) !== undefined;
  const lacksSandbox = settings.sandbox !== false && !confined;
  const distinct = [...new Map(sources.map((source) => [JSON.stringify(source), source])).values()];
  // The replay reads the same files, and warns then.
  const configs = distinct.flatMap((source) =>
    source.kind === 'filter' || (source.kind === 'hook' && !lacksSandbox)
      ? []
      : { kind: source.kind, ...readHooks(source, settings, new Warnings()) },
  );
  const runsAny = sources.some(({ kind }) => kind === 'filter') || configs.some(({ handlers }) => handlers.length > 0);
  if (lacksSandbox && runsAny && !noticed) {
    process.stderr.write(`hookreplay: ${noSandboxNotice()}\n`);
    noticed = true;
  }

  const unseen = configs.filter(
    ({ kind, loneScript, handlers }) => kind === 'installed' || (!loneScript && !testing && handlers.length > 0),
  );
  const count = unseen.flatMap(({ handlers }) => handlers).length;
  if (unseen.length === 0) return settings;
  // Whoever is asked must see the commands. Otherwise --redact keeps them out of a log.
  const lines =
    redact && yes
      ? [`Running ${count} ${installed ? 'installed ' : ''}hook commands.`]
      : await listing(unseen, confined);
  const question = lines.join('\n');
  if (agreed.has(question)) return settings;
  process.stderr.write(`${lines.map(printable).join('\n')}\n`);
  if (!(yes || count === 0 || (await confirm('Run them?'))))
    throw new UsageError('Nothing was run. To run these commands without being asked, pass --yes.');
  agreed.add(question);
  return settings;
}

async function listing(configs: HookConfig[], confined: boolean): Promise<string[]> {
  const handlers = configs.flatMap((config) => config.handlers);
  const variables = [...new Set(configs.flatMap(({ env = {} }) => Object.keys(env)))];
  const denyRules = configs.flatMap((config) => config.denyRules ?? []).flat();
  const { maskSecrets } = await import('../redact/mask-secrets.ts');
  const commands = await maskSecrets(
    handlers.map(({ label, argv }) => (argv[0] === 'sh' && argv[1] === '-c' ? label : argv.join(' '))),
  );
  const how = confined ? 'in a sandbox' : 'as you';
  const lines =
    handlers.length > 0 ? [`These commands will run ${how}, on each recorded call or event that they match:`] : [];
  for (const [index, { file, event }] of handlers.entries()) {
    if (file !== handlers[index - 1]?.file) lines.push('', `  ${file}`);
    lines.push(`    ${event.padEnd(18)} ${commands[index]}`);
  }
  if (handlers.length > 0) lines.push('');
  if (variables.length > 0) lines.push(`Variables from your settings: ${variables.join(', ')}`);
  if (denyRules.length > 0) lines.push(`Deny rules, which run nothing: ${denyRules.length}`);
  return lines;
}
