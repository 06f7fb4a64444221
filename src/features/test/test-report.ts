import { DEFAULT_EVENT } from '../../cases/case.ts';
import { CALL_EVENTS } from '../../cases/case-events.ts';
import type { Difference } from '../../cases/expectations.ts';
import { type HookHealth, NOT_MATCHED } from '../../policy-contract/policy.ts';
import { type CaseResult, isAcceptable, isSame } from './test-cases.ts';

export interface TestReport {
  policy: string;
  passed: number;
  fixed: number;
  regressed: number;
  /** Cases in which a hook gave no answer that Claude Code would follow. */
  errors: number;
  /** Passing cases whose expected decision is not the ideal one: known leaks and needless denials. */
  knownFaults: number;
  updated: boolean;
  cases: CaseResult[];
  health: HookHealth | null;
}

export function buildTestReport(
  policy: string,
  cases: CaseResult[],
  health: HookHealth | undefined,
  updated: boolean,
): TestReport {
  const having = (status: CaseResult['status']): number => cases.filter((result) => result.status === status).length;
  const knownFaults = cases.filter(({ status, actual, ideal }) => status === 'passed' && !isSame(actual, ideal)).length;
  return {
    policy,
    passed: having('passed'),
    fixed: having('fixed'),
    regressed: having('regressed'),
    errors: having('error'),
    knownFaults,
    updated,
    cases,
    health: health ?? null,
  };
}

/** The cases that make the command fail. */
export function failing({ cases, updated }: TestReport): CaseResult[] {
  return cases.filter((result) => result.status !== 'passed' && !(updated && isAcceptable(result)));
}

const ERRORS = {
  crash: 'the hook crashed',
  timeout: 'the hook timed out',
  'not-started': 'the hook could not be started',
  rejected: "Claude Code would not follow the hook's output",
  confined: 'the sandbox refused the hook something',
};

const DETAILS = {
  expectReason: 'a reason with ',
  expectContext: 'context with ',
  expectInput: 'the input ',
};

/** A case's name, with what tells it from another of the same call. */
export function titleOf(result: Pick<CaseResult, 'caseName' | 'command' | 'event' | 'branch'>): string {
  const { caseName, command, event, branch } = result;
  const prefix = event !== DEFAULT_EVENT && CALL_EVENTS.includes(event) ? `${event}: ` : '';
  return `${prefix}${command ?? caseName}${branch === undefined ? '' : ` (on ${branch})`}`;
}

export function describeFailure({ event, expected, actual, reason, error, difference }: CaseResult): string {
  if (error) return ERRORS[error.problem];
  if (difference?.field === 'expectOutput') return describeDifference(difference);
  const unheard = reason === NOT_MATCHED.reason && event !== DEFAULT_EVENT && `no ${event} hook matched`;
  if (difference) return describeDifference(difference) + (unheard ? ` (${unheard})` : '');
  return `expected ${expected}, got ${actual} (${unheard || reason})`;
}

/** The same with what to do about it, for where a failure stands alone. */
export function explainFailure(result: CaseResult): string {
  const { output, advice } = result.error ?? {};
  const step = result.status === 'fixed' ? 'That is a fix: accept it with hookreplay test --update' : advice;
  return [describeFailure(result) + (output ? `: ${output}` : ''), step].filter(Boolean).join('. ');
}

function describeDifference({ field, line, expectedLine, actualLine }: Difference): string {
  if (field === 'expectApproved')
    return `expected ${expectedLine === 'true' ? 'an approval, got none' : 'no approval, got one'}`;
  const quoted = (text: string | null, none: string): string =>
    text === null ? none : field === 'expectInput' ? text : `"${text}"`;
  if (field === 'expectOutput')
    return `output line ${line}: expected ${quoted(expectedLine, 'no line')}, got ${quoted(actualLine, 'no line')}`;
  const unwanted = field === 'expectInput' ? 'no such field' : 'no context';
  const wanted = expectedLine === null ? unwanted : DETAILS[field] + quoted(expectedLine, '');
  const dropped = field === 'expectInput' && actualLine === null ? ' (a rewrite replaces the whole input)' : '';
  return `expected ${wanted}, got ${quoted(actualLine, 'none')}${dropped}`;
}

/** What does not fail a test, and should be mended. */
export function cautions(health: HookHealth | null | undefined): string[] {
  if (!health?.meantAllow) return [];
  const advice = health.examples.find(({ meantAllow }) => meantAllow)?.advice ?? '';
  return [`The hook means "allow", but in a form that Claude Code logs as a hook error. ${advice}`.trim()];
}
