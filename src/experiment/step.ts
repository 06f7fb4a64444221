import { isDeepStrictEqual } from 'node:util';
import { stepByHand } from '../advice/steps.ts';
import { choiceOf } from '../policies/parse-policy.ts';
import { quoteWord } from '../shell/quote.ts';
import type { Arm } from './arm.ts';
import type { ArmEntry } from './experiment-file.ts';

/** What makes an arm the user's own: the `apply` command, and a line for each thing that it cannot do. */
export function stepFor({ parts, entry }: Arm, control: Arm): string {
  const own = Object.entries(entry).filter(
    ([key, value]) => !isDeepStrictEqual(value, control.entry[key as keyof ArmEntry]),
  );
  const { model, effort, settings, claudeMd }: Partial<ArmEntry> = Object.fromEntries(own);
  const applied = parts.filter((part) => !stepByHand(part));
  const names = [
    applied.length > 0 && choiceOf(applied).name,
    model && model !== 'opusplan' && `model:to=${model}`,
    effort && effort !== 'max' && `effort:level=${effort}`,
  ].filter(Boolean);
  return [
    names.length > 0 && `hookreplay apply --policy ${quoteWord(names.join('+'))}`,
    ...new Set(parts.map(stepByHand)),
    model === 'opusplan' && 'Choose opusplan with /model',
    effort === 'max' && 'Start Claude Code with --effort max, which no setting can hold',
    settings && "Merge the arm's settings into your settings.json",
    claudeMd && "Add the arm's claudeMd to CLAUDE.md",
  ]
    .filter(Boolean)
    .join('\n');
}
