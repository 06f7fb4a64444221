import type { NamedSession } from '../../breakdown/sessions.ts';
import { compact, count, percent, shareOf, usd } from '../../render/format.ts';
import { dim, right, type Section, type Span, table } from '../../render/page.ts';

const ID_CHARS = 8;
const MAX_TITLE_CHARS = 80;

/** Enough of an id for `--session`. */
export function shortId(sessionId: string): string {
  return sessionId.slice(0, ID_CHARS);
}

/** The end of a path, of any system. */
export function lastName(path: string): string {
  return path.split(/[\\/]/).findLast(Boolean) ?? '';
}

export function titleText({ title, project }: { title?: string | null; project?: string } = {}): Span {
  const characters = [...(title ?? '')];
  if (characters.length === 0) return dim(project ? `Untitled, in ${lastName(project)}` : 'Untitled');
  return { text: characters.slice(0, MAX_TITLE_CHARS).join('') + (characters.length > MAX_TITLE_CHARS ? '…' : '') };
}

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
