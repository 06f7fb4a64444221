import { count, counted } from '../../render/format.ts';
import {
  code,
  dim,
  GAP,
  labelled,
  line,
  oneLine,
  type Page,
  type Section,
  type Span,
  table,
  toned,
} from '../../render/page.ts';
import { healthNotes } from '../../sections/report/policy-notes.ts';
import { NOT_GIVEN } from '../../user-hooks/not-given.ts';
import { type CaseResult, isAcceptable } from './test-cases.ts';
import { describeFailure, type TestReport, titleOf } from './test-report.ts';

const LABEL_WIDTH = 13;

/** These speak of a transcript. A case's author can give what is missing, or does not need it. */
const IN_A_CASE = new Map<string, string[]>([
  [NOT_GIVEN.filler, ['Files with no "text" were filler.']],
  [NOT_GIVEN.edited, ['An edited file was filler or absent. Give its "text" in "files".']],
  [NOT_GIVEN.git, ['The project was no git repository in cases with no "branch".']],
  [NOT_GIVEN.nextTurn, []],
]);

function statusOf({ status, starter, actual }: CaseResult): Span {
  if (status === 'error') return toned('bad', '✗ error');
  // The starter pack has no past to regress from.
  if (starter) return toned('bad', actual === 'deny' ? '✗ blocked' : '✗ gets through');
  return status === 'fixed' ? toned('good', '✓ fixed') : toned('bad', '✗ regressed');
}

function starterTable(differing: CaseResult[]): Section {
  return table(
    [{ title: 'Result' }, { title: 'Shape' }, { title: 'Case', cut: 'end' }],
    differing.map((result) => ({ cells: [statusOf(result), result.shape ?? '–', code(titleOf(result))] })),
  );
}

/** Text and not a table, so that no expectation is cut short. */
function failure(result: CaseResult): Page {
  return [
    oneLine(labelled(statusOf(result), code(titleOf(result)), LABEL_WIDTH)),
    labelled('', [code(result.source, 'dim'), ` ${describeFailure(result)}`], LABEL_WIDTH),
  ];
}

/** What a hook was not given matters here only as the possible cause of a difference. */
function healthOf({ health }: TestReport, differs: boolean): Page {
  if (health?.runs === 0)
    return [
      labelled(toned('warn', 'Health'), 'No hook ran in any case. Check its event and its matcher.', LABEL_WIDTH),
    ];
  const notGiven = health?.notGiven?.flatMap((text) => (differs ? (IN_A_CASE.get(text) ?? text) : []));
  return healthNotes(health && { ...health, notGiven }, LABEL_WIDTH, { recorded: false });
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
    ...differing.filter((result) => !result.starter).flatMap(failure),
    differing.some((result) => result.starter) && starterTable(differing.filter((result) => result.starter)),
    GAP,
    ...healthOf(report, differing.length > 0),
    labelled(
      'Cases',
      totals.flatMap((span, index) => (index > 0 ? [' · ', span] : span)),
      LABEL_WIDTH,
    ),
    report.updated && acceptable.length > 0 && line(`Accepted ${counted(acceptable.length, 'difference')}.`),
    report.updated &&
      differing.length > acceptable.length &&
      line(
        `Left ${counted(differing.length - acceptable.length, 'case')} unchanged: an error or an undetermined call is never accepted.`,
      ),
    !report.updated &&
      acceptable.some((result) => !result.starter) &&
      line(dim('To see why, give explain the FILE:LINE. Run again with --update to accept these decisions.')),
  ];
}
