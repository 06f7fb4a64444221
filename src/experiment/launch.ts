// How the client is started for an arm: with that arm's things and the repository's, and none of the user's.
import { cpSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Fields } from '../base/fields.ts';
import { exportPlugin } from '../plugin/export-plugin.ts';
import type { ClientSettings } from '../policy-contract/install.ts';
import { mergeSettings } from '../policy-contract/merge-settings.ts';
import type { Arm } from './arm.ts';
import type { Launch } from './client.ts';
import { addInstructions } from './copy.ts';
import { configFolder } from './environment.ts';
import type { Experiment, Task } from './load-experiment.ts';
import type { Present } from './present.ts';
import type { Workplace } from './workplace.ts';

/** All that runs are made from. */
export interface Kit {
  experiment: Experiment;
  /** Each task's, in their order. */
  commits: string[];
  present: Present;
  /** The client. */
  program: string;
  /** The package's `dist/plugin`. */
  scriptsFolder: string;
}

/** Puts an arm's files into a workplace. `plugins` are the folders that the client is to load. */
export async function equip(place: Workplace, kit: Kit, task: Task, arm: Arm): Promise<Launch & { plugins: string[] }> {
  const { experiment, present, program, scriptsFolder } = kit;
  if (arm.claudeMd) await addInstructions(place, arm.claudeMd);
  // Each run has its own copy, so a hook that keeps state beside itself starts afresh.
  const plugins = arm.pluginFolders.map((source, at) => {
    const folder = join(place.root, `plugin-${at + 1}`);
    cpSync(source, folder, { recursive: true, dereference: true });
    return folder;
  });
  if (arm.exported.length > 0) {
    const folder = join(place.root, 'plugin');
    exportPlugin({ folder, policy: arm.entry.policy ?? arm.name, parts: arm.exported, scriptsFolder });
    plugins.push(folder);
  }
  const settingsFile = join(place.root, 'settings.json');
  const layers = [commonSettings(place, kit, task), arm.settings] as ClientSettings[];
  writeFileSync(settingsFile, JSON.stringify(mergeSettings(...layers)), { mode: 0o600 });
  const effort = arm.effort ?? present.start.effort;
  const args = [
    ...['--include-hook-events', '--setting-sources', 'project', '--strict-mcp-config', '--settings', settingsFile],
    ...['--model', arm.model ?? present.start.model, ...(effort ? ['--effort', effort] : [])],
    // The model is told what is left of its cap, so every arm has the same.
    ...['--permission-mode', experiment.permissionMode, '--max-budget-usd', String(experiment.runBudgetUsd)],
    ...plugins.flatMap((folder) => ['--plugin-dir', folder]),
  ];
  return { program, args, env: present.account.env, plugins };
}

function commonSettings({ root }: Workplace, { experiment, present }: Kit, task: Task): Fields {
  const above: string[] = [];
  for (let folder = root; folder !== dirname(folder); folder = dirname(folder)) above.push(dirname(folder));
  const instructions = above.flatMap((folder) =>
    ['CLAUDE.md', 'CLAUDE.local.md', '.claude/**'].map((name) => join(folder, name)),
  );
  return {
    ...present.account.settings,
    autoMemoryEnabled: false,
    claudeMdExcludes: [join(configFolder(), '**'), ...instructions].map((path) => path.replaceAll('\\', '/')),
    enabledPlugins: Object.fromEntries(present.plugins.map((name) => [name, false])),
    ...(present.start.window !== null && { autoCompactWindow: present.start.window }),
    // As a flag, a rule that names Grep or Glob would add that tool to the prompt.
    permissions: { allow: [...rulesFor(task.check), ...experiment.allowedTools] },
  };
}

/** The client matches each command of a list apart. */
function rulesFor(check: string): string[] {
  const commands = new Set([check, ...check.split(/&&|\|\||[;|\n]/)].map((command) => command.trim()));
  return [...commands]
    .filter(Boolean)
    .map((command) => command.replace(/[\\()]/g, '\\$&'))
    .flatMap((command) => [`Bash(${command})`, `Bash(${command} *)`]);
}
