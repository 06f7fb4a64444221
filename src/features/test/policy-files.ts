import { statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { Warnings } from '../../base/warnings.ts';
import { CALL_EVENTS, SESSION_EVENTS } from '../../cases/case-events.ts';
import type { PolicyPart } from '../../policies/parse-policy.ts';
import { analyseCommand } from '../../shell/analyse-command.ts';
import { loadHookConfig } from '../../user-hooks/hook-config.ts';
import type { HookSettings } from '../../user-hooks/hook-source.ts';
import { loadInstalled } from '../../user-hooks/installed.ts';

/** The files that a policy is known to be made of: itself, what it imports, and the scripts that its commands name. */
export function policyFiles(part: PolicyPart, hooks: HookSettings): string[] {
  if (part.kind === 'built-in') return [];
  if (part.kind === 'filter') return scriptsIn([part.command]);
  if (part.kind === 'own') {
    if (!('path' in part)) return [];
    const { sources = [] } = JSON.parse(part.source.map ?? '{}') as { sources?: string[] };
    return [part.path, ...sources.map((source) => resolve(dirname(part.path), source))];
  }
  const settings = { ...hooks, events: [...CALL_EVENTS, ...Object.keys(SESSION_EVENTS)] };
  const { handlers } =
    part.kind === 'hook'
      ? loadHookConfig(part.path, settings, new Warnings())
      : loadInstalled(hooks.installedIn ?? '', settings, new Warnings());
  return handlers.flatMap(({ file, argv, plugin }) => [
    plugin?.root ?? file,
    ...scriptsIn(argv.slice(argv[0] === 'sh' ? 1 : 0)),
  ]);
}

function scriptsIn(commands: string[]): string[] {
  const words = commands.flatMap((command) => analyseCommand(command, '/', '/').commands.flat());
  return words.filter(isFile).map((word) => resolve(word));
}

function isFile(word: string): boolean {
  try {
    return statSync(word).isFile();
  } catch {
    // Most words are not paths at all.
    return false;
  }
}
