import { shortId } from '../../base/short-names.ts';
import type { NamedSession } from '../../breakdown/sessions.ts';
import { compact, count, percent, shareOf, usd } from '../../render/format.ts';
import { dim, right, type Section, table } from '../../render/page.ts';
import { titleText } from '../../sections/audit/sessions-page.ts';

export function sessionsTable(sessions: NamedSession[], totalUsd: number, title: string): Section | false {
  return (
    sessions.length > 0 &&
    table(
      [{ title, cut: 'end' }, right('Cost'), right('Share'), right('Requests'), right('Peak'), { title: 'Id' }],
      sessions.map(({ sessionId, title: name, project, costUsd, requests, peakTokens }) => ({
        cells: [
          titleText({ title: name, project }),
          usd(costUsd),
          percent(shareOf(costUsd, totalUsd), 1),
          count(requests),
          peakTokens > 0 ? compact(peakTokens) : '–',
          dim(shortId(sessionId)),
        ],
      })),
    )
  );
}
