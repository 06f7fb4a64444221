import { dim, GAP, labelled, line, type Page } from '../../render/page.ts';

const KEY_WIDTH = 12;
const KEYS: [keys: string, does: string][] = [
  ['↑ ↓  k j', 'Move. PgUp and PgDn go by a page, g and G to the ends.'],
  ['→  Enter  l', "Open a session's prompts, a prompt's calls, or a call"],
  ['←  Esc  h', 'Go back'],
  ['/', 'Find text, or rows marked miss, denied, leak or cleaned'],
  ['s', 'Change the sort'],
  ['m', 'Go to the next cache miss. Among sessions, sort by misses.'],
  ['p', 'Change the policy: the recommendation, each hook, each setting'],
  ['r', 'Change the reaction: what the model does about withheld text'],
  ['?', 'Show or hide this'],
  ['q', 'Quit'],
];

export function helpPage(): Page {
  return [
    ...KEYS.map(([keys, does]) => labelled(keys, does, KEY_WIDTH)),
    GAP,
    line(
      dim(
        "Actual is what happened. The rest are estimates: Today is the same work under today's Claude Code and your settings, and Simulated adds the policy. A cache miss is context that had to be written to the cache again.",
      ),
    ),
  ];
}
