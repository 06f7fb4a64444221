const MOUNT = String.raw`/(?:(?:mnt|cygdrive|Volumes|net)/[\w.-]+|var|usr|export|nfs|data|[a-z])|[\\/]{2,4}wsl[\w.$]*[\\/]+[\w.-]+`;
// An absolute path's start, under a drive or a mount. A folder called `home` inside a project is not one.
export const HOME_PARENT = String.raw`(?:\b[A-Za-z]:|(?<![\w.\\/])(?:${MOUNT})?|(?<=\s-\w|://))(?:/|\\+)(?:home|Users|(?<=:[\\/]+)(?:users|USERS))(?:/|\\+)`;
const PART = String.raw`[^\\/\s"':;|&<>()*$]+(?:'\p{L}+)?`;
// A name goes on after a space where the space is escaped, or where the whole text or a quoted word is the path.
export const HOME = new RegExp(
  String.raw`(?<=^|["'])${HOME_PARENT}(${PART}(?: ${PART}){1,4})(?=[\\/"']|$)|${HOME_PARENT}(${PART}(?:\\ ${PART})*|"[^"/\n]+"|'[^'/\n]+')`,
  'gu',
);
export const ROOT_HOME = /(?<![\w/.~])\/root(?=[/\s"']|$)/g;
const NEUTRAL_HOME = '/home/user';
// Replacing these everywhere would break commands, and they identify nobody.
const GENERIC =
  /^(user|root|dev|admin|test|app|src|node|git|ubuntu|runner|home|shared|code|build|tmp|bin|cat|head|tail|bash)$/i;

/** The user names in the home folders that a text mentions. */
export function userNamesIn(text: string): string[] {
  return [...text.matchAll(HOME)].map((match) => (match[1] ?? match[2] ?? '').replace(/^["']|["']$|\\/g, ''));
}

/** Moves every home folder to `/home/user`, and replaces `names` wherever else they stand as a word. */
export function hideUserNames(text: string, names: Iterable<string>): string {
  let hidden = text;
  // Longest first, because one name may start another.
  for (const name of [...names].sort((a, b) => b.length - a.length)) {
    if (name.length < 3 || GENERIC.test(name)) continue;
    hidden = hidden.replace(new RegExp(`(?<![\\p{L}\\p{N}])${looselySpelled(name)}(?![\\p{L}\\p{N}])`, 'giu'), 'user');
  }
  return hidden.replace(HOME, NEUTRAL_HOME).replace(ROOT_HOME, NEUTRAL_HOME);
}

/** A pattern for a name in which a space may be escaped, or be a dash. */
export function looselySpelled(name: string): string {
  return name.replace(/[^\p{L}\p{N}]/gu, '(?:%20|\\\\?[^\\p{L}\\p{N}])');
}
