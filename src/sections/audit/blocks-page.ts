import { dayOf } from '../../base/days.ts';
import { sum } from '../../base/lists.ts';
import type { UsageBlock } from '../../breakdown/blocks.ts';
import type { Group } from '../../breakdown/groups.ts';
import type { LimitStory } from '../../breakdown/limit-story.ts';
import { count, counted, duration, money, percent, shareOf, usd } from '../../render/format.ts';
import {
  code,
  dim,
  GAP,
  heading,
  labelled,
  type Page,
  type Row,
  type Span,
  strong,
  type Text,
  toned,
} from '../../render/page.ts';
import { LABEL_WIDTH } from '../report/headline.ts';
import { promptsTable } from './prompts-page.ts';
import { idBeside, titleText } from './sessions-page.ts';

const SESSIONS_A_BLOCK = 3;

function clockOf(time: string): string {
  return new Date(time).toTimeString().slice(0, 5);
}

export function blockName({ key, start, end }: UsageBlock): Span {
  return strong(start && end ? `${dayOf(Date.parse(start))} ${clockOf(start)} – ${clockOf(end)}` : key);
}

/** Its dearest sessions, and the first time of each limit message. */
export function linesOfBlock({ costUsd, sessions, limitMessages }: UsageBlock): Row[] {
  const within = (text: Text, own: Omit<Group, 'key'>): Row => ({
    cells: [text, ...[count(own.count), usd(own.costUsd), percent(shareOf(own.costUsd, costUsd))].map(dim)],
  });
  const rest = sessions.slice(SESSIONS_A_BLOCK);
  const others = { count: sum(rest, (each) => each.count), costUsd: sum(rest, (each) => each.costUsd) };
  const firsts = new Map(limitMessages.toReversed().map((limit) => [limit.message, limit]));
  return [
    ...sessions
      .slice(0, SESSIONS_A_BLOCK)
      .map((session) =>
        within([dim(`${`· ${idBeside(titleText(session), session.sessionId)}`.trim()} `), titleText(session)], session),
      ),
    ...(rest.length > 0 ? [within(dim(`· ${counted(rest.length, 'more session')}`), others)] : []),
    ...[...firsts.values()]
      .reverse()
      .map(({ time, message }) => ({ cells: [toned('warn', `! ${time ? `${clockOf(time)} ` : ''}${message}`)] })),
  ];
}

/** The story of the last block that reached its limit, or else of the last block. */
export function blockStory(blocks: UsageBlock[]): Page {
  const block = blocks.findLast(({ limit }) => limit) ?? blocks.findLast(({ start, count }) => start && count > 0);
  if (!block) return [];
  const { costUsd, prompts, misses, limit } = block;
  const missed = `${counted(misses.count, 'cache miss', 'cache misses')} cost ${usd(misses.costUsd)}`;
  return [
    GAP,
    heading(limit ? 'The last block above that reached its limit' : 'The last block above', blockName(block).text),
    promptsTable(prompts, costUsd, 'Its dearest prompts'),
    GAP,
    labelled(
      'Misses',
      misses.count === 0 ? 'None.' : `${missed}, ${percent(shareOf(misses.costUsd, costUsd))} of the block.`,
      LABEL_WIDTH,
    ),
    ...(limit ? limitLines(limit) : []),
    GAP,
  ];
}

function limitLines({ time, usedUsd, policy, step, savingUsd, laterSeconds, avoided }: LimitStory): Page {
  const later = strong(avoided ? 'not have come before the reset' : `have come about ${duration(laterSeconds)} later`);
  const helps = policy !== null && laterSeconds > 0;
  const change: Text = helps
    ? [`This change would have saved about ${money(savingUsd)} of that. At the same pace, the limit would `, later, ':']
    : 'No recommended change would have put it off.';
  return [
    labelled('Limit', `Reached at ${clockOf(time)}, after ${money(usedUsd)} of work.`, LABEL_WIDTH),
    labelled('', change, LABEL_WIDTH),
    helps && labelled('', code(step, 'accent'), LABEL_WIDTH),
  ];
}
