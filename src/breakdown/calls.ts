import {
  type CallSummary,
  describeCall,
  type OutcomeSummary,
  outcomeDescriber,
  type Unquoted,
} from '../record/calls/describe-call.ts';
import type { LoadedPolicy } from '../record/load-policy.ts';
import type { SessionView } from '../record/session-view.ts';

export interface CallRow extends CallSummary {
  policies: Record<string, OutcomeSummary>;
}

/** Some calls of a session, each with what every policy made of it. */
export function callRows(view: SessionView, policies: LoadedPolicy[], calls: number[]): Unquoted<CallRow>[] {
  const describers = policies.map((policy) => [policy.choice.name, outcomeDescriber(view, policy)] as const);
  return calls.map((call) => ({
    ...describeCall(view, call),
    policies: Object.fromEntries(describers.map(([name, describe]) => [name, describe(call)])),
  }));
}
