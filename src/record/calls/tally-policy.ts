import { carriedUsd } from '../../simulator/carrying-costs.ts';
import type { LoadedPolicy } from '../load-policy.ts';
import type { Question, SessionView } from '../session-view.ts';
import type { LeakShape } from './judge-calls.ts';
import type { CallOutcome } from './record-outcomes.ts';

export interface Count {
  calls: number;
  costUsd: number;
}

/** What a policy did to calls, in figures that add up across sessions. A figure that is left out is 0. */
export interface PolicySums {
  denials?: number;
  replaced?: number;
  /** Replacements scaled up from part of an output. */
  estimated?: number;
  summaries?: number;
  /** Denials of calls that a hook had already denied or rewritten. They earn nothing. */
  alreadyHooked?: number;
  unpricedRewrites?: number;
  /** Calls and events at which it added text, and at which it blocked other than before a call. */
  contexts?: number;
  blocks?: number;
  leaks?: Partial<Record<LeakShape, Count>>;
  possibleLeaks?: Count;
  needlessDenials?: Count;
  undetermined?: Count;
  /** Denials of tools other than Read and Bash. */
  otherDenials?: number;
  deniedFiles?: number;
  deniedFilesEdited?: number;
  hiddenErrorLines?: number;
  /** Error lines handed to a summary that nobody wrote, so their fate is unknown. */
  summarisedErrorLines?: number;
  affectedTokens?: number;
  measuredTokens?: number;
  /** Changes to the prompts, selected or not; and those among them that withhold a file, and that lose part of an output. */
  changes?: number;
  deniedChanges?: number;
  lossyChanges?: number;
}

type Counted = {
  [Key in keyof PolicySums]-?: PolicySums[Key] extends number | undefined ? Key : never;
}[keyof PolicySums];

/** Null for the usual session, in which the policy did nothing. */
export function policyQuestion({ outcomesKey = '', usersOwn }: LoadedPolicy): Question<PolicySums | null> {
  return {
    key: `calls ${outcomesKey}`,
    fleeting: usersOwn,
    answer: (view) => (outcomesKey === '' ? null : tallyPolicy(view, outcomesKey)),
  };
}

function tallyPolicy(view: SessionView, key: string): PolicySums | null {
  const { touched, changes, events } = view.outcomes(key);
  const sums: PolicySums = {};
  const add = (field: Counted, amount: number | boolean | undefined): void => {
    if (amount) sums[field] = (sums[field] ?? 0) + Number(amount);
  };
  const counted = (count: Count | undefined, { call }: CallOutcome): Count => ({
    calls: (count?.calls ?? 0) + 1,
    costUsd: (count?.costUsd ?? 0) + carriedUsd(view.costs.calls.get(call)),
  });

  const deniedFiles = new Map<number, boolean>();
  const measured = new Set<number | null>();
  for (const outcome of touched) {
    if (!view.billed[outcome.turn]) continue;
    add('denials', outcome.decision === 'deny');
    add('otherDenials', outcome.otherTool);
    add('alreadyHooked', outcome.alreadyHooked);
    add('unpricedRewrites', outcome.unpricedRewrite);
    add('replaced', outcome.replacement !== undefined);
    add('estimated', outcome.estimated);
    add('summaries', outcome.summarised);
    add('contexts', outcome.addedContext);
    add('blocks', outcome.blockedAfter);
    add('hiddenErrorLines', outcome.hiddenErrorLines);
    add('summarisedErrorLines', outcome.summarisedErrorLines);
    if (outcome.decision === 'undetermined') sums.undetermined = counted(sums.undetermined, outcome);
    if (outcome.leak) sums.leaks = { ...sums.leaks, [outcome.leak]: counted(sums.leaks?.[outcome.leak], outcome) };
    if (outcome.possibleLeak) sums.possibleLeaks = counted(sums.possibleLeaks, outcome);
    if (outcome.needless) sums.needlessDenials = counted(sums.needlessDenials, outcome);
    if (outcome.sizeMeasured) measured.add(outcome.call);
    for (const [file, edited] of outcome.deniedFiles ?? []) if (!deniedFiles.has(file)) deniedFiles.set(file, edited);
  }
  add('deniedFiles', deniedFiles.size);
  add('deniedFilesEdited', [...deniedFiles.values()].filter(Boolean).length);
  for (const { turn, addedContext, blocked } of events) {
    add('contexts', view.billed[turn] && addedContext);
    add('blocks', view.billed[turn] && blocked);
  }
  for (const { turn, call, affectedTokens, withheld } of changes) {
    add('changes', 1);
    add(
      'deniedChanges',
      withheld.some(({ how }) => how !== 'lossy'),
    );
    add(
      'lossyChanges',
      withheld.some(({ how }) => how === 'lossy'),
    );
    add('affectedTokens', view.billed[turn] && affectedTokens);
    add('measuredTokens', view.billed[turn] && measured.has(call) && affectedTokens);
  }
  return Object.keys(sums).length > 0 ? sums : null;
}
