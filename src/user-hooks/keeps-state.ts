import { codeOf, HANDS_ON, type Program } from './hook-code.ts';

const SIGNS = [
  HANDS_ON,
  // A redirection into a file.
  /(?<![=-])>>?\s*(?!\/dev\/)["'$~./a-z]/i,
  /\b(touch|mktemp|tee|mv|cp|ln|rm|dd|sqlite3|flock|sed -i|git config|(ba)?sh|python3?|node) +[^\s|]/,
  /\.(write|append)(File|_text|_bytes|Sync)|open(Sync)?\(.*["'][wax]|mkdir|makedirs|\.touch\(|system\(|popen|dirname/i,
];
const IMPORTS = /^\s*(?:from ([\w.]+) import|import ([\w., ]+)$)|(?:require\(|from )["']([^"']+)/gm;
const PLAIN_MODULES = /^(node:)?(json|sys|os(\.path)?|re|shlex|pathlib|typing|fnmatch|__future__|path|fs)$/;

/** Whether a program may remember earlier calls, going by its code. In doubt it may. */
export function mayKeepState(program: Program): boolean {
  const { text, scripts, opaque } = codeOf(program);
  // What only starts its script is no sign. The command line is added whole, because `text` has no redirections.
  const code = scripts.reduce((rest, path) => rest.replaceAll(path, '|'), [text, ...program.argv].join('\n'));
  const modules = [...code.matchAll(IMPORTS)].flatMap(([, ...names]) => names.join('').split(','));
  return opaque || SIGNS.some((sign) => sign.test(code)) || !modules.every((name) => PLAIN_MODULES.test(name.trim()));
}
