import { sum } from '../../base/lists.ts';
import type { AuditReport } from '../../breakdown/audit-report.ts';
import { bar } from '../../render/drawings.ts';
import { count, money, percent, shareOf, usd } from '../../render/format.ts';
import { code, dim, type Row, right, type Section, type Text, table, toSpans } from '../../render/page.ts';
import { broadCauses, plainCause, THINKING, TOOL_RESULTS } from '../../sections/audit/causes-page.ts';
import { dearestFiles, fileNames, unusedUsd } from '../../sections/audit/why.ts';

const MAIN_CAUSES = 6;
const TOOLS_SHOWN = 6;
const NOTED_SHARE = 0.01;
const FILES_NOTED_SHARE = 0.05;

function causeName(cause: string, { thinking }: AuditReport): Text {
  return [plainCause(cause), cause === THINKING && thinking.estimated && dim(' (estimate)')];
}

function costCells(costUsd: number, totalUsd: number): Text[] {
  return [usd(costUsd), percent(shareOf(costUsd, totalUsd), 1)];
}

/** A few rows that add up to the bill. */
export function mainCauses(audit: AuditReport): Section | false {
  const all = broadCauses(audit);
  const shown = all.length > MAIN_CAUSES ? all.slice(0, MAIN_CAUSES - 1) : all;
  const rest = all.slice(shown.length);
  const rows = [
    ...shown,
    ...(rest.length > 0 ? [{ cause: 'Everything else', costUsd: sum(rest, ({ costUsd }) => costUsd) }] : []),
  ].map(({ cause, costUsd }) => ({
    cells: [
      causeName(cause, audit),
      ...costCells(costUsd, audit.totalUsd),
      bar(Math.min(1, shareOf(costUsd, all[0]?.costUsd ?? 0))),
      toSpans(noteOn(cause, audit)).map((span) => ({ ...span, tone: 'dim' as const })),
    ],
  }));
  return (
    rows.length > 0 &&
    table(
      [{ title: 'Cause' }, right('Cost'), right('Share'), { title: '', drawingWidth: 20 }, { title: '', cut: 'end' }],
      rows,
    )
  );
}

/** The one thing in a cause that is most worth knowing. */
function noteOn(cause: string, audit: AuditReport): Text {
  const { causes, promptParts, thinking, totalUsd } = audit;
  if (cause === THINKING) return `${money(thinking.carriedUsd)} of it re-sent`;
  if (cause !== TOOL_RESULTS) {
    const costUsd = unusedUsd(promptParts.filter((part) => part.cause === cause));
    return costUsd > totalUsd * NOTED_SHARE ? `${percent(shareOf(costUsd, totalUsd))} never used` : '';
  }
  const { files, costUsd } = dearestFiles(audit);
  if (costUsd > totalUsd * FILES_NOTED_SHARE) return [`${percent(shareOf(costUsd, totalUsd))} `, ...fileNames(files)];
  const tool = causes.find(({ isTool }) => isTool);
  return tool ? ['led by ', code(tool.cause)] : '';
}

export function allCauses(audit: AuditReport): Section | false {
  const all = broadCauses(audit);
  const row = (name: Text, costUsd: number, nested = false): Row => ({
    cells: [
      name,
      ...costCells(costUsd, audit.totalUsd),
      bar(shareOf(costUsd, all[0]?.costUsd ?? 0), nested ? 'dim' : 'accent'),
    ],
  });
  const { writtenUsd, carriedUsd } = audit.thinking;
  const tools = audit.causes.filter(({ isTool }) => isTool);
  const rest = tools.slice(TOOLS_SHOWN);
  const restUsd = sum(rest, ({ costUsd }) => costUsd);
  const toolRows = [
    ...tools.slice(0, TOOLS_SHOWN).map(({ cause, costUsd }) => row(['· ', code(cause)], costUsd, true)),
    ...(rest.length > 0 ? [row(dim(`· ${count(rest.length)} more`), restUsd, true)] : []),
  ];
  return (
    all.length > 0 &&
    table(
      [{ title: 'Cause', cut: 'end' }, right('Cost'), right('Share'), { title: '', drawingWidth: 30 }],
      all.flatMap(({ cause, costUsd }) => [
        row(causeName(cause, audit), costUsd),
        ...(cause === TOOL_RESULTS ? toolRows : []),
        ...(cause === THINKING ? [row('· written', writtenUsd, true), row('· re-sent', carriedUsd, true)] : []),
      ]),
    )
  );
}
