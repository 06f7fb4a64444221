// What would keep a setting from taking effect. The order of files and variables is that of Claude Code 2.1.358.

import { existsSync, readdirSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { leavesOf, nameOf } from '../../applied/changes.ts';
import { isSameFile } from '../../applied/record.ts';
import { settingsIn, takeSnapshot } from '../../applied/settings-file.ts';
import { asFields, type Fields, valueAt } from '../../base/fields.ts';
import { errorText } from '../../base/usage-error.ts';
import type { ClientSettings } from '../../policy-contract/install.ts';

export interface Override {
  /** The setting that would not hold. Null where a file could not be checked. */
  setting: string | null;
  /** The variable or key that wins, or why the file could not be read. */
  by: string;
  /** The file that holds it. Null for the environment. */
  path: string | null;
}

export interface Surroundings {
  env: NodeJS.ProcessEnv;
  /** The user's own settings file. */
  userFile: string;
  /** Project folders, whose settings outrank the user's. */
  projects: string[];
  /** Where an organisation puts the settings that outrank all others. */
  managedFolder: string;
}

/** Whether a variable's value gets in the way of a setting's. */
type Clash = (variable: string, wanted: unknown) => boolean;

const differs: Clash = (variable, wanted) => variable.replace(/k$/i, '000') !== String(wanted);
const isOn: Clash = (variable) => /^(1|true|yes|on)$/i.test(variable);
const ANY_TTL: Record<string, Clash> = {
  FORCE_PROMPT_CACHING_5M: (variable, wanted) => isOn(variable, wanted) && wanted !== '5m',
  DISABLE_PROMPT_CACHING: isOn,
};
const VARIABLES: Record<string, Record<string, Clash>> = {
  autoCompactWindow: {
    CLAUDE_CODE_AUTO_COMPACT_WINDOW: differs,
    CLAUDE_AUTOCOMPACT_PCT_OVERRIDE: () => true,
    CLAUDE_CODE_DISABLE_1M_CONTEXT: (variable, wanted) => isOn(variable, wanted) && Number(wanted) > 200_000,
    DISABLE_AUTO_COMPACT: isOn,
    DISABLE_COMPACT: isOn,
  },
  promptCacheTtl: { CLAUDE_CODE_PROMPT_CACHE_TTL: differs, ...ANY_TTL },
  subagentPromptCacheTtl: { CLAUDE_CODE_SUBAGENT_PROMPT_CACHE_TTL: differs, ...ANY_TTL },
  model: { ANTHROPIC_MODEL: differs },
};

export function managedFolderOn(platform: NodeJS.Platform): string {
  if (platform === 'darwin') return '/Library/Application Support/ClaudeCode';
  return platform === 'win32' ? 'C:\\Program Files\\ClaudeCode' : '/etc/claude-code';
}

/** It names variables and keys, and never their values. */
export function findOverrides(target: string, wanted: ClientSettings, around: Surroundings): Override[] {
  // Lists are merged across files, so nothing overrides an entry.
  const leaves = leavesOf(wanted).filter(({ value }) => !Array.isArray(value));
  if (leaves.length === 0) return [];
  const found: Override[] = [];
  const { lower, higher } = filesAround(target, around);
  const layers: { path: string | null; settings: Fields }[] = [{ path: null, settings: { env: around.env } }];
  for (const path of [...lower, target, ...higher]) {
    try {
      layers.push({ path, settings: settingsIn(takeSnapshot(path)) });
    } catch (error) {
      found.push({ setting: null, by: errorText(error), path });
    }
  }
  for (const { key, value } of leaves) {
    const setting = nameOf({ key });
    for (const { path, settings } of layers) {
      const own = valueAt(settings, key);
      const outranks = path !== null && higher.includes(path) && own !== undefined && own !== value;
      const names = [...(outranks ? [setting] : []), ...rivalsIn(settings, setting, value)];
      found.push(...names.map((by) => ({ setting, by, path })));
    }
  }
  return found;
}

/** The variables and other keys that win wherever they are set. */
function rivalsIn(settings: Fields, setting: string, wanted: unknown): string[] {
  const variables = Object.entries(VARIABLES[setting] ?? {}).flatMap(([name, clashes]) => {
    const variable = String(valueAt(settings, ['env', name]) ?? '');
    return variable !== '' && clashes(variable, wanted) ? name : [];
  });
  if (setting !== 'autoCompactWindow') return variables;
  const perModel = Object.entries(asFields(settings.modelSettings) ?? {}).flatMap(([model, own]) =>
    (valueAt(own, [setting]) ?? wanted) === wanted ? [] : `modelSettings.${model}.${setting}`,
  );
  return [...variables, ...perModel, ...(settings.autoCompactEnabled === false ? ['autoCompactEnabled'] : [])];
}

function filesAround(
  target: string,
  { userFile, projects, managedFolder }: Surroundings,
): { lower: string[]; higher: string[] } {
  const isUsers = isSameFile(target, userFile);
  // A transcript names these folders, so one on another machine is not looked at.
  const local = projects.filter((folder) => isAbsolute(folder) && !/^[\\/]{2}/.test(folder));
  const folders = isUsers ? local.map((folder) => join(folder, '.claude')) : [dirname(target)];
  const ofProjects = [...new Set(folders)].flatMap((folder) => {
    const files = ['settings.json', 'settings.local.json'].map((name) => join(folder, name));
    return isUsers ? files : files.includes(target) ? files.slice(files.indexOf(target) + 1) : [];
  });
  const others = (paths: string[]): string[] => paths.filter((path) => existsSync(path) && !isSameFile(path, target));
  return { lower: others([userFile]), higher: others([...ofProjects, ...managedFiles(managedFolder)]) };
}

function managedFiles(folder: string): string[] {
  const more = join(folder, 'managed-settings.d');
  const names = existsSync(more) ? readdirSync(more).filter((name) => name.endsWith('.json')) : [];
  return [join(folder, 'managed-settings.json'), ...names.map((name) => join(more, name))];
}
