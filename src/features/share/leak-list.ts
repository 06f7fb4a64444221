import { dearestFirst, sum } from '../../base/lists.ts';
import type { CallRow } from '../../breakdown/calls.ts';
import type { CallSummary } from '../../record/calls/describe-call.ts';
import type { LeakShape } from '../../record/calls/judge-calls.ts';
import { counted } from '../../render/format.ts';
import { heading, type Page, right, table } from '../../render/page.ts';
import { callText } from '../../sections/call-rows.ts';
import { andMore, dollars } from './amounts.ts';

/** The calls that got past any of the hooks, each once. */
export interface LeakList {
  count: number;
  costUsd: number;
  dearest: (CallSummary & { passed: { policy: string; shape: LeakShape }[] })[];
}

// A shape that is not here is shown by its own name.
const HOW: Partial<Record<LeakShape, string>> = {
  window: 'Asked for a long range of lines',
  plain: 'Printed by a command that the hook does not check',
  'deny-cap': 'Asked for again until the hook gave way',
  loop: 'Printed in a shell loop',
  xargs: 'Handed to a printing command by xargs',
  'find-exec': 'Handed to a printing command by find',
  'nested-shell': 'Printed by a shell inside the shell',
  substitution: 'Named by a variable or by another command',
  glob: 'Named by a wildcard',
  'text-tool': 'Printed by a text tool, such as sed or awk',
  'git-show': 'Printed from git’s history',
  interpreter: 'Printed by a small script',
  wrapper: 'Printed through a wrapper, such as sudo or timeout',
  'other-program': 'Printed by a program that the hook does not know',
};

export function listLeaks(rows: CallRow[], limit: number): LeakList {
  const leaks = rows
    .map(({ policies, ...call }) => ({
      ...call,
      passed: Object.entries(policies).flatMap(([policy, { leak }]) => (leak ? { policy, shape: leak } : [])),
    }))
    .filter(({ passed }) => passed.length > 0)
    .sort(dearestFirst);
  return { count: leaks.length, costUsd: sum(leaks, ({ costUsd }) => costUsd), dearest: leaks.slice(0, limit) };
}

export function leakSections({ count, costUsd, dearest }: LeakList): Page {
  if (count === 0) return [];
  const rows = dearest.map((call) => {
    const [{ shape } = { shape: 'plain' as const }] = call.passed;
    const hooks = new Intl.ListFormat('en').format(call.passed.map(({ policy }) => policy));
    return { cells: [callText(call), dollars(call.costUsd)], note: `${HOW[shape] ?? shape}. It gets past ${hooks}.` };
  });
  return [
    heading(
      'Leaks',
      `A leak is a large read that gets past a hook which is there to stop it. ${counted(count, 'leak')} cost ${dollars(costUsd)}.`,
    ),
    rows.length > 0 && table([{ title: 'Call', cut: 'end' }, right('Cost')], rows),
    andMore(count - rows.length, costUsd - sum(dearest, (call) => call.costUsd)),
  ];
}
