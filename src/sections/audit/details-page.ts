import { sum } from '../../base/lists.ts';
import type { Audit } from '../../breakdown/audit.ts';
import { MISS_CAUSES } from '../../breakdown/misses.ts';
import type { TtlSwitches } from '../../breakdown/other-ttl.ts';
import type { PartCost } from '../../breakdown/prompt-parts.ts';
import { compact, count, counted, duration, percent, shareOf, usd } from '../../render/format.ts';
import { code, dim, GAP, heading, line, type Page, right, type Text, table, toned } from '../../render/page.ts';
import { savingInDollars } from '../../render/saving.ts';
import { callText, estimateNote, moreNote, tokensText } from '../call-rows.ts';
import { unusedUsd } from './why.ts';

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

function partName({ cause, kind, name }: PartCost): Text {
  const standing = cause === 'standing prompt';
  const names: Record<PartCost['kind'], Text> = {
    system: 'System text',
    tool: ['Tool ', code(name)],
    'mcp-server': ['MCP server ', code(name), standing ? ': tools' : ': instructions'],
    'claude-md': { ...code(name), keepEnd: true },
    skills: 'List of skills',
    agents: 'List of agents',
    hook: ['Hook output', name !== '' && ' at ', code(name)],
    unrecorded: dim(standing ? 'System text and tools, not itemised' : 'Other notes and attachments'),
  };
  return names[kind];
}

export function promptSections({ promptParts: all }: Audit, limit: number): Page {
  if (all.length === 0) return [];
  const wasted = unusedUsd(all);
  const rows = all.slice(0, limit).map((part) => ({
    cells: [
      usd(part.costUsd),
      part.tokens === null ? '' : `~${compact(part.tokens)}`,
      partName(part),
      part.unused ? toned('warn', 'never used') : '',
    ],
  }));
  return [
    GAP,
    heading('What Claude Code adds to prompts', wasted > 0 ? `${usd(wasted)} went on parts never used` : undefined),
    table([right('Cost'), right('Tokens'), { title: 'Part', cut: 'end' }, { title: '' }], rows),
    moreNote(all.length, limit),
    !all.some(({ kind }) => kind === 'tool') &&
      line(dim('These transcripts do not record the definitions of tools. Newer versions of Claude Code do.')),
  ];
}

export function dearestCalls({ top }: Audit): Page {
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

export function commonFileSections({ commonFiles, totalUsd }: Audit, limit: number): Page {
  const rows = commonFiles.slice(0, limit).map(({ path, sessions, reads, costUsd }) => ({
    cells: [usd(costUsd), percent(shareOf(costUsd, totalUsd), 1), count(sessions), count(reads), code(path)],
  }));
  if (rows.length === 0) return [];
  return [
    GAP,
    heading('Read in session after session'),
    table([right('Cost'), right('Share'), right('Sessions'), right('Reads'), { title: 'File', cut: 'start' }], rows),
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
    heading('The other cache lifetime', 'simulated alone, with nothing else changed'),
    ...lines,
    undated > 0 && line(dim(`${counted(undated, 'request')} without a date left out`)),
  ];
}
