import { dearestFirst, sum } from '../../base/lists.ts';
import type { Audit } from '../../breakdown/audit.ts';
import { missInWords } from '../../breakdown/misses.ts';
import type { Story } from '../../breakdown/story.ts';
import { contextChart } from '../../render/drawings.ts';
import { compact, count, counted, usd } from '../../render/format.ts';
import {
  type ContextChart,
  code,
  dim,
  GAP,
  labelled,
  line,
  oneLine,
  type Page,
  right,
  type Section,
  table,
} from '../../render/page.ts';
import { LABEL_WIDTH } from '../report/headline.ts';
import { titleText } from './sessions-page.ts';

const MISSES_TOLD = 4;
const COMPACTIONS_TOLD = 4;
const GROWTH_SHARE = 0.2;
const MIN_REQUESTS_FOR_TREND = 20;

export function storyTitle({ dearestSessions: [session] }: Audit): Page {
  return [
    oneLine(labelled('Session', titleText(session), LABEL_WIDTH)),
    Boolean(session?.project) &&
      oneLine(labelled('Project', { ...code(session?.project ?? ''), keepEnd: true }, LABEL_WIDTH)),
  ];
}

export function storyChart(story: Story, title: string): Section {
  const { tokens, simulatedTokens, compactions, misses, simulatedCompactions } = story;
  const marks: ContextChart['marks'] = [
    ...compactions.map(({ request }) => ({ at: request - 1, kind: 'compaction' }) as const),
    ...misses
      .filter(({ cause }) => cause !== 'compaction')
      .map(({ request }) => ({ at: request - 1, kind: 'miss' }) as const),
    ...simulatedCompactions.map((request) => ({ at: request - 1, kind: 'simulated compaction' }) as const),
  ];
  const simulated = simulatedTokens ? [{ name: 'simulated', tokens: simulatedTokens }] : [];
  return contextChart(title, [{ name: 'actual', tokens }, ...simulated], marks);
}

export function storySections(story: Story): Page {
  const against = story.simulatedTokens ? ', actual and with the next steps' : '';
  return [storyChart(story, `Tokens in the context, by request${against}`), GAP, ...events(story), ...trend(story)];
}

/** What happened, in order: its start, its largest step, and its first compactions and dearest misses. */
function events({ tokens, compactions, misses: all }: Story): Page {
  const misses = all.filter(({ cause }) => cause !== 'compaction').sort(dearestFirst);
  const steps = tokens.map((size, at) => size - (tokens[at - 1] ?? size));
  const leap = steps.reduce((best, step, at) => (step > (steps[best] as number) ? at : best), 0);
  const told: { request: number; text: string; costUsd?: number }[] = [
    { request: 1, text: `Starts at ${compact(tokens[0] ?? 0)} tokens` },
    ...(leap > 0 ? [{ request: leap + 1, text: `Its largest step adds ${compact(steps[leap] ?? 0)} tokens` }] : []),
    ...compactions.slice(0, COMPACTIONS_TOLD).map(({ request, auto, fromTokens, toTokens }) => ({
      request,
      text: `${auto ? 'Compacts by itself' : 'Compacted'} from ${compact(fromTokens)} to ${compact(toTokens)} tokens`,
    })),
    ...misses.slice(0, MISSES_TOLD).map((miss) => ({ ...miss, text: missInWords(miss) })),
    ...(tokens.length > 1 ? [{ request: tokens.length, text: `Ends at ${compact(tokens.at(-1) ?? 0)} tokens` }] : []),
  ];
  const untold = misses.slice(MISSES_TOLD);
  const more = [
    compactions.length > COMPACTIONS_TOLD && counted(compactions.length - COMPACTIONS_TOLD, 'more compaction'),
    untold.length > 0 &&
      `${counted(untold.length, 'smaller miss', 'smaller misses')} (${usd(sum(untold, ({ costUsd }) => costUsd))})`,
  ].filter(Boolean);
  return [
    table(
      [right('Request'), { title: 'What happened', wrap: true }, right(misses.length > 0 ? 'Cost' : '')],
      told
        .sort((a, b) => a.request - b.request)
        .map(({ request, text, costUsd }) => ({
          cells: [count(request), text, costUsd === undefined ? '' : usd(costUsd)],
        })),
    ),
    more.length > 0 && line(dim(`and ${more.join(' and ')}`)),
  ];
}

function trend({ requestUsd, subagentUsd }: Story): Page {
  const span = Math.round(requestUsd.length * GROWTH_SHARE);
  const mean = (costs: number[]): string => usd(sum(costs, Number) / span);
  return [
    requestUsd.length >= MIN_REQUESTS_FOR_TREND &&
      line(
        `Its first ${count(span)} requests cost ${mean(requestUsd.slice(0, span))} each, and its last ${count(span)} cost ${mean(requestUsd.slice(-span))} each.`,
      ),
    subagentUsd > 0 && line(`Its subagents, which have contexts of their own, cost ${usd(subagentUsd)}.`),
  ];
}
