import { existsSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { cacheFolder } from '../../base/own-folders.ts';
import { codeOf, type Program } from '../hook-code.ts';
import { isUnder } from '../is-under.ts';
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
const IN_TMP = /(?<![\w./-])\/tmp\/[^\s/:"'`;|&<>()$\\]+/g;

/** `files` are the settings that were read, and `projects` the folders that they belong to. */
export function planConfinement(
  programs: Program[],
  env: Record<string, string>,
  files: string[],
  projects: string[],
): Confinement {
  const code = programs.map(codeOf);
  const named = code.flatMap(({ scripts }) => scripts);
  const scripts = real(named);
  const roots = programs.flatMap(({ plugin }) => plugin?.root ?? []);
  const places = secretPlaces();
  const folders = outermost(
    real([...roots, ...[...named, ...scripts].map(folderOf)]).filter(
      (path) => !SYSTEM.test(path) && !isSecret(path, places),
    ),
  );

  // The scratch tree may lie in a copied folder.
  const needed = [...scripts, ...real([...roots, ...named.map(dirname), cacheFolder(), tmpdir()])];
  const own = folders.map((folder) =>
    listOwnFolder(folder, [folder, ...needed], places, code.map(({ text }) => text).join('\n')),
  );
  const nearby = [
    ...projects.flatMap((project) =>
      ['.env', ...SETTINGS_FILES.map((name) => `.claude/${name}`)].map((name) => join(project, name)),
    ),
    ...own.flatMap(({ path, entries }) =>
      entries.flatMap(({ name, as }) => (as === 'file' || /^\.env/.test(name) ? join(path, name) : [])),
    ),
  ];
  const secret = outermost([...places, ...holdingCredentials([...files, ...nearby])]);

  const path = (env.PATH ?? process.env.PATH ?? '').split(':');
  const given = [
    ...folders,
    ...named,
    ...roots,
    ...path,
    ...real(path),
    ...Object.values(env),
    ...programs.flatMap(({ argv }) => argv),
  ];
  // A hook that makes its own folder in /tmp gets a fresh one, and not the state of its real sessions.
  const mentioned = code.flatMap(({ text }) => (/mkdir|makedirs/.test(text) ? [] : text));
  const tops = [...folders, ...named, ...roots].flatMap((place) => /^\/tmp\/[^/]+/.exec(place) ?? []);
  const inTmp = [...new Set([...tops, ...([...given, ...mentioned].join('\n').match(IN_TMP) ?? [])])].filter(
    existsSync,
  );
  return { own, secret, inTmp, lingers: code.some(({ text }) => LINGERS.test(text)) };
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
