import { dayOf } from '../../base/days.ts';
import { sum } from '../../base/lists.ts';
import type { Audit, SessionGroup } from '../../breakdown/audit.ts';
import type { UsageBlock } from '../../breakdown/blocks.ts';
import { type Grouping, isOrdered } from '../../breakdown/groupings.ts';
import type { Group } from '../../breakdown/groups.ts';
import { peakOf } from '../../render/charts.ts';
import { bar } from '../../render/drawings.ts';
import { count, counted, percent, shareOf, usd } from '../../render/format.ts';
import {
  type Column,
  code,
  dim,
  line,
  type Page,
  type Row,
  right,
  type Text,
  table,
  toned,
} from '../../render/page.ts';
import { lastName, shortId, titleText } from './sessions-page.ts';

export const GROUPS_SHOWN = 20;
const SESSIONS_A_BLOCK = 3;
const BAR: Column = { title: '', drawingWidth: 30 };
const TITLES: Partial<Record<Grouping, string>> = { week: 'Week from Monday', context: 'Tokens in the prompt' };

export function groupSections(audit: Audit, top: number | undefined): Page {
  if (audit.by === 'block') return blockSections(audit.groups, audit.totalUsd, top ?? SESSIONS_A_BLOCK);
  const { by, totalUsd, groupsCoverBill } = audit;
  const all: (Group & Partial<SessionGroup>)[] = audit.groups;
  const shown = isOrdered(by) ? all : all.slice(0, Math.max(top ?? 0, GROUPS_SHOWN));
  const rest = all.slice(shown.length);
  const largest = peakOf(shown.map(({ costUsd }) => costUsd));
  const amounts = (requests: number, costUsd: number): Text[] => [
    count(requests),
    usd(costUsd),
    percent(shareOf(costUsd, totalUsd), 1),
  ];
  const rows = shown.map(({ key, count: requests, costUsd, title, project = '' }): Row => {
    const cells = amounts(requests, costUsd);
    if (by !== 'session') return { cells: [code(key), ...cells, bar(shareOf(costUsd, largest))] };
    return { cells: [titleText({ title }), ...cells, code(lastName(project)), dim(shortId(key))] };
  });
  if (rest.length > 0) {
    const cells = amounts(
      sum(rest, (group) => group.count),
      sum(rest, ({ costUsd }) => costUsd),
    );
    rows.push({ cells: [dim(`${count(rest.length)} more`), ...cells] });
  }
  const columns: Column[] = [
    {
      title: TITLES[by] ?? by.replace(/^./, (first) => first.toUpperCase()),
      cut: by === 'file' || by === 'project' || by === 'source' ? 'start' : 'end',
    },
    right(groupsCoverBill ? 'Requests' : 'Calls'),
    right('Cost'),
    right('Share'),
    ...(by === 'session' ? [{ title: 'Project', cut: 'start' } as const, { title: 'Id' }] : [BAR]),
  ];
  return [
    table(columns, rows),
    !groupsCoverBill && line(dim('These are the costs of carrying results, which are only part of the bill.')),
  ];
}

function clockOf(time: string): string {
  return new Date(time).toTimeString().slice(0, 5);
}

/** A block's share is of the bill, and a session's of its block. */
function blockSections(blocks: UsageBlock[], totalUsd: number, sessionsEach: number): Page {
  const largest = peakOf(blocks.map(({ costUsd }) => costUsd));
  const rows = blocks.flatMap(({ key, start, end, count: requests, costUsd, sessions, limitMessages }): Row[] => {
    const name = start && end ? `${dayOf(Date.parse(start))} ${clockOf(start)} – ${clockOf(end)}` : key;
    const rest = sessions.slice(sessionsEach);
    const within = (text: Text, own: Omit<Group, 'key'>): Row => ({
      cells: [text, ...[count(own.count), usd(own.costUsd), percent(shareOf(own.costUsd, costUsd))].map(dim)],
    });
    const others = { count: sum(rest, (each) => each.count), costUsd: sum(rest, (each) => each.costUsd) };
    const firsts = new Map(limitMessages.toReversed().map((limit) => [limit.message, limit]));
    return [
      {
        cells: [
          toned('strong', name),
          count(requests),
          usd(costUsd),
          percent(shareOf(costUsd, totalUsd), 1),
          bar(shareOf(costUsd, largest), limitMessages.length > 0 ? 'warn' : 'accent'),
        ],
      },
      ...sessions
        .slice(0, sessionsEach)
        .map((session) => within([dim(`· ${shortId(session.sessionId)} `), titleText(session)], session)),
      ...(rest.length > 0 ? [within(dim(`· ${counted(rest.length, 'more session')}`), others)] : []),
      ...[...firsts.values()]
        .reverse()
        .map(({ time, message }) => ({ cells: [toned('warn', `! ${time ? `${clockOf(time)} ` : ''}${message}`)] })),
    ];
  });
  return [
    table(
      [
        { title: 'Five-hour block, and its sessions', cut: 'end' },
        right('Requests'),
        right('Cost'),
        right('Share'),
        BAR,
      ],
      rows,
    ),
    line(
      dim(
        "A session's share is of its block. Shares are by list price: the weights that a subscription's limits use are not published.",
      ),
    ),
  ];
}
