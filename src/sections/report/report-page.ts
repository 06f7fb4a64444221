import { lowerBoundNote, titleOf } from '../../advice/actual.ts';
import type { PolicyResult } from '../../advice/policy-result.ts';
import type { Recommendation } from '../../advice/recommend.ts';
import type { Report } from '../../advice/report.ts';
import type { Tried } from '../../advice/tried.ts';
import { WORTHWHILE_SHARE } from '../../advice/verdict.ts';
import { UPDATE_STEP } from '../../policies/client-update.ts';
import { rangeBar } from '../../render/drawings.ts';
import { fitScreen } from '../../render/fit-screen.ts';
import { count, money, shareOf, usd } from '../../render/format.ts';
import {
  code,
  dim,
  GAP,
  labelled,
  line,
  oneLine,
  type Page,
  type Row,
  right,
  type Section,
  type Span,
  strong,
  table,
  toned,
} from '../../render/page.ts';
import { savingInDollars, savingInWords } from '../../render/saving.ts';
import { detailsPage } from './details-page.ts';
import { headlineFigures, LABEL_WIDTH, whyLine } from './headline.ts';
import { liveNote, observedNotes } from './observed-notes.ts';
import { policyNotes } from './policy-notes.ts';

export function reportPage(report: Report, details: boolean): Page {
  if (details || !report.searched) return pageWith(report, report.settings, details, true);
  const chosen = report.settings.filter(({ status }) => status === 'recommended');
  const [first, ...rest] = notableSettings(report);
  // What is recommended always shows. The rest has to fit one screen.
  return fitScreen([...(first ? [first] : []), 'leaks' as const, ...rest], (kept) =>
    pageWith(report, [...chosen, ...kept.filter((piece) => piece !== 'leaks')], false, kept.includes('leaks')),
  );
}

function pageWith(report: Report, settings: Tried[], details: boolean, leaks: boolean): Page {
  const { actual, baseline, policies, searched } = report;
  const shown = searched && !details ? policies.filter(({ reference }) => !reference) : policies;
  const method = details ? '' : ' Method: --details';
  const yourCall = settings.find(({ status }) => status === 'your-call');
  return [
    ...titleOf('', report),
    GAP,
    headlineFigures(report),
    ...whyLine(actual),
    (details || actual.unpricedModels.length > 0) && lowerBoundNote(actual),
    GAP,
    policyTable(shown, baseline.costUsd, searched ? 'Hook' : 'Policy'),
    leaks && leaksLine(shown),
    GAP,
    settingsTable(settings),
    GAP,
    ...(details
      ? detailsPage(report)
      : searched
        ? []
        : policies.flatMap((result) => policyNotes(result, report, LABEL_WIDTH))),
    liveNote(report.live, LABEL_WIDTH),
    ...observedNotes(report.observed, LABEL_WIDTH, details || !searched),
    GAP,
    ...doThis(report.recommendation, LABEL_WIDTH),
    yourCall && labelled(dim('Your call'), code(yourCall.step), LABEL_WIDTH),
    line(
      dim(
        settings.some(({ onTopOf }) => onTopOf !== null)
          ? `Estimates at list prices; + is on top of those chosen above.${method}`
          : `Estimates at API list prices; a subscription's limits differ.${method}`,
      ),
    ),
  ];
}

export function doThis(
  { why, caution, step, policy, updateSavingUsd }: Recommendation,
  labelWidth: number,
  label = 'Do this',
): Page {
  const isCommand = step.startsWith('hookreplay ');
  const update = `Updating Claude Code saves about ${money(updateSavingUsd)}${policy === null ? '' : ' more'}: `;
  return [
    labelled(toned('accent', label), strong(why), labelWidth),
    isCommand
      ? labelled('', code(step, 'accent'), labelWidth)
      : policy !== null && labelled('', `${step}.`, labelWidth),
    caution !== null && labelled('', dim(caution), labelWidth),
    updateSavingUsd > 0 && labelled('', [update, code(UPDATE_STEP, 'accent')], labelWidth),
  ];
}

export function policyTable(policies: PolicyResult[], baselineUsd: number, title: string): Section {
  const share = (savingUsd: number | null): number => shareOf(savingUsd ?? 0, baselineUsd);
  // A bound would dwarf the ranges that matter.
  const ends = policies
    .filter(({ verdict }) => verdict !== null)
    .flatMap(({ worstSavingUsd, bestSavingUsd }) => [share(worstSavingUsd), share(bestSavingUsd)]);
  const has = (of: (result: PolicyResult) => number): boolean => policies.some((result) => of(result) > 0);
  const [blocks, adds] = [has((result) => result.blocks), has((result) => result.addedContexts)];
  const rows = policies.map((result): Row => {
    const { verdict, reference, savingUsd, blocksReads, denials, replaced } = result;
    const cell = (text: string): Span => toned(reference ? 'dim' : undefined, text);
    return {
      cells: [
        code(result.policy, reference ? 'dim' : undefined),
        cell(blocksReads || denials > 0 || result.health ? count(denials) : '–'),
        ...(blocks ? [cell(count(result.blocks))] : []),
        ...(adds ? [cell(count(result.addedContexts))] : []),
        cell(blocksReads ? count(result.leaks) : '–'),
        cell(replaced > 0 || !(blocksReads || result.guard || result.notes.length > 0) ? count(replaced) : '–'),
        cell(savingUsd === null ? '–' : usd(baselineUsd - savingUsd)),
        savingUsd !== null
          ? { ...savingInWords(share(savingUsd)), ...(reference && { tone: 'dim' }) }
          : dim(result.guard ? 'a guard' : 'unknown'),
        verdict === null
          ? ''
          : rangeBar(share(result.worstSavingUsd), share(result.bestSavingUsd), Math.min(...ends), Math.max(...ends)),
      ],
    };
  });
  const columns = ['Denied', ...(blocks ? ['Blocked'] : []), ...(adds ? ['Added'] : []), 'Leaked', 'Cleaned', 'Bill'];
  return table(
    [
      { title, cut: 'start' },
      ...columns.map(right),
      { title: '' },
      { title: ends.length > 0 ? 'worst to best' : '', drawingWidth: 16 },
    ],
    rows,
  );
}

function leaksLine(policies: PolicyResult[]): Section | undefined {
  const leaker = policies.find(({ leaks }) => leaks > 0);
  const whose = policies.filter(({ leaks }) => leaks > 0).length > 1 && dim(`  past ${leaker?.policy}`);
  const shapes = leaker?.leaksByShape
    .slice(0, whose ? 2 : 3)
    .map(
      ({ shape, calls, costUsd }) => `${shape === 'deny-cap' ? 'retried' : shape} ${usd(costUsd)} (${count(calls)})`,
    );
  return shapes && oneLine(labelled('Leaks', [shapes.join(' · '), whose], LABEL_WIDTH));
}

/** The largest savings that are not recommended. Of the values that were turned down, one of each setting is enough. */
function notableSettings({ settings, actual }: Report): Tried[] {
  const rest = settings.filter(
    ({ status, savingUsd }) =>
      (status === 'your-call' || status === 'not-recommended') && savingUsd >= actual.costUsd * WORTHWHILE_SHARE,
  );
  const names = rest.map(({ policy, status }) => (status === 'your-call' ? policy : policy.replace(/=[^,]*/g, '')));
  return rest.filter((_, at) => names.indexOf(names[at] ?? '') === at);
}

export function settingsTable(settings: Tried[]): Section | false {
  const rows = settings.map(
    ({ label, status, onTopOf, savingUsd, worstSavingUsd, objection, catch: drawback }): Row => {
      const tone = status === 'not-recommended' ? 'dim' : undefined;
      const amount = (value: number): Span =>
        value < 0 ? savingInDollars(value) : toned(tone, (onTopOf === null ? '' : '+') + money(value));
      return {
        cells: [
          toned(status === 'recommended' ? 'good' : tone, status === 'your-call' ? `Your call: ${label}` : label),
          amount(savingUsd),
          status === 'your-call' ? '' : amount(worstSavingUsd),
          toned(tone, objection === null ? drawback : `No: ${objection}`),
        ],
      };
    },
  );
  return (
    rows.length > 0 &&
    table([{ title: 'Setting' }, right('Saves'), right('At worst'), { title: 'The catch', wrap: true }], rows)
  );
}
