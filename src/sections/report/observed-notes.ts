import type { LiveMeasurement } from '../../live/measure-summaries.ts';
import type { ObservedHooks } from '../../record/calls/tally-observed.ts';
import { bytes, count, counted, duration, usd } from '../../render/format.ts';
import { labelled, type Page } from '../../render/page.ts';

const REACTION_WORDS = {
  targeted: 'searched',
  window: 'read a window',
  delegate: 'delegated',
  page: 'paged',
  other: 'moved on',
  none: 'stopped',
} satisfies Record<keyof ObservedHooks['reactions'], string>;

function whatCameNext(reactions: ObservedHooks['reactions']): string {
  const seen = Object.entries(REACTION_WORDS).flatMap(([name, words]) => {
    const times = reactions[name as keyof typeof REACTION_WORDS];
    return times > 0 ? `${words} ${count(times)}×` : [];
  });
  return seen.length > 0 ? ` Then the model ${seen.join(', ')}.` : '';
}

/** What hooks that were really installed did. */
export function observedNotes(
  { denials, rewrites, reactions, plugin }: ObservedHooks,
  labelWidth: number,
  details: boolean,
): Page {
  const effects = [
    plugin.denials > 0 && counted(plugin.denials, 'denial'),
    plugin.denials + plugin.leaks > 0 && `${counted(plugin.leaks, 'leak')} (${usd(plugin.leakUsd)})`,
    plugin.cleaned > 0 &&
      `${counted(plugin.cleaned, 'output')} cleaned from ${bytes(plugin.bytesBefore)} to ${bytes(plugin.bytesAfter)}`,
  ].filter(Boolean);
  const did = [denials > 0 && counted(denials, 'denial'), rewrites > 0 && counted(rewrites, 'rewrite')]
    .filter(Boolean)
    .join(' and ');
  return [
    plugin.sessions > 0 &&
      labelled(
        'Your plugin',
        `Ran in ${counted(plugin.sessions, 'session')}: ${effects.join(', ') || 'nothing to deny or clean'}.${whatCameNext(plugin.reactions)} The actual bill already holds its effect.`,
        labelWidth,
      ),
    denials + rewrites > plugin.denials + plugin.cleaned &&
      details &&
      labelled('Real hooks', `${did} on record.${whatCameNext(reactions)}`, labelWidth),
  ];
}

export function liveNote(live: LiveMeasurement | undefined, labelWidth: number): Page[number] {
  if (!live) return undefined;
  const facts = [
    `${count(live.summarised)} of ${counted(live.population, 'output')} summarised for ${usd(live.costUsd)}`,
    `${Object.values(live.summaryTokens).map(count).join(' and ')} tokens on average (${count(live.minTokens)} to ${count(live.maxTokens)})`,
    `median ${duration(live.medianLatencyMs / 1000)}`,
    `${count(live.lostErrorLines)} of ${counted(live.errorLines, 'error line')} lost`,
    live.cut > 0 && `${count(live.cut)} cut at the length cap`,
    live.failed > 0 && `${count(live.failed)} failed and left out`,
  ];
  return labelled('Measured', facts.filter(Boolean).join(' · '), labelWidth);
}
