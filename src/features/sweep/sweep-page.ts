import { type About, lowerBoundNote, titleOf } from '../../advice/actual.ts';
import { isPriced, type PolicyResult } from '../../advice/policy-result.ts';
import type { Report } from '../../advice/report.ts';
import type { OptionValue } from '../../policy-contract/options.ts';
import { rangeBar } from '../../render/drawings.ts';
import { count, shareOf, usd } from '../../render/format.ts';
import { code, dim, GAP, labelled, line, type Page, right, strong, table } from '../../render/page.ts';
import { savingInWords } from '../../render/saving.ts';
import { describePageShare, reactionTable } from '../../sections/report/details-page.ts';
import { doThis } from '../../sections/report/report-page.ts';
import { type ByReaction, byReaction } from '../../simulator/assumptions.ts';
import type { Variation } from './sweep.ts';

// One ruinous worst case would leave no room for the other bars.
const DRAWN_LOSS = -0.5;

export interface SweepReport extends About, Pick<Report, 'assumptions' | 'recommendation'> {
  policy: string;
  option: string;
  points: (PolicyResult & { value: OptionValue })[];
  /** The value with the lowest bill: by the headline, and under each reaction. */
  best: ByReaction<OptionValue> & { expected: OptionValue };
}

export function buildSweep(
  { demo, actual, assumptions, policies, recommendation }: Report,
  policy: string,
  variation: Variation,
): SweepReport {
  const points = policies.map((result, index) => ({ value: variation.points[index]?.value ?? 0, ...result }));
  const lowest = (billOf: (point: PolicyResult) => number): OptionValue =>
    points.reduce((a, b) => (billOf(b) < billOf(a) ? b : a)).value;
  const best = {
    expected: lowest(({ expectedUsd }) => expectedUsd),
    ...byReaction((reaction) => lowest(({ simulatedUsd }) => simulatedUsd[reaction])),
  };
  return { demo, actual, assumptions, policy, option: variation.option, points, best, recommendation };
}

function moreOrFewer(change: number): string {
  return `${count(Math.abs(change))} ${change < 0 ? 'fewer' : 'more'}`;
}

export function sweepPage(sweep: SweepReport): Page {
  const { actual, points, best, option, recommendation } = sweep;
  const saving = (billUsd: number): number => shareOf(actual.costUsd - billUsd, actual.costUsd);
  const shown = (value: OptionValue): string => (Number.isInteger(value) ? count(Number(value)) : String(value));
  const ends = points.flatMap(({ rangeUsd }) =>
    Object.values(rangeUsd).map((billUsd) => Math.max(DRAWN_LOSS, saving(billUsd))),
  );
  const winner = points.find(({ value }) => value === best.expected) as PolicyResult;
  const compacts = points.some(({ extraCompactions }) => extraCompactions !== 0);
  const counts = compacts || points.some(({ denials, replaced }) => denials + replaced > 0);
  const reacts = points.some(({ simulatedUsd }) => new Set(Object.values(simulatedUsd)).size > 1);
  const { verdictReason, notes } = winner;
  return [
    ...titleOf('sweep', sweep),
    line([code(sweep.policy, 'strong'), `: the bill by ${option}, against an actual bill of ${usd(actual.costUsd)}`]),
    lowerBoundNote(actual),
    GAP,
    table(
      [
        right(option),
        ...(counts ? [right(compacts ? 'Summaries' : 'Changed')] : []),
        right('Bill'),
        right('Expected'),
        right('At worst'),
        { title: '', drawingWidth: 24 },
        { title: 'Verdict' },
      ],
      points.map((point) => {
        const { value, denials, replaced, extraCompactions, expectedUsd, rangeUsd, verdict } = point;
        const [worst, atBest] = [saving(rangeUsd.worst), saving(rangeUsd.best)];
        const figures = [
          usd(expectedUsd),
          savingInWords(saving(expectedUsd)),
          savingInWords(worst),
          rangeBar(Math.max(DRAWN_LOSS, worst), Math.max(DRAWN_LOSS, atBest), Math.min(...ends), Math.max(...ends)),
        ];
        return {
          cells: [
            [strong(best.expected === value && isPriced(point) ? '* ' : ''), shown(value)],
            ...(counts ? [compacts ? moreOrFewer(extraCompactions) : count(denials + replaced)] : []),
            ...(isPriced(point) ? figures : ['–', dim('unknown'), '', '']),
            verdict ?? '–',
          ],
        };
      }),
    ),
    GAP,
    reacts &&
      line(
        dim(
          `By what the model does about text that it did not get. Expected mixes targeted and page, ${describePageShare(sweep.assumptions)}.`,
        ),
      ),
    reacts &&
      reactionTable(
        option,
        points.map((point) => ({ name: shown(point.value), ...point })),
        actual.costUsd,
      ),
    ...notes.map(({ basis }) => basis !== undefined && line(dim(`${basis}.`))),
    verdictReason !== null && line(dim(`No verdict: ${verdictReason}.`)),
    GAP,
    isPriced(winner) &&
      labelled(
        '* Best',
        `${option}=${best.expected}: ${usd(winner.expectedUsd)}, an estimate${winner.verdict === 'depends' ? ' that turns into a loss at worst' : ''}. Picked on this history, so it may do less well on the next.`,
        7,
      ),
    ...doThis(recommendation, 7),
  ];
}
