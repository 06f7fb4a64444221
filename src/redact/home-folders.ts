import { HOME, HOME_PARENT, looselySpelled, ROOT_HOME, userNamesIn } from './user-names.ts';

// Claude Code names a project's folder after its path, with a dash for each mark: `-Users-alice-shop`.
const FOLDER_START = String.raw`(?<![\p{L}\p{N}_.-])`;
const DASHED_PARENT = '(?:[a-z]-|-mnt-[a-z]|-(?:var|usr|export)|--wsl[a-z\\d-]*?)?-(?:home|users)-';
const DASHED = new RegExp(`${FOLDER_START}${DASHED_PARENT}[a-z\\d]+(-[\\w-]*)?`, 'giu');
const NAME_END = String.raw`(?![\p{L}\p{N}_-]|\.[\p{L}\p{N}])`;

/**
 * Makes the function that writes home folders as `~`: this machine's, `ownHome`, and those of the machines that
 * recorded the transcripts. `texts` tell it where a name with a space or a dash in it ends.
 */
export function homeHider(texts: Iterable<string>, ownHome: string): (text: string) => string {
  const names = [...new Set([ownHome, ...texts].flatMap(userNamesIn))].sort((a, b) => b.length - a.length);
  const own = ownHome.replace(/[\\/]+$/, '');
  const isOwnFolder = /[\\/]./.test(own);
  const dashed = (path: string): string => path.replace(/[^A-Za-z\d]/g, '-');
  const anyOf = (patterns: (string | false)[]): string => `(?:${patterns.filter(Boolean).join('|') || '(?!)'})`;
  const paths = anyOf([
    ...names.map((name) => HOME_PARENT + looselySpelled(name)),
    isOwnFolder && String.raw`(?<![\w.])${own.replace(/[$()*+.?[\]^{|}]|[\\/]/g, asPattern)}`,
  ]);
  const folders = anyOf([...names.map((name) => DASHED_PARENT + dashed(name)), isOwnFolder && dashed(own)]);
  const known = new RegExp(`${paths}${NAME_END}|${FOLDER_START}${folders}(?![a-z\\d])|(?<=[\\\\/])-root(?=-)`, 'giu');
  return (text) =>
    text
      .replace(known, '~')
      .replace(HOME, '~')
      .replace(ROOT_HOME, '~')
      // Dashes do not show where an unknown name ends, so the rest of the folder's name goes too.
      .replace(DASHED, (_, rest) => (rest ? '~-…' : '~'));
}

function asPattern(mark: string): string {
  return mark === '/' || mark === '\\' ? String.raw`[\\/]+` : `\\${mark}`;
}
