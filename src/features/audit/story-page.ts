import { dearestFirst, sum } from '../../base/lists.ts';
import type { Audit } from '../../breakdown/audit.ts';
import { missInWords } from '../../breakdown/misses.ts';
import type { Story } from '../../breakdown/story.ts';
import { compact, count, counted, usd } from '../../render/format.ts';
import { code, dim, GAP, labelled, line, oneLine, type Page, right, type Text, table } from '../../render/page.ts';
import { promptText } from '../../sections/audit/prompts-page.ts';
import { titleText } from '../../sections/audit/sessions-page.ts';
import { storyChart } from '../../sections/audit/story-page.ts';
import { LABEL_WIDTH } from '../../sections/report/headline.ts';

interface Told {
  request: number;
  cells: Text[];
}

const PROMPTS_TOLD = 8;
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

export function storySections(story: Story, promptsTold = PROMPTS_TOLD): Page {
  const against = story.simulatedTokens ? ', actual and simulated' : '';
  const chart = storyChart(story, `Tokens in the context, by request${against}`);
  const { policy, savingUsd } = story;
  const saving = `, which saves about ${usd(savingUsd)} in this session alone.`;
  return [
    chart,
    policy !== null && savingUsd > 0 && line(['Simulated with ', code(policy), saving]),
    GAP,
    ...events(story, promptsTold),
    ...trend(story),
  ];
}

/** What happened, in order: its dearest prompts, and within them its largest step, first compactions and dearest misses. */
function events({ tokens, prompts: asked, compactions, misses: all }: Story, promptsTold: number): Page {
  const prompts = asked.toSorted(dearestFirst);
  const misses = all.filter(({ cause }) => cause !== 'compaction').sort(dearestFirst);
  const steps = tokens.map((size, at) => size - (tokens[at - 1] ?? size));
  const leap = steps.reduce((best, step, at) => (step > (steps[best] as number) ? at : best), 0);
  const aside = (request: number, text: string, costUsd?: number): Told => ({
    request,
    cells: [dim(text), '', '', costUsd === undefined ? '' : dim(usd(costUsd))],
  });
  const told: Told[] = [
    ...prompts.slice(0, promptsTold).map((prompt) => ({
      request: prompt.request,
      cells: [['» ', promptText(prompt)], compact(prompt.contextTokens), count(prompt.count), usd(prompt.costUsd)],
    })),
    ...(leap > 0 ? [aside(leap + 1, `Its largest step adds ${compact(steps[leap] ?? 0)} tokens`)] : []),
    ...compactions
      .slice(0, COMPACTIONS_TOLD)
      .map(({ request, auto, fromTokens, toTokens }) =>
        aside(
          request,
          `${auto ? 'Compacts by itself' : 'Compacted'} from ${compact(fromTokens)} to ${compact(toTokens)}`,
        ),
      ),
    ...misses.slice(0, MISSES_TOLD).map((miss) => aside(miss.request, missInWords(miss), miss.costUsd)),
  ];
  const untold = (rest: { costUsd: number }[], one: string, many?: string): string | false =>
    rest.length > 0 && `${counted(rest.length, one, many)} (${usd(sum(rest, ({ costUsd }) => costUsd))})`;
  const more = [
    untold(prompts.slice(promptsTold), 'cheaper prompt'),
    compactions.length > COMPACTIONS_TOLD && counted(compactions.length - COMPACTIONS_TOLD, 'more compaction'),
    untold(misses.slice(MISSES_TOLD), 'smaller miss', 'smaller misses'),
  ].filter(Boolean);
  return [
    told.length > 0 &&
      table(
        [
          right('At'),
          { title: '» What you asked, and what happened', cut: 'end' },
          ...['From', 'Reqs', 'Cost'].map(right),
        ],
        told.sort((a, b) => a.request - b.request).map(({ request, cells }) => ({ cells: [count(request), ...cells] })),
      ),
    more.length > 0 && line(dim(`and ${more.join(', ')}`)),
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
