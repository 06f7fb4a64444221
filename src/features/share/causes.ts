import { sum } from '../../base/lists.ts';
import type { AuditReport } from '../../breakdown/audit-report.ts';
import { CAUSES } from '../../breakdown/causes.ts';
import { bar } from '../../render/drawings.ts';
import { counted, percent, shareOf } from '../../render/format.ts';
import { code, fold, heading, line, type Page, type Row, right, type Text, table, toSpans } from '../../render/page.ts';
import { broadCauses, plainCause } from '../../sections/audit/causes-page.ts';
import { whySentences } from '../../sections/audit/why.ts';
import { andMore, dollars, isSmall, partition } from './amounts.ts';

const MEANINGS: Record<string, string> = {
  'tool results': 'The files that Claude read, and the output of its commands',
  thinking: 'The model’s reasoning, when written and when sent again',
  [CAUSES.standing]: 'Claude Code’s own instructions, sent with every request',
  [CAUSES.prompt]: 'What was typed or pasted',
  [CAUSES.context]: 'What Claude Code adds to the conversation by itself',
  [CAUSES.output]: 'The model’s answers, edits and commands',
  [CAUSES.history]: 'Those answers, edits and commands, sent again with later requests',
  [CAUSES.remainder]: 'Tokens that were billed, but that match no text in the transcripts',
  [CAUSES.compaction]: 'Replacing a long conversation with a summary',
};

/** The bill by cause. Small causes and single tools are folded away. */
export function causeSections(audit: AuditReport, top: number): Page {
  const { totalUsd, thinking } = audit;
  const all = broadCauses(audit);
  if (all.length === 0) return [];
  const [large, small] = partition(all, ({ costUsd }, at) => at === 0 || !isSmall(costUsd, totalUsd));
  const tools = audit.causes.filter(({ isTool }) => isTool);
  const costTable = (title: string, rows: { name: Text; costUsd: number; note?: Text }[]): Page[number] =>
    rows.length > 0 &&
    table(
      [{ title, cut: 'end' }, right('Cost'), right('Share'), { title: '', drawingWidth: 30 }],
      rows.map(
        ({ name, costUsd, note }): Row => ({
          cells: [
            name,
            dollars(costUsd),
            percent(shareOf(costUsd, totalUsd), 1),
            bar(shareOf(costUsd, all[0]?.costUsd ?? 0)),
          ],
          note,
        }),
      ),
    );
  const named = (causes: typeof all): Parameters<typeof costTable>[1] =>
    causes.map(({ cause, costUsd }) => ({
      name: plainCause(cause) + (cause === 'thinking' && thinking.estimated ? ' (estimate)' : ''),
      costUsd,
      note: [
        MEANINGS[cause],
        ...(cause === 'thinking' && thinking.step ? ['. To test less of it: ', code(thinking.step)] : []),
      ],
    }));
  return [
    heading(
      'Where the money went',
      'Each request to the model sends the whole conversation again, so early text is paid for many times.',
    ),
    ...whyParagraph(audit),
    costTable('Cause', named(large)),
    fold(`${counted(small.length, 'smaller cause')}: ${dollars(sum(small, ({ costUsd }) => costUsd))}`, [
      costTable('Cause', named(small)),
    ]),
    fold('Tool results, by tool', [
      costTable(
        'Tool',
        tools.slice(0, top).map(({ cause, costUsd }) => ({ name: code(cause), costUsd })),
      ),
      andMore(
        tools.length - top,
        sum(tools.slice(top), ({ costUsd }) => costUsd),
      ),
    ]),
  ];
}

/** What drove the bill, in a paragraph, with the words in it that a newcomer would not know. */
function whyParagraph(audit: AuditReport): Page {
  const spans = whySentences(audit).flatMap((text, at) => [...(at > 0 ? toSpans(' ') : []), ...toSpans(text)]);
  const words = spans.map(({ text }) => text).join('');
  const terms = [
    /token/.test(words) && 'A token is about three quarters of a word.',
    /context/.test(words) && 'The context is all that a request sends.',
    /cache/.test(words) &&
      'Text that was sent a moment ago comes cheaply from a cache; after a cache miss it is paid for in full again.',
  ].filter(Boolean);
  return [spans.length > 0 && line(spans), terms.length > 0 && line(terms.join(' '), 'small')];
}
