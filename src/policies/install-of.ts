import type { Install } from '../policy-contract/install.ts';
import { ownInstall } from '../user-policy/own-install.ts';
import type { PolicyPart } from './parse-policy.ts';
import { findBuiltIn } from './registry.ts';

export function installOf(part: PolicyPart): Install {
  if (part.kind === 'own') {
    const install = ownInstall(part);
    if (install.kind !== 'plugin' || 'path' in part) return install;
    const elsewhere = 'Save the policy as a .policy.ts file, and export that with hookreplay plugin';
    return { kind: 'none', why: 'it is not in a file', elsewhere };
  }
  if (part.kind === 'hook') {
    const elsewhere = "Add the hook to Claude Code's settings, or load its plugin";
    return {
      kind: 'none',
      why: 'your own hook needs no export, so install it as it is',
      elsewhere,
    };
  }
  if (part.kind === 'installed') return { kind: 'none', why: 'it is installed already', elsewhere: 'Keep your hooks' };
  if (part.kind === 'filter') {
    const elsewhere = 'Run the filter from a PostToolUse hook that sets updatedToolOutput';
    return { kind: 'none', why: 'it is a filter', elsewhere, nearest: 'curator-plus' };
  }
  return (
    findBuiltIn(part.name)?.install?.(part.options) ?? { kind: 'none', why: 'it does not say how it is installed' }
  );
}
