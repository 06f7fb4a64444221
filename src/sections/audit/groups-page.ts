import { dearestFirst, sum } from '../../base/lists.ts';
import { lastName, shortId } from '../../base/short-names.ts';
import type { Audit } from '../../breakdown/audit.ts';
import { GROUPERS } from '../../breakdown/groupings.ts';
import type { Group } from '../../breakdown/groups.ts';
import type { SourceGroup } from '../../breakdown/sources.ts';
import { peakOf } from '../../render/charts.ts';
import { bar } from '../../render/drawings.ts';
import { count, money, percent, shareOf, usd } from '../../render/format.ts';
import {
  type Column,
  code,
  dim,
  GAP,
  heading,
  line,
  type Page,
  type Row,
  right,
  type Text,
  table,
} from '../../render/page.ts';
import { LABEL_WIDTH } from '../report/headline.ts';
import { doThis } from '../report/report-page.ts';
import { blockName, blockStory, linesOfBlock } from './blocks-page.ts';
import { promptsTable } from './prompts-page.ts';
import { titleText } from './sessions-page.ts';

export const GROUPS_SHOWN = 20;
const PATHS: unknown[] = ['file', 'project', 'origin'];

/** How a grouping's rows differ from a key, its amounts and a bar. */
interface Extras<Item> {
  nameOf?(group: Item): Text;
  /** In place of the bar. */
  columns?: (Column & { cell(group: Item): Text })[];
  rowsUnder?(group: Item): Row[];
}

export function groupSections(audit: Audit, top: number | undefined): Page {
  const { note } = GROUPERS[audit.by];
  return [...groupTables(audit, top), note !== undefined && line(dim(note))];
}

function groupTables(audit: Audit, top: number | undefined): Page {
  switch (audit.by) {
    case 'session':
      return groupTable(audit, audit.groups, top, {
        nameOf: ({ title }) => titleText({ title }),
        columns: [
          { title: 'Project', cut: 'start', cell: ({ project }) => code(lastName(project)) },
          { title: 'Id', cell: ({ key }) => dim(shortId(key)) },
        ],
      });
    case 'prompt': {
      const [shown, rest] = cutGroups(audit, audit.groups, top);
      return [promptsTable([...shown, ...rest], audit.totalUsd, GROUPERS.prompt.heading)];
    }
    case 'source':
      return [
        ...groupTable(audit, audit.groups, top, {
          columns: [{ ...right('Could save'), cell: ({ savingUsd }) => (savingUsd > 0 ? money(savingUsd) : '–') }],
        }),
        ...cutGroups(audit, audit.groups, top)[0].flatMap(sourceSteps),
        GAP,
      ];
    case 'block':
      return [
        ...groupTable(audit, audit.groups, top, { nameOf: blockName, rowsUnder: linesOfBlock }),
        ...blockStory(cutGroups(audit, audit.groups, top)[0]),
      ];
    default:
      return groupTable(audit, audit.groups, top, {});
  }
}

/** The dearest rows, in the order that they had, and one for the others if there are any. */
function cutGroups<Item extends Group>({ by }: Audit, all: Item[], top: number | undefined): [Item[], Group[]] {
  const others = new Set(all.toSorted(dearestFirst).slice(top ?? (GROUPERS[by].order ? Infinity : GROUPS_SHOWN)));
  const rest = {
    key: `${count(others.size)} more`,
    costUsd: sum(others, ({ costUsd }) => costUsd),
    count: sum(others, (group) => group.count),
  };
  return [all.filter((group) => !others.has(group)), others.size > 0 ? [rest] : []];
}

function groupTable<Item extends Group>(
  audit: Audit,
  all: Item[],
  top: number | undefined,
  extras: Extras<Item>,
): Page {
  const { by, keyKind, totalUsd, groupsCoverBill } = audit;
  const { nameOf = ({ key }) => code(key), columns, rowsUnder } = extras;
  const [shown, rest] = cutGroups(audit, all, top);
  const largest = peakOf(shown.map(({ costUsd }) => costUsd));
  const amounts = ({ count: requests, costUsd }: Group): Text[] => [
    count(requests),
    usd(costUsd),
    percent(shareOf(costUsd, totalUsd), 1),
  ];
  const rows = shown.flatMap((group): Row[] => {
    const more = columns?.map(({ cell }) => cell(group)) ?? [bar(shareOf(group.costUsd, largest))];
    return [{ cells: [nameOf(group), ...amounts(group), ...more] }, ...(rowsUnder?.(group) ?? [])];
  });
  return [
    table(
      [
        { title: GROUPERS[by].heading, cut: PATHS.includes(keyKind) ? 'start' : 'end' },
        ...[groupsCoverBill ? 'Requests' : 'Calls', 'Cost', 'Share'].map(right),
        ...(columns ?? [{ title: '', drawingWidth: 30 }]),
      ],
      [...rows, ...rest.map((group) => ({ cells: [dim(group.key), ...amounts(group)] }))],
    ),
  ];
}

function sourceSteps({ key, recommendation }: SourceGroup): Page {
  return recommendation ? [GAP, heading(key), ...doThis(recommendation, LABEL_WIDTH)] : [];
}
