// What to type to get some parts of a policy.

import { installOf } from '../policies/install-of.ts';
import { choiceOf, type PolicyPart } from '../policies/parse-policy.ts';
import type { ClientSettings } from '../policy-contract/install.ts';
import { mergeSettings } from '../policy-contract/merge-settings.ts';
import { quoteWord } from '../shell/quote.ts';
import type { Assumptions } from '../simulator/assumptions.ts';

export function settingsOf(parts: PolicyPart[]): ClientSettings {
  return mergeSettings(
    ...parts.map(installOf).flatMap((install) => (install.kind === 'settings' ? [install.settings] : [])),
  );
}

export function stepOf(parts: PolicyPart[], assumptions?: Assumptions): string {
  // The reader that is installed must be the one that was priced.
  const reads = parts.map(installOf).some((install) => install.kind === 'plugin' && install.reader);
  const worker = reads && assumptions?.workerGiven ? ` --worker ${quoteWord(assumptions.worker)}` : '';
  const name = quoteWord(choiceOf(parts).name) + worker;
  if (parts.every((part) => installOf(part).kind === 'plugin'))
    return `hookreplay plugin --policy ${name} --out hookreplay-plugin`;
  if (!parts.some(stepByHand)) return `hookreplay apply --policy ${name}`;
  return parts.map((part) => stepByHand(part) ?? stepOf([part], assumptions)).join('. ');
}

/** Undefined for a part that `apply` can set up. */
export function stepByHand(part: PolicyPart): string | undefined {
  const install = installOf(part);
  if (install.kind === 'text') return `Add "${install.text}" to ${install.where}`;
  if (install.kind !== 'none') return undefined;
  const nearest = install.nearest && `The nearest that hookreplay can set up is ${install.nearest}`;
  return install.elsewhere ?? nearest ?? 'Set it up yourself';
}

export function experimentStep(parts: PolicyPart[]): string {
  const { model } = settingsOf(parts);
  const arm = typeof model === 'string' ? `--model ${quoteWord(model)}` : `--policy ${quoteWord(choiceOf(parts).name)}`;
  return `hookreplay ab init ${arm}`;
}
