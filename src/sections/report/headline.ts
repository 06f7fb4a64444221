import type { Actual } from '../../advice/actual.ts';
import { type Report, simulatedBill } from '../../advice/report.ts';
import { wordHole } from '../../pricing/holes.ts';
import { money, percent, shareOf } from '../../render/format.ts';
import {
  code,
  dim,
  type Figure,
  figures,
  labelled,
  line,
  type Page,
  type Section,
  type Text,
  type Tone,
  toned,
} from '../../render/page.ts';

export const LABEL_WIDTH = 10;

/** Actual against simulated, with the baseline between them where it differs. */
export function headlineFigures(report: Report): Section {
  const { actual, baseline, searched, policies } = report;
  const simulated = simulatedBill(report);
  const [hole] = actual.holes;
  const changed = simulated.costUsd !== baseline.costUsd;
  const leading = searched ? undefined : policies.find(({ policy }) => policy === simulated.policy);
  let unpriced: Text | undefined;
  if (leading?.guard) unpriced = dim('a guard is not judged in dollars');
  else if (searched ? !changed && policies.every(({ verdict }) => verdict === null) : leading?.savingUsd === null)
    unpriced = toned('warn', 'unknown');
  const note: Text = searched
    ? dim(changed ? 'as advised below' : 'with no further change')
    : [dim('with '), code(simulated.policy ?? 'no policy', 'dim')];

  const figure = billFigures(actual.costUsd, baseline.costUsd, simulated.costUsd);
  const actualNote = hole ? toned('warn', `at least: ${wordHole(hole)}`) : dim('at API list prices');
  const tone = simulated.costUsd > baseline.costUsd ? 'bad' : changed ? 'good' : 'dim';
  return figures(
    [
      figure('Actual', actual.costUsd, 'accent', actualNote),
      ...(baseline.why === null ? [] : [figure('Today', baseline.costUsd, 'accent', dim(baseline.why))]),
      unpriced
        ? { label: 'Simulated', amount: '–', share: 0, tone: 'dim', note: unpriced }
        : figure('Simulated', simulated.costUsd, tone, note),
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

/** For a screen with no headline: what its savings are counted from, where that is not the actual bill. */
export function baselineNote({ actual, baseline }: Pick<Report, 'actual' | 'baseline'>): Section | false {
  return (
    baseline.why !== null &&
    line(dim(`Counted from ${money(baseline.costUsd)}, not the actual ${money(actual.costUsd)}: ${baseline.why}.`))
  );
}

/** Draws bills on one scale: that of the largest of `costsUsd`. */
export function billFigures(...costsUsd: number[]): (label: string, costUsd: number, tone: Tone, note: Text) => Figure {
  const largest = Math.max(...costsUsd);
  return (label, costUsd, tone, note) => ({
    label,
    amount: money(costUsd),
    share: shareOf(costUsd, largest),
    tone,
    note,
  });
}
