import type { Options } from '../policy-contract/options.ts';
import { type BuiltInPart, builtInPart, definitionOf, type PolicyPart, settingOf } from './parse-policy.ts';
import { findSetting } from './registry.ts';

/**
 * Some parts on top of others, as Claude Code would run them. A built-in that is named again takes the later values, and a
 * client's default gives way to a setting that replaces it.
 */
export function stackParts(below: PolicyPart[], above: PolicyPart[]): PolicyPart[] {
  const parts = [...below];
  for (const part of above) {
    const at = parts.findIndex(
      (other) =>
        below.includes(other) && other.kind === 'built-in' && part.kind === 'built-in' && other.name === part.name,
    );
    if (at < 0) parts.push(part);
    else parts[at] = merge(parts[at] as BuiltInPart, part as BuiltInPart);
  }
  const replaced = parts.some((part) => settingOf(part)?.replacesBaseline);
  return parts.filter((part) => !(replaced && settingOf(part)?.role === 'baseline'));
}

function merge(earlier: BuiltInPart, later: BuiltInPart): BuiltInPart {
  const both = findSetting(later.name)?.lifecycle.merge?.(earlier.options, later.options);
  return both ? builtInPart(definitionOf(later), both as Options) : later;
}
