import { existsSync, lstatSync, mkdirSync, readlinkSync, statSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { attempt } from '../../base/attempt.ts';
import { findProgram } from '../find-program.ts';
import { isUnder } from '../host-paths.ts';
import type { Backend, Confinement } from './confinement.ts';
import { copyWithoutCredentials } from './credentials.ts';
import { noConnections } from './no-connections.ts';
import { copyOwnFolder } from './own-folder.ts';

/** Where, inside its copy, a hook can still read the real folder. */
const LENDER = '.hookreplay-real';
const BASE = ['--unshare-all', '--cap-drop', 'ALL', '--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'];

/** Linux. A hook sees the whole disk, read-only, with a /tmp of its own and its copies in place of the real folders. */
export const BUBBLEWRAP: Backend = {
  find: () => findProgram('bwrap'),
  howToGet() {
    return this.find()
      ? 'bubblewrap is installed but cannot start: allow unprivileged user namespaces, which Docker and Ubuntu 24.04 restrict.'
      : 'To get one, install bubblewrap (apt install bubblewrap).';
  },
  open(confinement, writable, store) {
    const program = this.find() ?? '';
    const filter = noConnections();
    // This ends a hook when we are killed, but also ends what a hook started as soon as it exits.
    const tied = confinement.lingers ? [] : ['--die-with-parent'];
    const options = [...BASE, ...tied, ...mounts(confinement, writable, store), ...(filter ? ['--seccomp', '4'] : [])];
    return {
      wrap({ argv, env, ...rest }) {
        // The hook's variables must not act on bwrap itself, as LD_PRELOAD would, nor show in the list of processes.
        const variables = Object.entries(env).flatMap((pair) => ['--setenv', ...pair]);
        const words = [...options, '--chdir', rest.cwd, ...variables].map((word) => `${word.replaceAll('\0', '')}\0`);
        const inputs = [Buffer.from(words.join('')), ...(filter ? [filter] : [])];
        return { ...rest, argv: [program, '--args', '3', '--', ...argv], env: {}, inputs };
      },
      restore: (text) => text.replaceAll(`/${LENDER}`, ''),
    };
  },
};

/** Later mounts cover earlier ones. Every source is out of a hook's reach, or it could swap one for a link. */
function mounts({ own, secret, inTmp }: Confinement, writable: string[], store: string): string[] {
  const shown = own.some(({ path }) => path === '/tmp') ? [] : privateTmp(inTmp, join(store, 'tmp'));
  const lent: string[] = [];
  const copies = own.flatMap((folder, at) => {
    const [copy, lender] = [join(store, String(at)), join(folder.path, LENDER)];
    copyOwnFolder(folder, copy, lender);
    if (!folder.entries.some(({ as }) => as === 'borrowed')) return ['--bind', copy, folder.path];
    lent.push(folder.path);
    return ['--bind', copy, folder.path, '--ro-bind', folder.path, lender];
  });
  const masks = secret.filter(existsSync).flatMap((path) => {
    const folder = own.find((each) => isUnder(path, each.path))?.path;
    const unseen = folder
      ? !lent.includes(folder)
      : isUnder(path, '/tmp') && !inTmp.some((entry) => entry !== path && isUnder(path, entry));
    if (unseen || own.some((each) => isUnder(each.path, path))) return [];
    const place = folder ? join(folder, LENDER, path.slice(folder.length)) : path;
    return statSync(path).isDirectory() ? ['--tmpfs', place] : ['--ro-bind', '/dev/null', place];
  });
  return [...shown, ...copies, ...masks, ...writable.flatMap((folder) => ['--bind', folder, folder])];
}

/** Many hooks keep state in /tmp, whatever TMPDIR says. */
function privateTmp(needed: string[], folder: string): string[] {
  const options = ['--bind', folder, '/tmp'];
  mkdirSync(folder);
  for (const path of needed) {
    attempt(() => {
      const [stats, copy] = [lstatSync(path), join(folder, basename(path))];
      if (stats.isDirectory()) options.push('--ro-bind-try', path, path);
      else if (stats.isSymbolicLink()) symlinkSync(readlinkSync(path), copy);
      else if (stats.isFile()) copyWithoutCredentials(path, copy);
    });
  }
  return options;
}
