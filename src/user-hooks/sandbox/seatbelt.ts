import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { attempt } from '../../base/attempt.ts';
import type { Backend } from './confinement.ts';
import { copyOwnFolder } from './own-folder.ts';

const PROGRAM = '/usr/bin/sandbox-exec';
/** What programs need to look up users and to log. Others, such as the keychain and launchd, would act for a hook. */
const SERVICES = [
  'com.apple.system.opendirectoryd.libinfo',
  'com.apple.system.logger',
  'com.apple.logd',
  'com.apple.system.notification_center',
  'com.apple.bsd.dirhelper',
];

/** macOS. It cannot put a copy in the place of a folder, so a hook is started from the copy. */
export const SEATBELT: Backend = {
  find: () => [PROGRAM].find(existsSync),
  howToGet: () => 'macOS has one, sandbox-exec, which cannot start inside another sandbox.',
  open({ own, secret }, writable, store) {
    for (const folder of own) copyOwnFolder(folder, store + folder.path, folder.path);
    for (const { path } of own) linkSurroundings(path, store);
    const profile = profileOf([...writable, ...own.map(({ path }) => store + path)], secret);
    const move = (text: string): string =>
      own.reduce(
        (moved, { path }) =>
          moved.replace(new RegExp(`(?<![\\w./-])${path.replace(/\W/g, '\\$&')}(?![\\w.-])`, 'g'), () => store + path),
        text,
      );
    return {
      wrap: ({ argv, env, ...rest }) => ({
        ...rest,
        argv: [PROGRAM, '-p', profile, ...argv.map(move)],
        env: { ...env, ...(env.CLAUDE_PLUGIN_ROOT && { CLAUDE_PLUGIN_ROOT: move(env.CLAUDE_PLUGIN_ROOT) }) },
      }),
      restore: (text) => text.replaceAll(store, ''),
    };
  },
};

/** A script may load `../lib`, or a `node_modules` further up. */
function linkSurroundings(path: string, store: string): void {
  for (let folder = dirname(path); folder !== '/'; folder = dirname(folder)) {
    attempt(() => {
      for (const name of readdirSync(folder)) attempt(() => symlinkSync(join(folder, name), join(store, folder, name)));
    });
  }
}

/** Later rules win. */
function profileOf(writable: string[], secret: string[]): string {
  const each = (filter: string, names: string[]): string =>
    names.map((name) => `(${filter} "${name.replace(/["\\]/g, '\\$&')}")`).join(' ');
  return [
    '(version 1) (allow default)',
    '(deny network* file-write* mach-lookup appleevent-send lsopen signal)',
    '(allow signal (target same-sandbox))',
    `(allow mach-lookup ${each('global-name', SERVICES)})`,
    // The last are the files of bash's here-documents.
    `(allow file-write* ${each('subpath', writable)} (regex #"^/dev/(null|zero|dtracehelper|std|fd/)" #"^/private(/var)?/tmp/sh-thd"))`,
    ...(secret.length > 0 ? [`(deny file-read* ${each('subpath', secret)})`] : []),
  ].join('\n');
}
