import { dearestFirst } from '../../base/lists.ts';
import type { History } from '../../history/history.ts';
import { Quoter } from '../../history/quote.ts';
import {
  type CallSummary,
  describeCall,
  type OutcomeSummary,
  outcomeDescriber,
  touchedCalls,
} from '../../record/calls/describe-call.ts';
import type { CallOutcome } from '../../record/calls/record-outcomes.ts';
import type { LoadedPolicy } from '../../record/load-policy.ts';

export interface ChangedCall extends CallSummary {
  old: OutcomeSummary;
  new: OutcomeSummary;
  /** Both let it run, and the model gets something else from each: another output, command or added text. */
  outputDiffers: boolean;
}

export interface Differences {
  /** Any decision or replacement differs. */
  differs: boolean;
  newlyDenied: ChangedCall[];
  newlyAllowed: ChangedCall[];
  /** One side could not decide, and the other could. */
  undeterminedOnOneSide: ChangedCall[];
  replacedDifferently: ChangedCall[];
  leaksClosed: ChangedCall[];
  leaksOpened: ChangedCall[];
  needlessAdded: ChangedCall[];
  needlessRemoved: ChangedCall[];
}

/** The calls on which the plan's first two policies disagree. */
export function findChangedCalls({ sessions, policies }: History): Promise<ChangedCall[]> {
  const [older, newer] = policies as [LoadedPolicy, LoadedPolicy];
  const changed = sessions.flatMap((session) => {
    const { view } = session;
    const byCall = (policy: LoadedPolicy): Map<number, CallOutcome> =>
      new Map(touchedCalls(view, policy).map((each) => [each.call, each]));
    const [before, after] = [byCall(older), byCall(newer)];
    const [describeOld, describeNew] = [outcomeDescriber(view, older), outcomeDescriber(view, newer)];
    const own = [...new Set([...before.keys(), ...after.keys()])]
      .sort((a, b) => a - b)
      .flatMap((call) => {
        const [from, to] = [describeOld(call), describeNew(call)];
        const [a, b] = [before.get(call), after.get(call)];
        const ran = from.decision !== 'deny' && to.decision !== 'deny';
        const outputDiffers = ran && (a?.replacement !== b?.replacement || a?.said !== b?.said);
        const same = from.decision === to.decision && !from.leak === !to.leak && from.needless === to.needless;
        return same && !outputDiffers ? [] : { ...describeCall(view, call), old: from, new: to, outputDiffers };
      });
    session.release();
    return own;
  });
  return new Quoter(sessions).calls(changed);
}

export function sortDifferences(calls: ChangedCall[]): Differences {
  const sorted = calls.toSorted(dearestFirst);
  const went = (test: (from: OutcomeSummary, to: OutcomeSummary) => unknown): ChangedCall[] =>
    sorted.filter((call) => test(call.old, call.new));
  return {
    differs: calls.some((call) => call.old.decision !== call.new.decision || call.outputDiffers),
    newlyDenied: went((from, to) => from.decision === 'allow' && to.decision === 'deny'),
    newlyAllowed: went((from, to) => from.decision === 'deny' && to.decision === 'allow'),
    undeterminedOnOneSide: went((from, to) => (from.decision === 'undetermined') !== (to.decision === 'undetermined')),
    replacedDifferently: sorted.filter(({ outputDiffers }) => outputDiffers),
    // A leak that only falls under a higher threshold still gets through, so it has not been closed.
    leaksClosed: went((from, to) => from.leak && (to.decision === 'deny' || (to.replaced && !to.leak))),
    leaksOpened: went((from, to) => to.leak && (from.decision === 'deny' || (from.replaced && !from.leak))),
    needlessAdded: went((from, to) => to.needless && from.decision !== 'deny'),
    needlessRemoved: went((from, to) => from.needless && to.decision === 'allow'),
  };
}
