import { lowerBoundNote } from '../../advice/actual.ts';
import type { Baseline } from '../../advice/baseline.ts';
import { type Report, simulatedBill } from '../../advice/report.ts';
import { isTooFew } from '../../advice/rules.ts';
import type { Tried } from '../../advice/tried.ts';
import { wordHole } from '../../pricing/holes.ts';
import { count, lowerFirst, percent, sentenceList, shareOf } from '../../render/format.ts';
import { type Figure, figures, line, type Page, type Span, strong, toned } from '../../render/page.ts';
import { dollars, effect } from './amounts.ts';

/** The top of the page. One sentence says what it cost, what can be saved and by what, and bars show the same. */
export function answer(report: Report): Page {
  const { actual, baseline } = report;
  const subject = actual.sessions === 1 ? 'This session' : `These ${count(actual.sessions)} sessions`;
  if (actual.costUsd === 0 && actual.lowerBound)
    return [line(`What ${lowerFirst(subject)} cost is unknown.`, 'lead'), lowerBoundNote(actual)];
  const today = `today’s ${ownSettings(baseline).length > 0 ? 'settings' : 'Claude Code'}`;
  const sentence = [
    `${subject} cost ${actual.lowerBound ? 'at least ' : ''}`,
    strong(dollars(actual.costUsd)),
    baseline.why === null ? ', and ' : `, or about ${dollars(baseline.costUsd)} with ${today}; `,
    ...whatSaves(report),
    '.',
  ];
  return [line(sentence, 'lead'), bills(report)];
}

export function recommended({ settings, recommendedHooks }: Report): Tried[] {
  return [...settings.filter(({ status }) => status === 'recommended'), ...recommendedHooks];
}

/** Too much of the history has no price or no token counts. */
export function nothingIsJudged({ policies, searched }: Report): boolean {
  return searched && policies.every(({ verdict }) => verdict === null);
}

function ownSettings({ changes }: Baseline): string[] {
  return changes.filter(({ from }) => from === 'settings').map(({ label }) => label);
}

function whatSaves(report: Report): (string | Span)[] {
  const { actual, baseline, recommendation, policies, searched } = report;
  const saves = (savingUsd: number): (string | Span)[] => {
    const share = Math.abs(shareOf(savingUsd, baseline.costUsd));
    const { tone } = effect(savingUsd);
    if (tone === 'dim') return [' would change nothing'];
    return [
      ` would ${savingUsd > 0 ? 'save' : 'add'} about `,
      toned(tone, `${dollars(Math.abs(savingUsd))} (${percent(share, share < 0.1 ? 1 : 0)})`),
      baseline.why !== null && savingUsd > 0 ? ' of that' : '',
    ];
  };
  const parts = recommended(report);
  if (parts.length > 0) {
    const labels = lowerFirst(sentenceList(parts.map(({ label }) => label)));
    const what = /^compact at \w+$/.test(labels) ? `summarise long conversations sooner (${labels})` : labels;
    return [
      parts.length > 1 ? `${parts.length} changes` : 'one change',
      ...saves(recommendation.savingUsd),
      `: ${what}`,
    ];
  }
  const { policy, costUsd } = simulatedBill(report);
  if (!searched && policy !== null) {
    const unpriced =
      recommendation.policy === null && policies.some((each) => each.policy === policy && each.savingUsd === null);
    return [policy, ...(unpriced ? [' cannot be judged in dollars'] : saves(baseline.costUsd - costUsd))];
  }
  if (nothingIsJudged(report)) return ['what could be saved is unknown'];
  const other = baseline.why === null ? '' : 'other ';
  return isTooFew(actual)
    ? [`it is too soon to tell what ${other}change would save money`]
    : [`no ${other}change is recommended`];
}

function difference(fromUsd: number, toUsd: number): string {
  return `About ${dollars(Math.abs(fromUsd - toUsd))} ${toUsd < fromUsd ? 'less' : 'more'}`;
}

/** Each bill says how far it is from the one above. One bill alone needs no picture. */
function bills(report: Report): Page[number] {
  const { actual, baseline, searched } = report;
  const simulated = simulatedBill(report);
  const [hole] = actual.holes;
  const cost = `At API list prices.${hole ? ` It may be more: ${wordHole(hole)}.` : ''}`;
  const rows: (Omit<Figure, 'amount'> & { costUsd: number })[] = [
    { label: 'Actual', costUsd: actual.costUsd, tone: 'accent', note: cost },
  ];
  if (baseline.why !== null) {
    const own = ownSettings(baseline);
    const why =
      own.length > 0
        ? ` with today’s Claude Code and the settings now in place: ${lowerFirst(sentenceList(own))}`
        : ': today’s Claude Code summarises a very long conversation by itself';
    const note = `${difference(actual.costUsd, baseline.costUsd)}${why}.`;
    rows.push({ label: 'Today', costUsd: baseline.costUsd, tone: 'accent', note });
  }
  const { tone } = effect(baseline.costUsd - simulated.costUsd);
  if (tone !== 'dim') {
    const change = searched ? `the change${recommended(report).length > 1 ? 's' : ''} below` : simulated.policy;
    const note = `${difference(baseline.costUsd, simulated.costUsd)} with ${change}. This is an estimate.`;
    rows.push({ label: 'Simulated', costUsd: simulated.costUsd, tone, note });
  }
  if (rows.length === 1) return line(cost, 'small');
  const largest = Math.max(...rows.map(({ costUsd }) => costUsd));
  return figures(
    rows.map(({ costUsd, ...row }) => ({ ...row, amount: dollars(costUsd), share: shareOf(costUsd, largest) })),
  );
}
