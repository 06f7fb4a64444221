import { asText } from '../../base/fields.ts';
import { mapSideBySide } from '../../base/side-by-side.ts';
import { asMeant, type Case, type CaseDecision, caseName } from '../../cases/case.ts';
import { type CaseError, type CaseRun, runCase } from '../../cases/run-case.ts';
import { joinHealth } from '../../policy-contract/combine.ts';
import type { Decision, HookHealth, Policy } from '../../policy-contract/policy.ts';

/** The first line in which two outputs differ. Null is the end of an output. */
export interface OutputDifference {
  line: number;
  expectedLine: string | null;
  actualLine: string | null;
}

export interface CaseResult {
  caseName: string;
  /** For a case that has no name but its command. */
  command?: string;
  /** `file:line`, or `starter:N`. */
  source: string;
  starter: boolean;
  shape: string | null;
  expected: CaseDecision;
  ideal: CaseDecision;
  actual: Decision['decision'];
  reason: string;
  status: 'passed' | 'fixed' | 'regressed' | 'error';
  error?: CaseError;
  difference?: OutputDifference;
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

export async function testCases(policy: Policy, cases: PlacedCase[], jobs: number): Promise<Tested> {
  const tested: Tested = { results: [], accepted: new Map(), health: undefined };
  const runs = await mapSideBySide(cases, jobs, async (placed) => ({
    placed,
    run: await runCase(policy, placed.case),
  }));
  for (const { placed, run } of runs) {
    const result = judge(placed, run);
    tested.results.push(result);
    tested.health = joinHealth(tested.health, run.health);
    if (result.status !== 'passed' && isAcceptable(result))
      tested.accepted.set(placed.source, accept(placed.case, result, run));
  }
  return tested;
}

export function judge({ source, case: item }: PlacedCase, { decision, shown, error }: CaseRun): CaseResult {
  const { expect: expected = 'allow', ideal = expected, expectOutput } = asMeant(item);
  const actual = decision.decision;
  const difference =
    error || expectOutput === undefined || shown === undefined ? undefined : compare(expectOutput, shown);
  const decided = actual === expected ? 'passed' : actual === ideal ? 'fixed' : 'regressed';
  return {
    caseName: caseName(item),
    command: item.name === undefined ? asText(item.input.command) : undefined,
    source,
    starter: source.startsWith('starter:'),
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

/** Space at the very end does not count: Claude Code drops it. */
function compare(expected: string, actual: string): OutputDifference | undefined {
  const [want = [], got = []] = [expected, actual].map((text) => text.trimEnd().split('\n'));
  const at = (want.length > got.length ? want : got).findIndex((_, index) => want[index] !== got[index]);
  return at < 0 ? undefined : { line: at + 1, expectedLine: want[at] ?? null, actualLine: got[at] ?? null };
}

/** Whether the policy gave an answer that a case could expect. */
export function isAcceptable({ status, actual }: CaseResult): boolean {
  return status !== 'error' && actual !== 'undetermined';
}

/** What was wanted is kept, so that a later fix shows as one. */
function accept(item: Case, { actual, ideal }: CaseResult, { shown }: CaseRun): Case {
  return {
    ...item,
    expect: actual as CaseDecision,
    ideal: actual === ideal ? undefined : ideal,
    ...(asMeant(item).expectOutput !== undefined && { expectOutput: shown }),
  };
}
