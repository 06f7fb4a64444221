import { readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { extname, isAbsolute, join } from 'node:path';
import { UsageError } from '../base/usage-error.ts';
import { quoteWord } from '../shell/quote.ts';
import { ON_WINDOWS, slashed } from './host-paths.ts';

const INTERPRETERS = new Map([
  ['.sh', 'bash'],
  ['.bash', 'bash'],
  ['.js', 'node'],
  ['.mjs', 'node'],
  ['.cjs', 'node'],
  ['.py', 'python3'],
  ['.rb', 'ruby'],
  ['.pl', 'perl'],
]);
export const POWERSHELL: string = ON_WINDOWS ? 'powershell' : 'pwsh';
const SCRIPT = /\.(sh|bash|zsh|[mc]?[jt]s|py|rb|pl|php|jq|awk|sed|jar|ps1)$/;
const WORD = /(>\s*)?((?:"[^"]*"|'[^']*'|[^\s"';|&<>()])+)/g;
const HOME = /^(~|\$HOME|\$\{HOME\})\//;
const PROJECT = /^(\$CLAUDE_PROJECT_DIR|\$\{CLAUDE_PROJECT_DIR(:?-[^}]*)?\})\//;

/** The arguments that run a bare script, whether or not it is marked executable. */
export function scriptArguments(path: string): string[] {
  const stats = statSync(path);
  if (!stats.isFile()) throw new UsageError(`${path} is not a script, a settings file or a plugin folder.`);
  const named = /^#!(.+)/.exec(readFileSync(path, 'utf8'))?.[1];
  if (ON_WINDOWS) return onWindows(slashed(path), named);
  if (stats.mode & 0o111) return named ? [path] : ['sh', '-c', quoteWord(path)];
  const interpreter = named ?? INTERPRETERS.get(extname(path));
  if (!interpreter) throw new UsageError(`Cannot tell how to run ${path}. Give it a #! line, or make it executable.`);
  return ['sh', '-c', `${interpreter} ${quoteWord(path)}`];
}

/** Windows marks nothing as executable, and has no `python3` or `/usr/bin/env` of its own. */
function onWindows(path: string, named: string | undefined): string[] {
  const extension = extname(path).toLowerCase();
  if (extension === '.ps1') return [POWERSHELL, '-NoProfile', '-ExecutionPolicy', 'Bypass', '-File', path];
  if (extension === '.exe') return [path];
  const interpreter = /(\w+)(?: -\w+)*\s*$/.exec(named ?? INTERPRETERS.get(extension) ?? '')?.[1];
  if (interpreter === 'sh' || interpreter === 'bash') return ['sh', path];
  if (interpreter === 'node' || interpreter === 'python3') return [interpreter.replace('3', ''), path];
  return ['sh', '-c', named || !interpreter ? quoteWord(path) : `${interpreter} ${quoteWord(path)}`];
}

/**
 * The arguments that start a hook. It runs with a scratch home and project, so words that name its scripts through
 * those are pointed at the real files. Other words, such as a log in `~`, are left to land in the scratch tree.
 */
export function findScripts(command: string, args: string[] | undefined, projects: string[]): string[] {
  if (args) return [command, ...args].map((word) => realScript(word, projects) ?? word);
  const text = command.replace(WORD, (whole, redirect: string | undefined, word: string) => {
    const real = redirect ? undefined : realScript(word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'), projects);
    return real ? quoteWord(real) : whole;
  });
  return ['sh', '-c', text];
}

function realScript(word: string, projects: string[]): string | undefined {
  const relative = PROJECT.test(word) || (!isAbsolute(word) && (word.includes('/') || SCRIPT.test(word)));
  const candidates = HOME.test(word)
    ? [join(homedir(), word.replace(HOME, ''))]
    : relative
      ? projects.map((project) => join(project, word.replace(PROJECT, '')))
      : [];
  return candidates.map(slashed).find(isScript);
}

export function isScript(path: string): boolean {
  try {
    const stats = statSync(path);
    return stats.isFile() && (SCRIPT.test(path) || (stats.mode & 0o111) !== 0);
  } catch {
    // Most words are not paths at all.
    return false;
  }
}
