import type { PolicyChoice } from '../policies/parse-policy.ts';
import type { ReplayFlags } from './flags.ts';

/** The files that flags name for reading, which no output may replace. */
export function flagInputs(flags: ReplayFlags, choices: PolicyChoice[]): string[] {
  const policies = choices.flatMap(({ parts }) => parts).flatMap((part) => ('path' in part ? part.path : []));
  return flags.prices === undefined ? policies : [...policies, flags.prices];
}
