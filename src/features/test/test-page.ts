import type { HookHealth } from '../../policy-contract/policy.ts';
import { count, counted } from '../../render/format.ts';
import { code, dim, GAP, labelled, line, type Page, type Span, table, toned } from '../../render/page.ts';
import { healthNotes } from '../../sections/report/policy-notes.ts';
import { type CaseResult, isAcceptable } from './test-cases.ts';

export interface TestReport {
  policy: string;
  passed: number;
  fixed: number;
  regressed: number;
  /** Cases in which a hook crashed, timed out or never started. */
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
  const knownFaults = cases.filter(({ status, actual, ideal }) => status === 'passed' && actual !== ideal).length;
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
};

export function describeFailure({ expected, actual, reason, error, difference }: CaseResult): string {
  if (error) return ERRORS[error.problem];
  if (!difference) return `expected ${expected}, got ${actual} (${reason})`;
  const quoted = (text: string | null): string => (text === null ? 'no line' : `"${text}"`);
  return `output line ${difference.line}: expected ${quoted(difference.expectedLine)}, got ${quoted(difference.actualLine)}`;
}

function statusOf({ status, starter, actual }: CaseResult): Span {
  if (status === 'error') return toned('bad', '✗ error');
  // The starter pack has no past to regress from.
  if (starter) return toned('bad', actual === 'deny' ? '✗ blocked' : '✗ gets through');
  return status === 'fixed' ? toned('good', '✓ fixed') : toned('bad', '✗ regressed');
}

export function testPage(report: TestReport): Page {
  const differing = report.cases.filter(({ status }) => status !== 'passed');
  const starter = differing.filter((result) => result.starter && result.status !== 'error');
  const acceptable = differing.filter(isAcceptable);
  const through = starter.filter(({ actual }) => actual !== 'deny').length;
  const totals = [
    toned('good', `${count(report.passed)} passed`),
    report.fixed > 0 && toned('good', `${count(report.fixed)} fixed`),
    report.regressed > starter.length && toned('bad', `${count(report.regressed - starter.length)} regressed`),
    report.errors > 0 && toned('bad', counted(report.errors, 'error')),
    through > 0 && toned('bad', `${counted(through, 'leak gets', 'leaks get')} through`),
    starter.length > through && toned('bad', `${counted(starter.length - through, 'harmless call')} blocked`),
    report.knownFaults > 0 && toned('warn', `${counted(report.knownFaults, 'known fault')} among those passed`),
  ].filter((span) => span !== false);
  return [
    { kind: 'title', text: 'hookreplay test', detail: `${counted(report.cases.length, 'case')} · ${report.policy}` },
    GAP,
    differing.length > 0 &&
      table(
        [{ title: 'Result' }, { title: 'Shape' }, { title: 'Case', cut: 'end' }],
        differing.map((result) => ({
          cells: [statusOf(result), result.shape ?? '–', code(result.caseName)],
          source: result.starter ? undefined : `${result.source} ${describeFailure(result)}`,
        })),
      ),
    GAP,
    ...healthNotes(report.health, 11),
    labelled(
      'Cases',
      totals.flatMap((span, index) => (index > 0 ? [' · ', span] : span)),
      11,
    ),
    report.updated && acceptable.length > 0 && line(`Accepted ${counted(acceptable.length, 'difference')}.`),
    report.updated &&
      differing.length > acceptable.length &&
      line(
        `Left ${counted(differing.length - acceptable.length, 'case')} unchanged: an error or an undetermined call is never accepted.`,
      ),
    !report.updated &&
      acceptable.some((result) => !result.starter) &&
      line(dim('Run again with --update to accept these decisions.')),
  ];
}
