import { asFields } from '../base/fields.ts';
import type { Install } from '../policy-contract/install.ts';
import { attemptOwn } from './attempt-own.ts';
import { type OwnPart, ownDefinition } from './own-part.ts';

/** The tools whose output the exported plugin can read and replace. */
export const REPLACEABLE_TOOLS = '^(Bash|mcp__.*)$';
const ANY_TOOL = '.*';
const KINDS: unknown[] = ['plugin', 'settings', 'text', 'none'];

/** What the policy says, completed: by default, a plugin with a hook for each of its phases. */
export function ownInstall(part: Pick<OwnPart, 'name' | 'source' | 'options'>): Install {
  const { install, before, after, wrap, steer } = ownDefinition(part);
  const stated = attemptOwn(part, 'install', (): Install => {
    const answer = install ? install(part.options) : { kind: 'plugin' as const };
    if (KINDS.includes(asFields(answer)?.kind)) return answer;
    throw new Error(`it must return { kind }, with one of ${KINDS.join(', ')}`);
  });
  if (stated.kind !== 'plugin') return stated;
  if (wrap || steer) return { kind: 'none', why: `a plugin cannot run its ${wrap ? 'wrap' : 'steer'} function` };
  return {
    ...stated,
    before: before && joinable(stated.before, ANY_TOOL),
    after: after && joinable(stated.after, REPLACEABLE_TOOLS),
  };
}

/** The plugin joins its parts' matchers with `|`. */
function joinable(matcher: string | undefined, all: string): string {
  if (!matcher || matcher === '*') return all;
  return /^[\w\- ,|]+$/.test(matcher) ? matcher.trim().replace(/[ ,|]+/g, '|') : matcher;
}
