import type { Audit } from '../../breakdown/audit.ts';
import type { PartCost } from '../../breakdown/prompt-parts.ts';
import { compact, count, percent, shareOf, usd } from '../../render/format.ts';
import { code, dim, GAP, heading, line, type Page, right, type Text, table, toned } from '../../render/page.ts';
import { moreNote } from '../call-rows.ts';
import { unusedUsd } from './why.ts';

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
