import { delimiter, dirname } from 'node:path';
import { ON_WINDOWS } from './host-paths.ts';
import type { ScratchTree } from './scratch-tree.ts';

const PASSED_ON = [
  'PATH',
  'LANG',
  'LC_ALL',
  'LC_CTYPE',
  'TZ',
  ...(ON_WINDOWS ? ['PATHEXT', 'ComSpec', 'SystemRoot', 'ProgramFiles'] : []),
];

/** The environment of a hook or a filter: enough to run, and none of the user's secrets. */
export function minimalEnv(home: string, tree: ScratchTree): Record<string, string> {
  const passed = PASSED_ON.flatMap((name) => (process.env[name] === undefined ? [] : [[name, process.env[name]]]));
  const temporary = `${tree.root}/tmp`;
  const [APPDATA, LOCALAPPDATA] = [`${home}/AppData/Roaming`, `${home}/AppData/Local`];
  return {
    ...Object.fromEntries(passed),
    HOME: home,
    TMPDIR: temporary,
    ...(ON_WINDOWS && { USERPROFILE: home, TEMP: temporary, TMP: temporary, APPDATA, LOCALAPPDATA }),
    // The real home folder may be a repository, and a plugin's folder is not ours to write in.
    GIT_CEILING_DIRECTORIES: tree.tops.map((folder) => dirname(folder)).join(delimiter),
    PYTHONDONTWRITEBYTECODE: '1',
  };
}
