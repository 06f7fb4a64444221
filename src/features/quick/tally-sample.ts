import { asText } from '../../base/fields.ts';
import { joinHealth } from '../../policy-contract/combine.ts';
import type { HookHealth } from '../../policy-contract/policy.ts';
import { type OutcomeSummary, summariseOutcome } from '../../record/calls/describe-call.ts';
import { type CallOutcome, type Outcomes, outputDiffers } from '../../record/calls/record-outcomes.ts';
import type { Step } from '../../record/calls/step.ts';
import type { LoadedPolicy } from '../../record/load-policy.ts';
import { formatSource } from '../../session/session.ts';
import type { Replayed } from './replay-sample.ts';

export interface QuickCall {
  toolUseId: string;
  tool: string;
  source: string;
  command?: string;
  path?: string;
}

export type QuickOutcome = OutcomeSummary & {
  rewritten: boolean;
  addedContext: boolean;
  blocked: boolean;
  hookReason?: string;
};

export interface QuickPolicy {
  policy: string;
  blocksReads: boolean;
  denials: number;
  leaks: number;
  possibleLeaks: number;
  needlessDenials: number;
  replaced: number;
  unpricedRewrites: number;
  undetermined: number;
  addedContexts: number;
  blocks: number;
  health: HookHealth | null;
  /** The calls that it did not simply allow. */
  calls: (QuickCall & QuickOutcome)[];
}

export type Disagreement = QuickCall & { old: QuickOutcome; new: QuickOutcome };

/** What the policy at this place made of the sample. */
export function tally({ choice, policy }: LoadedPolicy, replayed: Replayed[], at: number): QuickPolicy {
  const all = replayed.map(({ outcomes }) => outcomes[at] as Outcomes);
  const calls = replayed.flatMap(({ steps, outcomes }) => {
    const { touched, describe } = lookUp(outcomes[at] as Outcomes);
    return steps
      .filter(({ recorded }) => touched.has(recorded.index))
      .map((step) => ({ ...callOf(step), ...describe(step) }));
  });
  const acts = [...calls, ...all.flatMap(({ events }) => events)];
  const count = (test: (call: QuickOutcome) => unknown): number => calls.filter(test).length;
  return {
    policy: choice.name,
    blocksReads: policy.thresholds !== undefined,
    denials: count(({ decision }) => decision === 'deny'),
    leaks: count(({ leak }) => leak),
    possibleLeaks: count(({ possibleLeak }) => possibleLeak),
    needlessDenials: count(({ needless }) => needless),
    replaced: count(({ replaced }) => replaced),
    unpricedRewrites: count(({ rewritten }) => rewritten),
    undetermined: count(({ decision }) => decision === 'undetermined'),
    addedContexts: acts.filter(({ addedContext }) => addedContext).length,
    blocks: acts.filter(({ blocked }) => blocked).length,
    health: all.map(({ health }) => health ?? undefined).reduce(joinHealth, undefined) ?? null,
    calls,
  };
}

/** The calls on which the first two policies disagree. */
export function disagreements({ steps, outcomes }: Replayed): Disagreement[] {
  const [older, newer] = [lookUp(outcomes[0] as Outcomes), lookUp(outcomes[1] as Outcomes)];
  return steps.flatMap((step) => {
    const [from, to] = [older.describe(step), newer.describe(step)];
    const { index } = step.recorded;
    const same = from.decision === to.decision && !outputDiffers(older.touched.get(index), newer.touched.get(index));
    return same ? [] : { ...callOf(step), old: from, new: to };
  });
}

function lookUp(outcomes: Outcomes): { touched: Map<number, CallOutcome>; describe(step: Step): QuickOutcome } {
  const touched = new Map(outcomes.touched.map((outcome) => [outcome.call, outcome]));
  const said = new Map(
    outcomes.remarks.flatMap(({ kind, call, texts }) => (kind === 'lost' ? [] : [[call, texts[0]]])),
  );
  const describe = ({ recorded: { index } }: Step): QuickOutcome => {
    const outcome = touched.get(index);
    return {
      ...summariseOutcome(outcomes, index, outcome),
      rewritten: outcome?.unpricedRewrite === true,
      addedContext: outcome?.addedContext === true,
      blocked: outcome?.blockedAfter === true,
      hookReason: said.get(index),
    };
  };
  return { touched, describe };
}

function callOf({ call, recorded }: Step): QuickCall {
  const command = call.command && asText(call.input.command);
  return { toolUseId: call.id, tool: call.tool, source: formatSource(recorded.source), command, path: call.path };
}
