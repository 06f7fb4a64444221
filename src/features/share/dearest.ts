import { sum } from '../../base/lists.ts';
import type { Story } from '../../breakdown/story.ts';
import { compact, count, counted, percent, shareOf } from '../../render/format.ts';
import { fold, heading, line, type Page, right, table } from '../../render/page.ts';
import { promptText } from '../../sections/audit/prompts-page.ts';
import { titleText } from '../../sections/audit/sessions-page.ts';
import { storyChart } from '../../sections/audit/story-page.ts';
import { andMore, dollars, isSmall, partition } from './amounts.ts';
import type { SharedReport } from './shared-report.ts';

// With fewer, a curve shows nothing that the table does not.
const MIN_CHARTED_REQUESTS = 10;

export function sessionSections({ audit, stories, rows }: SharedReport): Page {
  const { totalUsd, dearestSessions, actual } = audit;
  const shown = dearestSessions.slice(0, rows);
  if (shown.length === 0) return [];
  const [large, small] = partition(shown, ({ costUsd }, at) => at === 0 || !isSmall(costUsd, totalUsd));
  const list = (sessions: typeof shown): Page[number] =>
    sessions.length > 0 &&
    table(
      [{ title: 'Session', cut: 'end' }, right('Cost'), right('Share'), right('Requests'), right('Largest request')],
      sessions.map((session) => ({
        cells: [
          titleText(session),
          dollars(session.costUsd),
          percent(shareOf(session.costUsd, totalUsd), 1),
          count(session.requests),
          session.peakTokens > 0 ? `${compact(session.peakTokens)} tokens` : '–',
        ],
      })),
    );
  const chart = (story: Story): Page[number] => {
    const session = dearestSessions.find(({ sessionId }) => sessionId === story.sessionId);
    return storyChart(story, `${titleText(session).text}: tokens sent with each request`);
  };
  const [first, ...others] = stories.filter(({ tokens }) => tokens.length >= MIN_CHARTED_REQUESTS);
  return [
    heading(
      actual.sessions === 1 ? 'The session' : 'The dearest sessions',
      'A session is one conversation. The longer it runs, the more each request sends and costs.',
    ),
    list(large),
    fold(counted(small.length, 'small session'), [list(small)]),
    andMore(actual.sessions - shown.length, totalUsd - sum(shown, ({ costUsd }) => costUsd)),
    first && chart(first),
    first &&
      line(
        `Requests are numbered along the bottom. A compaction replaces the conversation with a summary.${first.simulatedTokens ? ' “Simulated” is the same work as in the simulated bill.' : ''}`,
        'small',
      ),
    fold(`The same for ${counted(others.length, 'more session')}`, others.map(chart)),
  ];
}

export function promptSections({ audit: { dearestPrompts }, rows: top }: SharedReport): Page {
  const rows = dearestPrompts.slice(0, top).map((each) => ({
    cells: [promptText(each), dollars(each.costUsd), count(each.count), `${compact(each.contextTokens)} tokens`],
  }));
  if (rows.length === 0 || dearestPrompts.length < 2) return [];
  return [
    heading(
      rows.length > 1 ? `The ${count(rows.length)} dearest prompts` : 'The dearest prompt',
      'A prompt is one thing that was asked for. Its cost is that of all the work that it set off.',
    ),
    table([{ title: 'Prompt', cut: 'end' }, right('Cost'), right('Requests'), right('First request')], rows),
  ];
}
