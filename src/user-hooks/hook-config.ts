import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { UsageError } from '../base/usage-error.ts';
import type { Warnings } from '../base/warnings.ts';
import { isInert } from './deny-rules.ts';
import { scriptArguments } from './find-scripts.ts';
import { type ConfigReading, type Handler, toHandlers } from './handlers.ts';
import { codeOf } from './hook-code.ts';
import { type HookSettings, OPTIONAL_EVENTS, TOOL_EVENTS, USUAL_EVENTS } from './hook-source.ts';
import { nameMatcher, type PermissionRule, parseRule } from './matches-call.ts';
import { NOT_GIVEN } from './not-given.ts';
import { standingTokens, workerModel } from './plugin-text.ts';
import { hasClaudeFolder, isUserFolder } from './project-files.ts';
import { isCredential } from './sandbox/credentials.ts';
import { type Events, readManifest, readSettings, type SettingsFile } from './settings-file.ts';

export interface HookConfig {
  handlers: Handler[];
  /** Each file's `permissions.deny`. */
  denyRules?: PermissionRule[][];
  env?: Record<string, string>;
  /** The project that a settings file belongs to. */
  project?: string;
  /** The `hooks` folder beside a settings file, where scripts keep their libraries. */
  hooksFolder?: string;
  overheadTokens?: number;
  worker?: string;
  notGiven?: string[];
  untried?: string[];
  /** A script that was named by itself. */
  loneScript?: boolean;
}

export const MCP_SERVERS = "a plugin's MCP servers";

/** Reads a hook script, a settings file or a plugin folder. */
export function loadHookConfig(path: string, settings: HookSettings, warnings: Warnings): HookConfig {
  const isFolder = statSync(path).isDirectory();
  if (!isFolder && !/\.json$/i.test(path)) return fromScript(path, settings);
  const reading = { events: settings.events ?? [], warnings, untried: [] };
  const config = (isFolder ? fromPlugin : fromFile)(path, reading);
  return somethingToReplay({ ...config, untried: reading.untried }, `${path} has`);
}

export function somethingToReplay(config: HookConfig, subject: string): HookConfig {
  if (config.handlers.length > 0 || config.denyRules?.flat().length) return config;
  const [untried] = config.untried ?? [];
  const hint = untried
    ? `Replay cannot try ${untried}.`
    : `Hooks on ${OPTIONAL_EVENTS.join(', ')} run only when --events names them.`;
  throw new UsageError(`${subject} no command hook or deny rule, so there is nothing to replay. ${hint}`);
}

/** A script gets PreToolUse, unless `--events` names another of the usual events. */
function fromScript(path: string, { scriptEvent, matcher = '', events: named = [] }: HookSettings): HookConfig {
  const chosen = named.some((event) => USUAL_EVENTS.some((usual) => usual === event));
  const events = scriptEvent ? [scriptEvent] : [...new Set(chosen ? named : ['PreToolUse', ...named])];
  const argv = scriptArguments(path);
  const { text } = codeOf({ argv });
  const spokenOf = [...USUAL_EVENTS, ...OPTIONAL_EVENTS].filter((event) => new RegExp(`\\b${event}\\b`).test(text));
  // "Stop" is a word like any other.
  const [meant] = spokenOf.some((event) => events.includes(event)) ? [] : spokenOf.filter((event) => event !== 'Stop');
  return {
    handlers: events.map((event) => {
      const matches = nameMatcher(TOOL_EVENTS.some((each) => each === event) ? matcher : '', '--matcher');
      return { event, matches, label: path, argv, file: path };
    }),
    project: ifProject(/^(.+)[\\/]\.claude[\\/]/.exec(path)?.[1]),
    loneScript: true,
    untried: meant ? [`the event that this script speaks of, unless you pass --events ${meant}`] : [],
  };
}

function fromFile(path: string, reading: ConfigReading): HookConfig {
  const folder = dirname(path);
  const plugin = pluginHolding(path);
  if (plugin !== undefined) return fromPlugin(plugin, reading);
  const settings = readSettings(path);
  if (settings.disableAllHooks && !settings.permissions?.deny?.length)
    throw new UsageError(`${path} sets disableAllHooks, so none of its hooks would run.`);
  if (Object.values(settings.enabledPlugins ?? {}).some(Boolean)) {
    reading.warnings.add('hook-not-replayed', path, 'enabledPlugins; --policy installed runs them');
    reading.untried.push('the plugins that it enables');
  }
  const isClaudeFolder = basename(folder) === '.claude';
  const project = isClaudeFolder ? dirname(folder) : folder;
  return {
    ...fromSettings(
      settings.disableAllHooks ? { ...settings, hooks: {} } : settings,
      path,
      [project, process.cwd()],
      reading,
    ),
    project: ifProject(project),
    hooksFolder: isClaudeFolder ? hooksFolderIn(folder) : undefined,
  };
}

function ifProject(folder: string | undefined): string | undefined {
  return folder !== undefined && hasClaudeFolder(folder) ? folder : undefined;
}

export function hooksFolderIn(folder: string): string | undefined {
  return [join(folder, 'hooks')].find(existsSync);
}

export function fromSettings(
  settings: SettingsFile,
  file: string,
  projects: string[],
  reading: ConfigReading,
): HookConfig {
  const { hooks, env, permissions } = settings;
  const ofUser = basename(file) === 'settings.json' && isUserFolder(dirname(file));
  const rules = (permissions?.deny ?? []).map((text) => ({ ...parseRule(text), ofUser }));
  for (const [at, rule] of rules.entries()) {
    if (!/^[\w*.-]+$/.test(rule.tool)) reading.warnings.add('bad-deny-rule', file, `rule ${at + 1}`);
    else if (isInert(rule)) reading.warnings.add('inert-deny-rule', file, `rule ${at + 1}`);
  }
  const variables = Object.entries(env);
  return {
    handlers: toHandlers(hooks, file, projects, reading),
    denyRules: [rules],
    env: Object.fromEntries(variables.filter((variable) => !isCredential(variable))),
    notGiven: variables.some(isCredential) ? [NOT_GIVEN.credentials] : [],
  };
}

function pluginFiles(root: string): [manifest: string, hooks: string] {
  return [join(root, '.claude-plugin', 'plugin.json'), join(root, 'hooks', 'hooks.json')];
}

/** The plugin's folder, if this is its manifest or its file of hooks. */
export function pluginHolding(path: string): string | undefined {
  return /[\\/](hooks[\\/]hooks|\.claude-plugin[\\/]plugin)\.json$/.test(path) ? dirname(dirname(path)) : undefined;
}

export function isPlugin(root: string): boolean {
  return pluginFiles(root).some(existsSync);
}

export function fromPlugin(root: string, reading: ConfigReading): HookConfig {
  if (!isPlugin(root)) {
    throw new UsageError(
      `${root} is not a plugin: it has no hooks/hooks.json and no .claude-plugin/plugin.json. For a project, name its settings file.`,
    );
  }
  const [manifestPath, standard] = pluginFiles(root);
  const manifest = existsSync(manifestPath) ? readManifest(manifestPath) : {};
  if (manifest.mcpServers || existsSync(join(root, '.mcp.json'))) {
    reading.warnings.add('plugin-mcp-servers', root);
    reading.untried.push(MCP_SERVERS);
  }
  const declared = [manifest.hooks ?? []].flat();
  const named = declared.flatMap((entry) => (typeof entry === 'string' ? [resolve(root, entry)] : []));
  const files = new Set([...[standard].filter(existsSync), ...named]);
  const sources = [
    ...[...files].map((file): [string, Events] => [file, readSettings(file).hooks]),
    ...declared.flatMap((entry): [string, Events][] => (typeof entry === 'string' ? [] : [[manifestPath, entry]])),
  ];
  const plugin = { root, description: manifest.description ?? '' };
  const handlers = sources.flatMap(([file, events]) => toHandlers(events, file, [], reading));
  return {
    handlers: handlers.map((handler) => ({ ...handler, plugin })),
    overheadTokens: standingTokens(root, manifest),
    worker: handlers.some(({ event }) => event === 'PreToolUse') ? workerModel(root, manifest) : undefined,
  };
}
