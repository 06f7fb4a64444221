import { axis, stripPlot } from '../../render/drawings.ts';
import { count, counted, percent, signedPercent, usd } from '../../render/format.ts';
import { dim, GAP, labelled, line, type Page, type Row, right, type Text, table, toned } from '../../render/page.ts';
import type { AbResult, Arm } from './ab.ts';
import { heldBackText, intervalText, passFallText } from './verdict-words.ts';

const LABEL_WIDTH = 11;

function pText(p: number, exact: boolean): string {
  const value = p < 0.0001 ? 'p < 0.0001' : `p = ${p.toFixed(p < 0.01 ? 4 : 3)}`;
  return `${value} ${exact ? '(exact, two-sided)' : '(normal approximation: too many runs for the exact test)'}`;
}

function conclusion(result: AbResult): Text {
  const { conclusion: found, campaigns, runsNeeded, reason } = result;
  if (reason !== null) return [toned('warn', 'No verdict.'), ` ${reason}`];
  const test = campaigns > 1 ? ', within campaigns' : '';
  if (found === 'cheaper')
    return [
      toned('good', 'The treatment is cheaper'),
      `${test}. Here a run passes if it ended well: its work was not checked. ${passFallText(result.passFall ?? 1)}`,
    ];
  if (found === 'dearer') return [toned('bad', 'The treatment is dearer'), `${test}.`];
  if (found === 'worse-work') return [toned('bad', 'The treatment fails clearly more often'), ', whatever it costs.'];
  const heldBack = heldBackText(result.change, result.cheaperButFailing);
  return [
    toned('warn', 'Not enough data'),
    ` to tell the arms apart${test}.`,
    heldBack && ` ${heldBack}`,
    runsNeeded !== null && ` A difference of this size needs about ${count(runsNeeded)} runs an arm.`,
  ];
}

function tests(result: AbResult): Page {
  const { p, stratifiedP, medianChange, campaigns, change } = result;
  if (p === null || stratifiedP === null) return [];
  const decided = result.conclusion !== 'not-enough-data';
  return [
    change !== null &&
      labelled(
        'Measured',
        `${signedPercent(change.estimate)} a run (95% interval: ${intervalText(change)})`,
        LABEL_WIDTH,
      ),
    labelled(
      'Median',
      medianChange === null
        ? 'no change can be given: the control cost nothing'
        : `${signedPercent(medianChange)} with the treatment`,
      LABEL_WIDTH,
    ),
    labelled(
      'Rank test',
      `Mann–Whitney U = ${result.u} of ${count(result.pairs)}, ${pText(p, result.exact)}`,
      LABEL_WIDTH,
    ),
    campaigns > 1 &&
      labelled(
        'Campaigns',
        `within each, U = ${result.stratifiedU} of ${count(result.stratifiedPairs)}, ${pText(stratifiedP, result.stratifiedExact)}`,
        LABEL_WIDTH,
      ),
    labelled(
      'Power',
      `At ${percent(result.noise)} noise (${result.noiseFrom === 'runs' ? 'estimated from these runs' : 'the published figure, assumed'}), these runs can detect about ${percent(result.smallestDetectable)}.` +
        (decided && result.runsNeeded !== null
          ? ` To find a change of this size again, plan ${count(result.runsNeeded)} runs an arm.`
          : ''),
      LABEL_WIDTH,
    ),
    GAP,
  ];
}

export function abPage(result: AbResult): Page {
  const { control, treatment, campaigns } = result;
  const runs = [...control.runs, ...treatment.runs];
  const costs = runs.map(({ costUsd }) => costUsd);
  const [min, max] = [Math.min(...costs), Math.max(...costs)];
  const dollars = (value: number): string => usd(value, max < 10 ? 3 : 2);
  const arms = [
    ['control', control, 'accent'],
    ['treatment', treatment, 'good'],
  ] as const;
  const strips = Array.from({ length: campaigns }, (_, index) => index + 1).flatMap((campaign) =>
    arms.map(([name, arm, tone]): Row => {
      const marks = arm.runs
        .filter((run) => run.campaign === campaign)
        .map(({ costUsd, failed }) => ({ value: costUsd, failed }));
      return { cells: [campaigns > 1 ? `${name} ${campaign}` : name, stripPlot(marks, min, max, tone)] };
    }),
  );
  const armRow = (name: string, arm: Arm): Row => ({
    cells: [
      name,
      count(arm.runs.length),
      count(arm.failed),
      dollars(arm.medianUsd),
      ...[arm.denials, arm.delegations].map((total) => (total === null ? 'unknown' : count(total))),
    ],
  });
  const low = runs.filter(({ lowerBound }) => lowerBound).length;
  return [
    {
      kind: 'title',
      text: 'hookreplay ab',
      detail: `${counted(runs.length, 'run')} · ${counted(campaigns, 'campaign')}`,
    },
    GAP,
    table(
      [{ title: 'Cost a run' }, { title: '', drawingWidth: 100 }],
      [...strips, { cells: ['', axis(dollars(min), dollars(max))] }],
    ),
    control.failed + treatment.failed > 0 && line(dim('× a failed run; it stays in the test')),
    GAP,
    table(
      [{ title: 'Arm' }, ...['Runs', 'Failed', 'Median', 'Denials', 'Delegations'].map(right)],
      arms.map(([name, arm]) => armRow(name, arm)),
    ),
    low > 0 && line(toned('warn', `The cost of ${counted(low, 'run')} is a lower bound: part of the bill is missing.`)),
    GAP,
    ...tests(result),
    line(conclusion(result)),
  ];
}
