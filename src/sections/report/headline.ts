import type { Actual } from '../../advice/actual.ts';
import { type Report, simulatedBill } from '../../advice/report.ts';
import { wordHole } from '../../pricing/holes.ts';
import { money, percent, shareOf } from '../../render/format.ts';
import { code, dim, figures, labelled, type Page, type Section, type Text, toned } from '../../render/page.ts';

export const LABEL_WIDTH = 10;

/** Actual against simulated. */
export function headlineFigures(report: Report): Section {
  const { actual, searched, policies } = report;
  const simulated = simulatedBill(report);
  const [hole] = actual.holes;
  const changed = simulated.costUsd !== actual.costUsd;
  const leading = searched ? undefined : policies.find(({ policy }) => policy === simulated.policy);
  const unjudged = searched ? policies.every(({ verdict }) => verdict === null) : leading?.verdict === null;
  const unpriced = leading?.guard
    ? dim('a guard is not judged in dollars')
    : searched && unjudged && !changed && toned('warn', 'unknown');
  const largest = Math.max(actual.costUsd, unpriced ? 0 : simulated.costUsd);
  const note: Text = searched
    ? dim(changed ? 'with the changes below' : 'nothing here is worth changing')
    : [
        dim('with '),
        code(simulated.policy ?? 'no policy', 'dim'),
        unjudged && toned('warn', ', so far as it is known'),
      ];
  return figures(
    [
      {
        label: 'Actual',
        amount: money(actual.costUsd),
        share: shareOf(actual.costUsd, largest),
        tone: 'accent',
        note: hole ? toned('warn', `at least: ${wordHole(hole)}`) : dim('at API list prices'),
      },
      unpriced
        ? { label: 'Simulated', amount: '–', share: 0, tone: 'dim', note: unpriced }
        : {
            label: 'Simulated',
            amount: money(simulated.costUsd),
            share: shareOf(simulated.costUsd, largest),
            tone: simulated.costUsd > actual.costUsd ? 'bad' : changed ? 'good' : 'dim',
            note,
          },
    ],
    LABEL_WIDTH,
  );
}

/** What most explains the bill. */
export function whyLine({ costUsd, largeContextUsd, cacheMisses, splitUsd }: Actual): Page {
  const avoidable: [string, number][] = [
    ['requests of over 200k tokens', largeContextUsd],
    ['cache misses', cacheMisses.costUsd],
  ];
  const plain: [string, number][] = [
    ['re-reading the context', splitUsd.cacheRead],
    ['writing the cache', splitUsd.cacheWrite + splitUsd.input],
    ["the model's output", splitUsd.output],
  ];
  const notable = (parts: [string, number][], share: number): [string, number][] =>
    parts.filter(([, amount]) => amount > costUsd * share).sort((a, b) => b[1] - a[1]);
  // The two kinds overlap, so side by side they could seem to pass 100%.
  const causes = notable(avoidable, 0.1);
  const [first, second] = (causes.length > 0 ? causes : notable(plain, 0)).map(([name, amount]) => ({
    name,
    share: percent(shareOf(amount, costUsd)),
  }));
  return [
    first &&
      labelled(
        'Why',
        `${first.share} went on ${first.name}${second ? `, and ${second.share} on ${second.name}` : ''}`,
        LABEL_WIDTH,
      ),
  ];
}
