import { sum } from '../../base/lists.ts';
import type { Audit } from '../../breakdown/audit.ts';
import { MISS_CAUSES } from '../../breakdown/misses.ts';
import type { TtlSwitches } from '../../breakdown/other-ttl.ts';
import { compact, count, counted, duration, percent, shareOf, usd } from '../../render/format.ts';
import { code, dim, GAP, heading, line, type Page, right, table } from '../../render/page.ts';
import { savingInDollars } from '../../render/saving.ts';
import { commonFileSections, promptSections } from '../../sections/audit/details-page.ts';
import { callText, estimateNote, moreNote, tokensText } from '../../sections/call-rows.ts';

const SHORT_LIST = 5;
const PARTS_SHOWN = 20;
const SWITCHES: Record<keyof TtlSwitches, [threads: string, to: string, from: string]> = {
  mainTo1h: ['main threads', '1h', '5m'],
  mainTo5m: ['main threads', '5m', '1h'],
  subagentsTo1h: ['subagents', '1h', '5m'],
  subagentsTo5m: ['subagents', '5m', '1h'],
};

/** The long lists. */
export function detailSections(audit: Audit, top: number | undefined): Page {
  return [
    ...promptSections(audit, Math.max(top ?? 0, PARTS_SHOWN)),
    ...dearestCalls(audit),
    ...commonFileSections(audit, top ?? SHORT_LIST),
    ...rereads(audit, top ?? SHORT_LIST),
    ...misses(audit, top ?? SHORT_LIST),
    ...otherTtl(audit),
  ];
}

function dearestCalls({ top }: Audit): Page {
  if (top.length === 0) return [];
  const rows = top.map((call) => ({
    cells: [usd(call.costUsd), tokensText(call), count(call.turns), callText(call)],
    source: call.source,
  }));
  return [
    GAP,
    heading('Dearest calls', 'a result is paid for in each request that carries it'),
    table([right('Cost'), right('Tokens'), right('Requests'), { title: 'Call', cut: 'end' }], rows),
    estimateNote(top),
  ];
}

function rereads({ rereads: all }: Audit, limit: number): Page {
  const [reads, costUsd] = [sum(all, (file) => file.reads), sum(all, (file) => file.costUsd)];
  const rows = all.slice(0, limit).map((file) => ({
    cells: [usd(file.costUsd), compact(file.tokens), count(file.reads), code(file.path)],
    source: file.source,
  }));
  return [
    GAP,
    heading('Read again, unchanged', all.length === 0 ? 'none' : `${counted(reads, 'read')} cost ${usd(costUsd)}`),
    rows.length > 0 && table([right('Cost'), right('Tokens'), right('Times'), { title: 'File', cut: 'start' }], rows),
    moreNote(all.length, limit),
  ];
}

function misses({ misses: all, missesByCause, totalUsd }: Audit, limit: number): Page {
  if (all.length === 0) return [GAP, heading('Cache misses', 'none')];
  const missUsd = sum(all, ({ costUsd }) => costUsd);
  const rows = all.slice(0, limit).map(({ costUsd, tokens, gapSeconds, cause, source }) => ({
    cells: [
      usd(costUsd),
      compact(tokens),
      gapSeconds === null ? '?' : gapSeconds < 1 ? '0 s' : duration(gapSeconds),
      MISS_CAUSES[cause],
    ],
    source,
  }));
  return [
    GAP,
    heading(
      'Cache misses',
      `${count(all.length)} cost ${usd(missUsd)}, ${percent(shareOf(missUsd, totalUsd))} of the bill, counted in the causes`,
    ),
    line(
      missesByCause
        .map(({ cause, count: times, costUsd }) => `${MISS_CAUSES[cause]} ${usd(costUsd)} (${count(times)})`)
        .join(' · '),
    ),
    rows.length > 0 && table([right('Cost'), right('Tokens'), right('Gap'), { title: 'Cause' }], rows),
    moreNote(all.length, limit),
  ];
}

function otherTtl({ otherTtl: all }: Audit): Page {
  const lines = Object.entries(SWITCHES).flatMap(([name, [threads, to, from]]) => {
    const { requests, deltaUsd } = all[name as keyof TtlSwitches];
    if (requests === 0) return [];
    return line([
      `A ${to} cache for ${threads}: `,
      savingInDollars(-deltaUsd),
      ` on ${counted(requests, 'request')} that used ${from}`,
    ]);
  });
  if (lines.length === 0) return [];
  const undated = sum(Object.values(all), ({ undatedRequests }) => undatedRequests);
  return [
    GAP,
    heading('The other cache lifetime', 'an estimate, with nothing else changed'),
    ...lines,
    undated > 0 && line(dim(`${counted(undated, 'request')} without a date left out`)),
  ];
}
