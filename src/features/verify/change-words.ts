import { type Signs, signsIn } from '../../applied/evidence.ts';
import { sum } from '../../base/lists.ts';
import type { Watch } from '../../policy-contract/lifecycle.ts';
import { count, counted, percent } from '../../render/format.ts';
import type { Credit } from './credit.ts';
import type { SessionSince } from './sessions-since.ts';
import { PLUGIN, type StandingChange } from './standing-changes.ts';
import { compacts, measuredCosts } from './without.ts';

export interface ChangeWords {
  label: string;
  /** What the transcripts show. */
  evidence: string;
  /** What it is compared with, or why that is unknown. */
  basis: string;
}

type Words = Pick<Watch, 'label' | 'inForce' | 'against' | 'unseen' | 'caveat'>;

const MAX_NAMED_VALUES = 3;

export function changeWords(
  change: StandingChange,
  sessions: SessionSince[],
  signs: Signs,
  credit: Credit | undefined,
): ChangeWords {
  const watch = change.watched?.watch;
  const words = watch ?? unwatched(change);
  const seen = (['inForce', 'against'] as const)
    .filter((side) => signs[side] > 0)
    .map((side) => `${counted(signs[side], words[side][0])} ${words[side][1]}`);
  const basis = [
    watch && signs.inForce > 0 && beforeWords(watch, credit),
    credit?.moved.length && compacts(change) && costWords(change, sessions),
    credit?.moved.length !== 0 && words.caveat,
  ];
  return {
    label: words.label,
    evidence: seen.join(', but ') || (sessions.length > 0 ? words.unseen : 'no session has begun since'),
    basis: basis.filter(Boolean).join(' '),
  };
}

function unwatched({ setting, application: { plugin } }: StandingChange): Words {
  const signs: Pick<Watch, 'inForce' | 'against'> = {
    inForce: ['session', 'ran with the plugin'],
    against: ['session', 'ran without it'],
  };
  if (setting !== PLUGIN || !plugin)
    return {
      ...signs,
      label: `Set ${setting}`,
      unseen: 'hookreplay does not know what this key does to a session',
      caveat: 'Its effect cannot be simulated.',
    };
  const forecast =
    plugin.savingShare === null ? '' : 'The figure is the forecast made when you applied it, and is not in the total. ';
  return {
    ...signs,
    label: `Plugin ${plugin.policy}`,
    unseen: 'no session shows the plugin, so check that it is installed',
    caveat: `A transcript does not show what the model would have done without a hook. ${forecast}To measure it, use hookreplay ab.`,
  };
}

function beforeWords(watch: Watch, credit: Credit | undefined): string {
  if (!credit) return 'No session from before it shows what you had.';
  const { before, moved } = credit;
  const total = sum(Object.values(signsIn(before, watch)), Number);
  const values = Object.entries(before)
    .filter(([value, times]) => times > 0 && watch.follows(value) !== undefined)
    .sort((a, b) => b[1] - a[1]);
  const named = values
    .slice(0, MAX_NAMED_VALUES)
    .map(([value, times]) => watch.describe(value) + (values.length > 1 ? ` (${percent(times / total, 0)})` : ''));
  const had = `Before it: ${named.join(', ')}${values.length > named.length ? ' and others' : ''}.`;
  const share = sum(moved, ([, part]) => part);
  if (share === 0) return `${had} So nothing has changed.`;
  return share > 0.995 ? had : `${had} So ${percent(share, 0)} of it counts as new.`;
}

function costWords({ application: { compactionCosts } }: StandingChange, sessions: SessionSince[]): string {
  const { rereadTokens = 0, extraTurns = 0 } = { ...measuredCosts(sessions), ...compactionCosts };
  const origin = compactionCosts.rereadTokens === undefined ? 'by the transcripts' : 'as you gave';
  if (rereadTokens === 0) return `Nothing was read again after a compaction, ${origin}.`;
  return `After a compaction the model read ${count(rereadTokens)} tokens again in ${counted(extraTurns, 'turn')}, ${origin}.`;
}
