import type { Actual } from '../../advice/actual.ts';
import type { PageShare } from '../../advice/assess.ts';
import type { PolicyResult } from '../../advice/policy-result.ts';
import type { Report } from '../../advice/report.ts';
import { split } from '../../render/drawings.ts';
import { count, counted, duration, percent, shareOf, usd } from '../../render/format.ts';
import {
  code,
  dim,
  GAP,
  heading,
  labelled,
  line,
  type Page,
  type Part,
  right,
  type Section,
  table,
} from '../../render/page.ts';
import { savingInDollars, savingInWords } from '../../render/saving.ts';
import { type ByReaction, REACTIONS } from '../../simulator/assumptions.ts';
import { LABEL_WIDTH } from './headline.ts';
import { policyNotes } from './policy-notes.ts';

/** The method behind a report. */
export function detailsPage(report: Report): Page {
  const { actual, policies, assumptions, settings } = report;
  const reacting = policies.filter(({ simulatedUsd }) => new Set(Object.values(simulatedUsd)).size > 1);
  return [
    heading('The actual bill'),
    costSplit(actual),
    GAP,
    report.baseline.changes.length > 0 &&
      heading('Today', 'the same work as Claude Code would run it now; savings are counted from this'),
    ...report.baseline.changes.map(({ label, from, savingUsd }) =>
      line([
        from === 'client' ? "Today's version of Claude Code " : `${label}, which you have set, `,
        savingInDollars(savingUsd),
      ]),
    ),
    GAP,
    ...policies.flatMap((result) => [...policyNotes(result, report, LABEL_WIDTH), ...methodNotes(result, report), GAP]),
    ...settings.flatMap(({ policy, basis }) =>
      basis === null ? [] : [labelled(code(policy, 'strong'), `${basis}.`, LABEL_WIDTH)],
    ),
    GAP,
    ...(reacting.length > 0
      ? [
          heading('Reactions', 'what the model does about text that it did not get'),
          reactionTable(
            'Policy',
            reacting.map((result) => ({ name: result.policy, ...result })),
            report.baseline.costUsd,
          ),
          line(
            dim(
              `The bills above mix targeted and page, ${describePageShare(assumptions)}. Each bar runs from the worst case to the best.`,
            ),
          ),
          GAP,
        ]
      : []),
  ];
}

export function describePageShare({ pageShare, pageShareFrom, observedDenials }: PageShare): string {
  if (pageShareFrom === 'observed')
    return `paging ${percent(pageShare)} of the time, as after ${count(observedDenials)} real denials`;
  return `assuming that the model pages through a denied file ${percent(pageShare)} of the time`;
}

export function reactionTable(
  title: string,
  rows: { name: string; savingByReactionUsd: ByReaction<number> }[],
  baselineUsd: number,
): Section {
  return table(
    [{ title, cut: 'start' }, ...REACTIONS.map(right)],
    rows.map(({ name, savingByReactionUsd }) => ({
      cells: [
        code(name),
        ...REACTIONS.map((reaction) => savingInWords(shareOf(savingByReactionUsd[reaction], baselineUsd))),
      ],
    })),
  );
}

function costSplit({ splitUsd, costUsd }: Actual): Section {
  const parts: [string, number, Part['tone']][] = [
    ['cache read', splitUsd.cacheRead, 'accent'],
    ['cache write', splitUsd.cacheWrite, 'warn'],
    ['output', splitUsd.output, 'good'],
    ['input', splitUsd.input, 'strong'],
    ['other', splitUsd.other, 'dim'],
  ];
  return split(
    parts
      .map(([label, amount, tone]) => ({ label, share: shareOf(amount, costUsd), tone }))
      .filter(({ share }) => share >= 0.005),
  );
}

/** What a policy may harm, and how solid its figure is. */
function methodNotes(result: PolicyResult, { actual, live }: Report): Page {
  const { verdict, tokens, harm } = result;
  const turns = harm.extraTurns.targeted;
  const harms = [
    harm.otherDenials > 0 && `${counted(harm.otherDenials, 'denial')} of tools other than Read and Bash`,
    harm.deniedFiles > 0 &&
      `${count(harm.deniedFilesEdited)} of ${counted(harm.deniedFiles, 'denied file')} later edited`,
    turns >= 0.5 &&
      `${counted(turns, 'extra turn')}${harm.extraSeconds ? ` (${duration(harm.extraSeconds.targeted)})` : ''}`,
    harm.hiddenErrorLines > 0 && `${counted(harm.hiddenErrorLines, 'error line')} hidden`,
    harm.summarisedErrorLines > 0 && `${counted(harm.summarisedErrorLines, 'error line')} left to a summary`,
  ];
  const basis = [
    tokens.affected > 0 &&
      `${percent(Math.max(0, tokens.keptOut) / tokens.affected)} of the tokens it touched stay out`,
    tokens.measuredShare !== null && `${percent(tokens.measuredShare)} of tokens measured`,
    result.topSessionShare !== null &&
      actual.sessions > 1 &&
      `top session ${percent(result.topSessionShare)} of saving`,
    result.undetermined > 0 && `${count(result.undetermined)} undetermined (${usd(result.undeterminedUsd)})`,
    result.estimatedReplacements > 0 && `${counted(result.estimatedReplacements, 'output')} estimated`,
    result.summaries > 0 && !live && 'summary length assumed',
    result.alreadyHooked > 0 && `${count(result.alreadyHooked)} already hooked, so no second saving`,
    result.tippingPoint !== null && `it pays unless the model pages ${percent(result.tippingPoint)} of the time`,
    result.runsToConfirm !== null &&
      verdict !== null &&
      verdict !== 'skip' &&
      `an A/B needs ${count(result.runsToConfirm)} runs an arm at 11% noise`,
  ];
  const list = (name: string, items: (string | false)[]): Page[number] =>
    items.some(Boolean) && labelled(dim(name), items.filter(Boolean).join(' · '), LABEL_WIDTH);
  return [list('Harm', harms), list('Basis', basis)];
}
