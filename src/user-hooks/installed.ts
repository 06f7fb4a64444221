import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { sum } from '../base/lists.ts';
import type { Warnings } from '../base/warnings.ts';
import type { ConfigReading } from './handlers.ts';
import {
  fromPlugin,
  fromSettings,
  type HookConfig,
  hooksFolderIn,
  isPlugin,
  MCP_SERVERS,
  somethingToReplay,
} from './hook-config.ts';
import type { HookSettings } from './hook-source.ts';
import { currentProject } from './project-files.ts';
import { readClientJson, readSettings } from './settings-file.ts';

const installSchema = z.object({ installPath: z.string(), projectPath: z.string().optional() });
const installsSchema = z.object({ plugins: z.record(z.string(), z.union([installSchema, z.array(installSchema)])) });

/** The hooks, deny rules and enabled plugins of the user's and the current project's settings, as one. */
export function loadInstalled(userFolder: string, settings: HookSettings, warnings: Warnings): HookConfig {
  const reading = { events: settings.events ?? [], warnings, untried: [] };
  const project = settings.project ?? currentProject();
  // Later files win.
  const places = new Set([
    join(userFolder, 'settings.json'),
    ...['settings.json', 'settings.local.json'].map((name) => join(project, '.claude', name)),
  ]);
  const files = [...places].filter(existsSync).map((path) => ({ path, content: readSettings(path) }));
  const disabled = files.findLast(({ content }) => content.disableAllHooks !== undefined)?.content.disableAllHooks;
  const enabled = Object.entries(Object.assign({}, ...files.map(({ content }) => content.enabledPlugins)));
  const pluginIds = disabled ? [] : enabled.filter(([, on]) => on).map(([id]) => id);
  const parts = [
    ...files.map(({ path, content }) =>
      fromSettings(disabled ? { ...content, hooks: {} } : content, path, [project], reading),
    ),
    ...loadPlugins(pluginIds, userFolder, project, reading),
  ];
  const config = {
    handlers: parts.flatMap(({ handlers }) => handlers),
    denyRules: parts.flatMap(({ denyRules }) => denyRules ?? []),
    env: Object.assign({}, ...parts.map(({ env }) => env)),
    project,
    untried: reading.untried,
    hooksFolder: hooksFolderIn(userFolder),
    overheadTokens: sum(parts, ({ overheadTokens }) => overheadTokens ?? 0),
    worker: parts.find(({ worker }) => worker)?.worker,
    notGiven: [...new Set(parts.flatMap(({ notGiven }) => notGiven ?? []))],
  };
  return somethingToReplay(
    config,
    `Your settings and this project's ${disabled ? 'set disableAllHooks and ' : ''}have`,
  );
}

function loadPlugins(ids: string[], userFolder: string, project: string, reading: ConfigReading): HookConfig[] {
  const list = join(userFolder, 'plugins', 'installed_plugins.json');
  const plugins = ids.length > 0 && existsSync(list) ? readClientJson(list, installsSchema).plugins : {};
  return ids.flatMap((id) => {
    const installs = [plugins[id] ?? []].flat().filter(({ installPath }) => existsSync(installPath));
    const install =
      installs.find(({ projectPath }) => projectPath === project) ??
      installs.find(({ projectPath }) => projectPath === undefined) ??
      installs[0];
    if (!install) reading.warnings.add('plugin-not-found', id);
    if (!install || !isPlugin(install.installPath)) return [];
    const untried: string[] = [];
    const config = fromPlugin(install.installPath, { ...reading, untried });
    // A plugin that only serves tools is no part of the hooks that are being tried.
    reading.untried.push(...untried.filter((part) => config.handlers.length > 0 || part !== MCP_SERVERS));
    return config.handlers.length > 0 ? [config] : [];
  });
}
