import { constants, copyFileSync, existsSync, readFileSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { attempt } from '../../base/attempt.ts';
import { isUnder } from '../host-paths.ts';
import { userFolders } from '../project-files.ts';

// With one of these, a hook that asks a model would spend money on every replayed call.
const NAME =
  '(?:(?:ANTHROPIC|CLAUDE)_\\w*(?:KEY|TOKEN|SECRET|HEADERS|PASSPHRASE)|AWS_(?:BEARER_TOKEN_BEDROCK|SECRET_ACCESS_KEY|SESSION_TOKEN))';
const KEY = /sk-ant-[a-z]+\d*-[\w-]{8,}/g;
const IS_NAME = new RegExp(`^${NAME}$`, 'i');
const IN_JSON = new RegExp(`("${NAME}"\\s*:\\s*")(?:[^"\\\\]|\\\\.)+`, 'gi');
const IN_SHELL = new RegExp(`^(\\s*(?:export\\s+)?${NAME}\\s*=).+`, 'gim');
const MAY_SET_VARIABLES = /\.json(\.|$)|(^|\.)env(rc)?(\.|$)/i;

const IN_USER_FOLDER = ['.credentials.json', '.claude.json', 'backups', 'ide', 'session-env', 'shell-snapshots'];
const IN_HOME = [
  ...['.claude.json', '.claude.json.backup', '.anthropic', '.config/anthropic', '.config/Claude', '.env'],
  ...['.ssh', '.gnupg', '.aws', '.azure', '.kube', '.docker', '.config/gcloud', '.config/gh'],
  ...['.netrc', '.npmrc', '.pypirc', '.git-credentials', '.local/share/keyrings', 'Library/Keychains'],
  // People export their keys in these.
  ...['.profile', '.bashrc', '.bash_profile', '.bash_history', '.zshrc', '.zshenv', '.zprofile', '.zsh_history'],
  '.config/fish',
];
export const SETTINGS_FILES: string[] = ['settings.json', 'settings.local.json'];

export function isCredential([name, value]: [string, string]): boolean {
  return IS_NAME.test(name) || value.search(KEY) >= 0;
}

/** The text of a settings or `.env` file with its credentials emptied. Undefined for a file that has none. */
export function withoutCredentials(path: string): string | undefined {
  if (!MAY_SET_VARIABLES.test(basename(path))) return undefined;
  const text = readFileSync(path, 'utf8');
  const clean = text.replace(IN_JSON, '$1').replace(IN_SHELL, '$1').replace(KEY, '');
  return clean === text ? undefined : clean;
}

/** Copies a file for a hook. It fails if the target exists. */
export function copyWithoutCredentials(source: string, target: string): void {
  const clean = withoutCredentials(source);
  if (clean === undefined) copyFileSync(source, target, constants.COPYFILE_EXCL);
  else writeFileSync(target, clean, { flag: 'wx', mode: statSync(source).mode });
}

/** Which of these files hold a credential. */
export function holdingCredentials(files: string[]): string[] {
  const holding: string[] = [];
  for (const file of files) attempt(() => withoutCredentials(file) !== undefined && holding.push(realpathSync(file)));
  return holding;
}

/** The usual places of the user's credentials, as far as they exist. */
export function secretPlaces(): string[] {
  const inUserFolders = (names: string[]): string[] =>
    userFolders().flatMap((folder) => names.map((name) => join(folder, name)));
  const places = [...IN_HOME.map((name) => join(homedir(), name)), ...inUserFolders(IN_USER_FOLDER), '/run/secrets'];
  return [
    ...places.filter(existsSync).map((place) => realpathSync(place)),
    ...holdingCredentials(inUserFolders(SETTINGS_FILES)),
  ];
}

/** Whether a path that exists leads into one of `places`, or to a process's environment. */
export function isSecret(path: string, places: string[]): boolean {
  const real = realpathSync(path);
  return [...places, '/proc'].some((place) => isUnder(real, place));
}
