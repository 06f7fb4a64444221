import { type About, lowerBoundNote, titleOf } from '../../advice/actual.ts';
import type { PolicyResult } from '../../advice/policy-result.ts';
import type { Report } from '../../advice/report.ts';
import { pushTo } from '../../base/lists.ts';
import type { OptionValue } from '../../policy-contract/options.ts';
import { rangeBar } from '../../render/drawings.ts';
import { count, money, shareOf, usd } from '../../render/format.ts';
import { code, dim, GAP, line, type Page, right, strong, table } from '../../render/page.ts';
import { savingInWords } from '../../render/saving.ts';
import { describePageShare, reactionTable } from '../../sections/report/details-page.ts';
import { baselineNote } from '../../sections/report/headline.ts';
import { doThis } from '../../sections/report/report-page.ts';
import { type ByReaction, byReaction } from '../../simulator/assumptions.ts';
import type { Variation } from './sweep.ts';

// One ruinous worst case would leave no room for the other bars.
const DRAWN_LOSS = -0.5;

export interface SweepReport extends About, Pick<Report, 'assumptions' | 'baseline' | 'recommendation'> {
  policy: string;
  option: string;
  points: (PolicyResult & { value: OptionValue })[];
  /** The value that the rules of the recommendation choose. Null if they choose none. */
  starred: OptionValue | null;
  /** That value, or else the one with the lowest bill; and the lowest under each reaction. */
  best: ByReaction<OptionValue> & { expected: OptionValue };
}

export function buildSweep(report: Report, policy: string, { option, points: tried }: Variation): SweepReport {
  const { demo, actual, baseline, assumptions, recommendation } = report;
  const points = report.policies.map((result, index) => ({ value: tried[index]?.value ?? 0, ...result }));
  const priced = points.filter(({ savingUsd }) => savingUsd !== null);
  const most = (savingOf: (point: PolicyResult) => number): OptionValue =>
    (priced.length > 0 ? priced : points).reduce((a, b) => (savingOf(b) > savingOf(a) ? b : a)).value;
  const starred = points.find((point) => point.policy === recommendation.policy)?.value ?? null;
  const best = {
    expected: starred ?? most(({ savingUsd }) => savingUsd ?? 0),
    ...byReaction((reaction) => most(({ savingByReactionUsd }) => savingByReactionUsd[reaction])),
  };
  return { demo, actual, baseline, assumptions, policy, option, points, starred, best, recommendation };
}

function moreOrFewer(change: number): string {
  return `${count(Math.abs(change))} ${change < 0 ? 'fewer' : 'more'}`;
}

export function sweepPage(sweep: SweepReport): Page {
  const { actual, baseline, points, option, starred } = sweep;
  const share = (savingUsd: number | null): number => shareOf(savingUsd ?? 0, baseline.costUsd);
  const drawn = (savingUsd: number | null): number => Math.max(DRAWN_LOSS, share(savingUsd));
  const shown = (value: OptionValue): string => (Number.isInteger(value) ? count(Number(value)) : String(value));
  const ends = points.flatMap(({ worstSavingUsd, bestSavingUsd }) => [drawn(worstSavingUsd), drawn(bestSavingUsd)]);
  const leading = points.find(({ value }) => value === sweep.best.expected) as PolicyResult;
  const compacts = points.some(({ extraCompactions }) => extraCompactions !== 0);
  const counts = compacts || points.some(({ denials, replaced }) => denials + replaced > 0);
  const reacts = points.some(({ simulatedUsd }) => new Set(Object.values(simulatedUsd)).size > 1);
  // A value that looks better than the one with the star, or has no figure, needs a reason.
  const reasons = new Map<string, string[]>();
  for (const { value, savingUsd, verdict, verdictReason, objection } of points) {
    const tempting = verdict !== 'skip' && (savingUsd ?? 0) > sweep.recommendation.savingUsd;
    const reason = verdictReason ?? (tempting ? objection : null);
    if (reason !== null) pushTo(reasons, reason, shown(value));
  }
  return [
    ...titleOf('sweep', sweep),
    line([code(sweep.policy, 'strong'), `: the bill by ${option}, against ${money(baseline.costUsd)}`]),
    baselineNote(sweep),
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
      points.map(
        ({ value, denials, replaced, extraCompactions, savingUsd, worstSavingUsd, bestSavingUsd, verdict }) => {
          const changed = compacts ? moreOrFewer(extraCompactions) : count(denials + replaced);
          return {
            cells: [
              [strong(value === starred ? '* ' : ''), shown(value)],
              ...(counts ? [compacts && savingUsd === null ? '–' : changed] : []),
              ...(savingUsd === null
                ? ['–', dim('unknown'), '', '']
                : [
                    usd(baseline.costUsd - savingUsd),
                    savingInWords(share(savingUsd)),
                    savingInWords(share(worstSavingUsd)),
                    rangeBar(drawn(worstSavingUsd), drawn(bestSavingUsd), Math.min(...ends), Math.max(...ends)),
                  ]),
              verdict ?? '–',
            ],
          };
        },
      ),
    ),
    ...[...reasons].map(([reason, values]) =>
      line(dim(`Not ${values.join(' or ')}: ${reason.replace(/^\$/, 'it saves only $')}.`)),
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
        baseline.costUsd,
      ),
    ...leading.notes.map(({ basis }) => basis !== undefined && line(dim(`${basis}.`))),
    GAP,
    ...doThis(sweep.recommendation, 7),
    starred !== null && line(dim('* An estimate, picked on this history, so it may do less well on the next.')),
  ];
}
