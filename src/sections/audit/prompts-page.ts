import { shortId } from '../../base/short-names.ts';
import type { Prompt, PromptGroup } from '../../breakdown/prompts.ts';
import { compact, count, percent, shareOf, usd } from '../../render/format.ts';
import { dim, type Row, right, type Section, type Span, table } from '../../render/page.ts';
import { titleText } from './sessions-page.ts';

export function promptText({ prompt, number }: Partial<Prompt>): Span {
  return prompt ? titleText({ title: prompt }) : dim(`Prompt ${number}`);
}

/** A row with no session is one for the rest of the bill, and goes by its key. */
export function promptsTable(prompts: Omit<PromptGroup, 'key'>[], totalUsd: number, title: string): Section | false {
  const rows = prompts.map((row: Omit<PromptGroup, 'key'> & { key?: string }): Row => {
    const { key = '', sessionId, costUsd, count: requests, contextTokens } = row;
    const amounts = [usd(costUsd), percent(shareOf(costUsd, totalUsd), 1), count(requests)];
    if (sessionId === undefined) return { cells: [dim(key), ...amounts] };
    return { cells: [promptText(row), ...amounts, compact(contextTokens ?? 0), dim(shortId(sessionId))] };
  });
  const amounts = ['Cost', 'Share', 'Requests', 'Context'].map(right);
  return rows.length > 0 && table([{ title, cut: 'end' }, ...amounts, { title: 'Session' }], rows);
}
