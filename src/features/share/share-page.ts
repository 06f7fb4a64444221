import { lowerBoundNote, titleOf } from '../../advice/actual.ts';
import { dearestFirst, sum } from '../../base/lists.ts';
import { dayChart } from '../../render/drawings.ts';
import { counted, usd } from '../../render/format.ts';
import { code, dim, heading, labelled, line, type Page, right, table } from '../../render/page.ts';
import { stepLines } from '../../sections/audit/audit-page.ts';
import { allCauses } from '../../sections/audit/causes-page.ts';
import { comparisonSections } from '../../sections/audit/compare-page.ts';
import { commonFileSections, promptSections } from '../../sections/audit/details-page.ts';
import { groupSections } from '../../sections/audit/groups-page.ts';
import { sessionsTable, titleText } from '../../sections/audit/sessions-page.ts';
import { storyChart } from '../../sections/audit/story-page.ts';
import { whySentences } from '../../sections/audit/why.ts';
import { callText, estimateNote, tokensText } from '../../sections/call-rows.ts';
import { headlineFigures } from '../../sections/report/headline.ts';
import { policyTable, settingsTable } from '../../sections/report/report-page.ts';
import type { SharedReport } from './shared-report.ts';

const ROWS = 10;

/** One page for someone who did not run the command: the answer, then the evidence. */
export function sharePage(shared: SharedReport, regrouped: boolean): Page {
  const { report, audit, days } = shared;
  const [title, demo] = titleOf('', report);
  return [
    title && title.kind === 'title' && { ...title, text: 'What Claude Code cost' },
    headlineFigures(report),
    ...stepLines(audit),
    ...whySentences(audit).map((text, at) => labelled(at === 0 ? 'Why' : '', text)),
    demo,
    ...(audit.comparison ? [heading('Against the period before'), ...comparisonSections(audit.comparison)] : []),
    ...(regrouped ? [heading(`By ${audit.by}`), ...groupSections(audit, undefined)] : []),
    ...changes(shared),
    heading('Cost by day'),
    dayChart(
      'At API list prices',
      days.map(({ key, costUsd }) => ({ label: key, value: costUsd })),
    ),
    heading(
      'Where the money went',
      'Each request sends the whole conversation again, so early text is paid for many times.',
    ),
    allCauses(audit),
    ...sessions(shared),
    ...(audit.promptParts.some(({ kind }) => kind !== 'unrecorded') ? promptSections(audit, 3 * ROWS) : []),
    ...commonFileSections(audit, ROWS),
    ...leaks(shared),
    heading('About these figures'),
    line(
      `hookreplay priced the recorded sessions at the API list prices of ${report.actual.pricesDate}. A subscription is billed differently, and its limits may weigh requests differently.`,
    ),
    line(
      'The simulated bill replays the same work with a change in place. It is an estimate, and it cannot judge the quality of the work.',
    ),
    lowerBoundNote(report.actual),
  ];
}

function changes({ report: { settings, policies, searched, actual } }: SharedReport): Page {
  const hooks = searched ? policies.filter(({ reference }) => !reference) : policies;
  return [
    heading(
      'What each change would do',
      'A setting is a line in settings.json. A hook is a script that denies a large read or shortens an output.',
    ),
    settingsTable(settings),
    policyTable(hooks, actual.costUsd, searched ? 'Hook' : 'Policy'),
  ];
}

function sessions({ audit, stories }: SharedReport): Page {
  const shown = audit.dearestSessions.slice(0, ROWS);
  return [
    heading(
      'The dearest sessions',
      'The context is all that a request sends. A compaction replaces it with a summary.',
    ),
    sessionsTable(shown, audit.totalUsd, 'Session'),
    ...stories.map((story) => {
      const session = shown.find(({ sessionId }) => sessionId === story.sessionId);
      return storyChart(story, `${titleText(session).text} · ${usd(session?.costUsd ?? 0)}`);
    }),
  ];
}

function leaks({ leaks: policies }: SharedReport): Page {
  if (policies.length === 0) return [];
  const byCall = new Map(
    policies.flatMap((each) => each.leaks).map((call) => [`${call.source} ${call.toolUseId}`, call]),
  );
  const calls = [...byCall.values()].sort(dearestFirst).slice(0, ROWS);
  return [
    heading('Leaks', 'A leak is a large read that gets past a hook which is there to stop it.'),
    ...policies.map(({ policy, leaksByShape, leakUsd }) => {
      const leaked = sum(leaksByShape, (shape) => shape.calls);
      const shapes = leaksByShape.map(({ shape, costUsd }) => `${shape} ${usd(costUsd)}`).join(' · ');
      return labelled(
        code(policy),
        leaked === 0 ? 'No leak' : [`${counted(leaked, 'leak')} cost ${usd(leakUsd)}: `, dim(shapes)],
      );
    }),
    calls.length > 0 &&
      table(
        [{ title: 'Call', cut: 'end' }, { title: 'Shape' }, right('Tokens'), right('Cost')],
        calls.map((call) => ({ cells: [callText(call), call.shape ?? '–', tokensText(call), usd(call.costUsd)] })),
      ),
    estimateNote(calls),
  ];
}
