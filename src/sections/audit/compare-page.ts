import type { ComparedDays, PeriodComparison } from '../../breakdown/compare-periods.ts';
import type { Factor } from '../../breakdown/split-change.ts';
import { peakOf } from '../../render/charts.ts';
import { rangeBar } from '../../render/drawings.ts';
import { compact, count, counted, dayRange, dayStartMs, percent, shareOf, usd } from '../../render/format.ts';
import { dim, GAP, line, type Page, right, type Span, strong, table, toned } from '../../render/page.ts';

const LATE_START_SHARE = 0.25;

export function comparisonSections(comparison: PeriodComparison): Page {
  const { previous, current, changeUsd, parts, hours } = comparison;
  const days = ({ firstDay, lastDay }: ComparedDays): string => dayRange(firstDay, lastDay);
  const [now, before] = hours
    ? [`The last ${counted(hours, 'hour')}`, `the ${counted(hours, 'hour')} before`]
    : [days(current), days(previous)];
  if (previous.costUsd === 0 && previous.requests === 0)
    return [line(`There is nothing to compare with: no request is recorded in ${before}.`), !hours && cleanUpNote()];

  const model = movedModel(comparison);
  const shareOn = (period: ComparedDays): string => percent(modelShare(period, model));
  const measures: Record<Factor, [name: string, of: (period: ComparedDays) => string]> = {
    requests: ['Requests', ({ requests }) => count(requests)],
    'model mix': [`Model mix: on ${model.replace(/^claude-/, '')}`, shareOn],
    'context size': ['Context size, mean tokens', ({ promptTokens }) => compact(promptTokens)],
    'cache misses': ['Cache misses, of requests', ({ misses, requests }) => percent(shareOf(misses, requests), 1)],
    output: ['Output, mean tokens', ({ outputTokens }) => compact(outputTokens)],
    other: ['Searches and side calls', () => ''],
  };
  const reach = peakOf(parts.map((part) => Math.abs(part.changeUsd)));
  const rows = parts.map(({ cause, changeUsd: partUsd }) => {
    const [name, of] = measures[cause];
    const drawing = rangeBar(Math.min(0, -partUsd), Math.max(0, -partUsd), -reach, reach);
    return { cells: [name, of(previous), of(current), moreOrLess(partUsd), reach > 0 ? drawing : ''] };
  });
  const bill = ({ costUsd, lowerBound }: ComparedDays): Span => strong(`${lowerBound ? '≥ ' : ''}${usd(costUsd)}`);
  const size = previous.costUsd > 0 && changeUsd !== 0 ? ` (${percent(Math.abs(changeUsd) / previous.costUsd)})` : '';
  return [
    line([`${now} against ${before}: `, moreOrLess(changeUsd), `${size}.`]),
    GAP,
    table(
      [
        { title: 'What changed', cut: 'end' },
        right('Before'),
        right('Now'),
        right('Effect'),
        { title: '', drawingWidth: 20 },
      ],
      [...rows, { cells: [strong('The bill'), bill(previous), bill(current), moreOrLess(changeUsd)] }],
    ),
    new Set([...previous.models, ...current.models].map((each) => each.model)).size > 1 &&
      line(dim('The effects of sizes and misses are worked out among models of one price.')),
    (previous.lowerBound || current.lowerBound) &&
      line(dim('≥ marks a bill with usage that was not logged, so the change is an estimate.')),
    !hours &&
      startsLate(previous) &&
      cleanUpNote(`The earlier period's first request is on ${previous.firstUsedDay}. `),
  ];
}

function moreOrLess(changeUsd: number): Span {
  const size = usd(Math.abs(changeUsd));
  if (size === usd(0)) return dim('no change');
  return changeUsd > 0 ? toned('bad', `${size} more`) : toned('good', `${size} less`);
}

function modelShare({ models, requests }: ComparedDays, name: string): number {
  return shareOf(models.find(({ model }) => model === name)?.requests ?? 0, requests);
}

/** The model whose share of the requests grew most. */
function movedModel({ previous, current }: PeriodComparison): string {
  const gain = (model: string): number => modelShare(current, model) - modelShare(previous, model);
  return current.models.map(({ model }) => model).sort((a, b) => gain(b) - gain(a))[0] ?? '';
}

function startsLate({ firstDay, lastDay, firstUsedDay }: ComparedDays): boolean {
  const since = (day: string): number => dayStartMs(day) - dayStartMs(firstDay);
  return firstUsedDay !== null && since(firstUsedDay) > since(lastDay) * LATE_START_SHARE;
}

function cleanUpNote(lead = ''): Page[number] {
  return line(
    toned('warn', `${lead}Claude Code deletes transcripts after 30 days, unless cleanupPeriodDays is raised.`),
  );
}
