import { count, counted } from '../../render/format.ts';
import { code, dim, GAP, labelled, line, type Page, type Section, type Span, table, toned } from '../../render/page.ts';
import { healthNotes } from '../../sections/report/policy-notes.ts';
import { type CaseResult, isAcceptable } from './test-cases.ts';
import { describeFailure, type TestReport, titleOf } from './test-report.ts';

function statusOf({ status, starter, actual }: CaseResult): Span {
  if (status === 'error') return toned('bad', '✗ error');
  // The starter pack has no past to regress from.
  if (starter) return toned('bad', actual === 'deny' ? '✗ blocked' : '✗ gets through');
  return status === 'fixed' ? toned('good', '✓ fixed') : toned('bad', '✗ regressed');
}

function differencesTable(differing: CaseResult[]): Section {
  const hasShapes = differing.some(({ shape }) => shape !== null);
  return table(
    [{ title: 'Result' }, ...(hasShapes ? [{ title: 'Shape' }] : []), { title: 'Case', cut: 'end' }],
    differing.map((result) => ({
      cells: [statusOf(result), ...(hasShapes ? [result.shape ?? '–'] : []), code(titleOf(result))],
      source: result.starter ? undefined : `${result.source} ${describeFailure(result)}`,
    })),
  );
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
    differing.length > 0 && differencesTable(differing),
    GAP,
    // What a hook was not given matters here only as the possible cause of a difference.
    ...healthNotes(report.health && differing.length === 0 ? { ...report.health, notGiven: [] } : report.health, 11),
    report.health?.runs === 0 &&
      labelled(toned('warn', 'Health'), 'No hook ran in any case. Check its event and its matcher.', 11),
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
