// The paths in permission rules. They read like .gitignore, in any case of letters.
import { posix } from 'node:path';
import picomatch from 'picomatch/posix';
import type { Call } from '../policy-contract/policy.ts';

export interface PathRule {
  pattern: string;
  ofUser?: boolean;
}

const ANCHORED = /^(\/|~\/)/;
const OPTIONS = { dot: true, nocase: true, nonegate: true, nobrace: true, noextglob: true };

/** A hook's `if`. */
export function matchesPath(pattern: string, path: string, call: Call): boolean {
  const { folder, line } = placeOf({ pattern }, call.cwd, call);
  return stepsTo(path, folder).some((step) => fits(line, step));
}

/**
 * The rule of one `deny` list that covers a path. One that starts with `!` takes paths out of the relative rules before
 * it, but not out of a folder that is denied as a whole.
 */
export function denyingRule<Rule extends PathRule>(rules: Rule[], path: string, call: Call): Rule | undefined {
  const firstDenial = (list: Rule[], base: string): Rule | undefined => {
    const lines = list.map((rule) => ({ rule, ...placeOf(rule, base, call) }));
    return (
      stepsTo(path, lines[0]?.folder ?? base)
        // Unlike an `if`, a deny rule takes `secrets/**` for the folder itself, and so at any depth.
        .map((step) => lines.findLast(({ line }) => fits(line.replace(/^!|(?<=.)\/\*\*$/g, ''), step)))
        .find((last) => last && !last.line.startsWith('!'))?.rule
    );
  };
  const relative = rules.filter(({ pattern }) => !ANCHORED.test(pattern));
  const alone = rules.filter(({ pattern }) => ANCHORED.test(pattern)).map((rule) => [rule]);
  return [...alone, relative]
    .flatMap((list) => [...new Set([call.project, call.cwd])].map((base) => firstDenial(list, base)))
    .find(Boolean);
}

/** The folder that a pattern starts from, and the pattern as a line of that folder's .gitignore. */
function placeOf(
  { pattern, ofUser }: PathRule,
  base: string,
  { home, project }: Call,
): { folder: string; line: string } {
  if (pattern.startsWith('//')) return { folder: '/', line: pattern.slice(1) };
  if (pattern.startsWith('~/')) return { folder: home, line: pattern.slice(1) };
  if (pattern.startsWith('/')) return { folder: ofUser ? `${home}/.claude` : project, line: pattern };
  return { folder: base, line: pattern.replace(/^\.\//, '') };
}

/** Each folder on the way from `folder` to a path, with a final slash, and then the path. None if it lies outside. */
function stepsTo(path: string, folder: string): string[] {
  const names = posix.relative(folder, path).split('/');
  if (names[0] === '..') return [];
  return names.map(
    (_, at) => names.slice(0, at + 1).join('/') + (at < names.length - 1 || path.endsWith('/') ? '/' : ''),
  );
}

/** A line with no slash matches at any depth, and one that ends in a slash only a folder. */
function fits(line: string, step: string): boolean {
  const name = line.replace(/\/$/, '');
  if (name === '') return true;
  if (line.endsWith('/') && !step.endsWith('/')) return false;
  // After a `!`, the client leaves `./` in, and it then matches nothing.
  if (name.startsWith('./')) return false;
  const glob = (name.includes('/') ? name.replace(/^\//, '') : `**/${name}`).replace(/[()]/g, '\\$&');
  return picomatch.isMatch(step.replace(/\/$/, '') || '.', glob, OPTIONS);
}
