import { asText } from '../../base/fields.ts';
import { mapSideBySide } from '../../base/side-by-side.ts';
import { asMeant, type Case, type CaseDecision, caseName, eventOf } from '../../cases/case.ts';
import type { CaseRunner } from '../../cases/case-runner.ts';
import { asMet, type Difference, differences } from '../../cases/expectations.ts';
import { type CaseError, type CaseRun, decisionFor } from '../../cases/run-case.ts';
import { joinHealth } from '../../policy-contract/combine.ts';
import type { HookHealth } from '../../policy-contract/policy.ts';

export interface CaseResult {
  caseName: string;
  /** For a case that has no name but its command. */
  command?: string;
  /** `file:line`, or `starter:N`. */
  source: string;
  starter: boolean;
  event: string;
  branch?: string;
  shape: string | null;
  expected: CaseDecision;
  ideal: CaseDecision;
  actual: CaseDecision | 'undetermined';
  reason: string;
  status: 'passed' | 'fixed' | 'regressed' | 'error';
  error?: CaseError;
  /** The first expectation beside the decision that does not hold. */
  difference?: Difference;
}

export interface PlacedCase {
  source: string;
  case: Case;
}

export interface Tested {
  results: CaseResult[];
  /** By source, for each difference that may be accepted: the case with today's answer as what it expects. */
  accepted: Map<string, Case>;
  health: HookHealth | undefined;
}

export async function testCases(runner: CaseRunner, cases: PlacedCase[], jobs: number): Promise<Tested> {
  const tested: Tested = { results: [], accepted: new Map(), health: undefined };
  const runs = await mapSideBySide(cases, jobs, async ({ source, case: item }) => ({
    placed: { source, case: runner.local(item) },
    run: await runner.run(item),
  }));
  for (const { placed, run } of runs) {
    const result = judge(placed, run);
    tested.results.push(result);
    tested.health = joinHealth(tested.health, run.health);
    if (result.status !== 'passed' && isAcceptable(result))
      tested.accepted.set(placed.source, runner.portable(accept(placed.case, result, run)));
  }
  return tested;
}

export function judge({ source, case: item }: PlacedCase, run: CaseRun): CaseResult {
  const { decision, error, health } = run;
  const actual = decisionFor(item, decision, health?.stops);
  const { expect, expectReason, branch } = asMeant(item);
  const expected = expect ?? (expectReason !== undefined && actual !== 'undetermined' ? actual : 'allow');
  const ideal = item.ideal ?? expected;
  const decided = isSame(actual, expected) ? 'passed' : isSame(actual, ideal) ? 'fixed' : 'regressed';
  const [difference] = error || decided !== 'passed' ? [] : differences(item, run);
  return {
    caseName: caseName(item),
    command: item.name === undefined ? asText(item.input?.command) : undefined,
    source,
    starter: source.startsWith('starter:'),
    event: eventOf(item),
    branch,
    shape: item.shape ?? null,
    expected,
    ideal,
    actual,
    reason: decision.reason,
    status: error ? 'error' : difference ? 'regressed' : decided,
    error,
    difference,
  };
}

/** Hooks stop a call with either word. */
export function isSame(...decisions: [CaseResult['actual'], CaseResult['actual']]): boolean {
  return decisions[0] === decisions[1] || decisions.every((each) => each === 'deny' || each === 'block');
}

/** Whether the policy gave an answer that a case could expect. */
export function isAcceptable({ status, actual }: CaseResult): boolean {
  return status !== 'error' && actual !== 'undetermined';
}

/** What was wanted is kept, so that a later fix shows as one. So is each detail that still holds. */
function accept(item: Case, { actual, ideal }: CaseResult, run: CaseRun): Case {
  const unmet = differences(item, run).map(({ field }) => field);
  if (asMeant(item).expectOutput !== undefined && run.shown === undefined) unmet.push('expectOutput');
  return {
    ...item,
    expect: actual as CaseDecision,
    ideal: isSame(actual, ideal) ? undefined : ideal,
    ...asMet(unmet, item, run),
  };
}
