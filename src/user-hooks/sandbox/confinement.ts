import { existsSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { cacheFolder } from '../../base/own-folders.ts';
import { codeOf, type Program } from '../hook-code.ts';
import { isUnder } from '../host-paths.ts';
import { hasClaudeFolder } from '../project-files.ts';
import type { Invocation } from '../run-process.ts';
import { holdingCredentials, isSecret, SETTINGS_FILES, secretPlaces } from './credentials.ts';
import { listOwnFolder, type OwnFolder } from './own-folder.ts';

/** What the sandbox has to know of a policy's programs. It is worked out once, for all sessions. */
export interface Confinement {
  /** The folders that hold their scripts. None lies in another. */
  own: OwnFolder[];
  /** Files and folders that they may not read. */
  secret: string[];
  /** The entries of the real /tmp that they need. */
  inTmp: string[];
  /** They start something that may still print after they have ended, as `exec > >(tee log)` does. */
  lingers?: boolean;
}

/** One operating system's sandbox. */
export interface Backend {
  /** The one line that says how to get it. */
  howToGet(): string;
  /** Its program, if that is installed. */
  find(): string | undefined;
  /** Prepares a session. `writable` is its scratch tree, and `store` an empty folder that no hook can write in. */
  open(confinement: Confinement, writable: string[], store: string): Enclosure;
}

export interface Enclosure {
  wrap(invocation: Invocation): Invocation;
  /** Takes the sandbox's own paths out of what a hook said. */
  restore(text: string): string;
}

const SYSTEM = /^\/($|(usr|s?bin|lib\w*|etc|nix|snap|proc|sys|System|opt\/homebrew)(\/|$))/;
const LINGERS = />\(|[^&]& *$/m;
const IN_TMP = /(?<![\w./-])\/tmp\/(?!\.\.?(?![\w.-]))[^\s/:"'`;|&<>()$\\]+/g;

/** `files` are the settings that were read, and `projects` the folders that they belong to. */
export function planConfinement(
  programs: Program[],
  env: Record<string, string>,
  files: string[],
  projects: string[],
): Confinement {
  const code = programs.map(codeOf);
  const scripts = code.flatMap((each) => each.scripts);
  const roots = programs.flatMap(({ plugin }) => plugin?.root ?? []);
  const texts = code.map(({ text }) => text);
  const places = secretPlaces();
  const own = ownFolders(scripts, roots, places, texts.join('\n'));
  const secret = outermost([...places, ...holdingCredentials([...files, ...settingsNear(projects, own)])]);
  const searchPath = (env.PATH ?? process.env.PATH ?? '').split(':');
  // A hook that makes its own folder in /tmp gets a fresh one, and not the state of its real sessions.
  const mentions = texts.filter((text) => !/mkdir|makedirs/.test(text));
  const inTmp = entriesOfTmp(
    [...own.map(({ path }) => path), ...scripts, ...roots, ...searchPath, ...real(searchPath)],
    [...Object.values(env), ...programs.flatMap(({ argv }) => argv), ...mentions],
  );
  return { own, secret, inTmp, lingers: texts.some((text) => LINGERS.test(text)) };
}

function ownFolders(scripts: string[], roots: string[], secret: string[], code: string): OwnFolder[] {
  const folders = real([...roots, ...[...scripts, ...real(scripts)].map(folderOf)]).filter(
    (path) => !SYSTEM.test(path) && !isSecret(path, secret),
  );
  // The scratch tree may lie in a copied folder.
  const needed = real([...scripts, ...scripts.map(dirname), ...roots, cacheFolder(), tmpdir()]);
  return outermost(folders).map((folder) => listOwnFolder(folder, [folder, ...needed], secret, code));
}

/** The files around a hook in which a key may have been put. */
function settingsNear(projects: string[], own: OwnFolder[]): string[] {
  const names = ['.env', ...SETTINGS_FILES.map((name) => `.claude/${name}`)];
  return [
    ...projects.flatMap((project) => names.map((name) => join(project, name))),
    ...own.flatMap(({ path, entries }) =>
      entries.flatMap(({ name, as }) => (as === 'file' || name.startsWith('.env') ? join(path, name) : [])),
    ),
  ];
}

/** Those that some paths lie in, or that some texts mention. */
function entriesOfTmp(paths: string[], texts: string[]): string[] {
  const holding = paths.flatMap((path) => /^\/tmp\/[^/]+/.exec(path) ?? []);
  return [...new Set([...holding, ...(texts.join('\n').match(IN_TMP) ?? [])])].filter(existsSync);
}

/** Scripts in a project's `.claude/hooks` often write to `../logs`. */
function folderOf(script: string): string {
  const folder = dirname(script);
  const above = dirname(folder);
  return basename(above) === '.claude' && hasClaudeFolder(dirname(above)) ? above : folder;
}

function real(paths: string[]): string[] {
  return paths.filter(existsSync).map((path) => realpathSync(path));
}

function outermost(paths: string[]): string[] {
  const distinct = [...new Set(paths)];
  return distinct.filter((path) => !distinct.some((other) => other !== path && isUnder(path, other)));
}
