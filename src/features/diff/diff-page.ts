import { type About, titleOf } from '../../advice/actual.ts';
import type { PolicyResult } from '../../advice/policy-result.ts';
import type { Report } from '../../advice/report.ts';
import { count, usd } from '../../render/format.ts';
import {
  code,
  dim,
  GAP,
  heading,
  labelled,
  line,
  type Page,
  type Row,
  right,
  table,
  toned,
} from '../../render/page.ts';
import { savingInDollars } from '../../render/saving.ts';
import { callText, moreNote } from '../../sections/call-rows.ts';
import { describePageShare } from '../../sections/report/details-page.ts';
import { baselineNote } from '../../sections/report/headline.ts';
import { healthNotes } from '../../sections/report/policy-notes.ts';
import { type ByReaction, byReaction, REACTIONS } from '../../simulator/assumptions.ts';
import type { ChangedCall, Differences } from './diff.ts';

export interface DiffReport extends About, Differences, Pick<Report, 'assumptions' | 'baseline'> {
  old: PolicyResult;
  new: PolicyResult;
  /** New less old: negative is cheaper. */
  changeUsd: number;
  changeByReactionUsd: ByReaction<number>;
}

export function buildDiff(
  { demo, actual, baseline, assumptions, policies }: Report,
  differences: Differences,
): DiffReport {
  const [before, after] = policies as [PolicyResult, PolicyResult];
  // A side with no verdict has no saving of its own, but the part of it that is known can still differ.
  const saved = ({ savingUsd, expectedUsd }: PolicyResult): number => savingUsd ?? actual.costUsd - expectedUsd;
  return {
    demo,
    actual,
    baseline,
    assumptions,
    old: before,
    new: after,
    changeUsd: saved(before) - saved(after),
    changeByReactionUsd: byReaction(
      (reaction) => before.savingByReactionUsd[reaction] - after.savingByReactionUsd[reaction],
    ),
    ...differences,
  };
}

export function diffPage(diff: DiffReport, top: number): Page {
  const counts = (
    name: string,
    field: 'denials' | 'addedContexts' | 'blocks' | 'leaks' | 'needlessDenials' | 'replaced' | 'undetermined',
  ): Row => {
    const change = diff.new[field] - diff.old[field];
    return {
      cells: [
        name,
        count(diff.old[field]),
        count(diff.new[field]),
        change === 0 ? '0' : `${change > 0 ? '+' : '−'}${count(Math.abs(change))}`,
      ],
    };
  };
  const dollars = (name: string, before: number, after: number): Row => ({
    cells: [
      name,
      usd(diff.baseline.costUsd - before),
      usd(diff.baseline.costUsd - after),
      savingInDollars(after - before),
    ],
  });
  const bills = [
    dollars('Simulated bill', diff.old.savingUsd ?? 0, diff.new.savingUsd ?? 0),
    ...REACTIONS.map((reaction) =>
      dollars(`· ${reaction}`, diff.old.savingByReactionUsd[reaction], diff.new.savingByReactionUsd[reaction]),
    ),
  ];
  const unjudged = (['old', 'new'] as const).find((side) => diff[side].savingUsd === null);
  const idsOf = (calls: ChangedCall[]): Set<string> => new Set(calls.map(({ toolUseId }) => toolUseId));
  const [closed, opened] = [idsOf(diff.leaksClosed), idsOf(diff.leaksOpened)];
  const remark = (call: ChangedCall): string => {
    if (closed.has(call.toolUseId)) return `${call.old.leak} leak closed`;
    if (opened.has(call.toolUseId)) return `${call.new.leak} leak opened`;
    if (call.outputDiffers)
      return call.old.replaced === call.new.replaced ? 'other text' : call.new.replaced ? 'now cleaned' : 'now whole';
    return call.new.needless
      ? 'needless'
      : call.old.needless
        ? 'was needless'
        : `${call.old.decision} → ${call.new.decision}`;
  };
  const list = (title: string, calls: ChangedCall[]): Page =>
    calls.length === 0
      ? []
      : [
          GAP,
          heading(title, count(calls.length)),
          table(
            [right('Cost'), { title: 'Change' }, { title: 'Call', cut: 'end' }],
            calls
              .slice(0, top)
              .map((call) => ({ cells: [usd(call.costUsd), remark(call), callText(call)], source: call.source })),
          ),
          moreNote(calls.length, top),
        ];
  const tally = [
    `${count(diff.newlyDenied.length)} newly denied, ${count(diff.newlyAllowed.length)} newly allowed`,
    `${count(diff.replacedDifferently.length)} cleaned differently`,
    `leaks: ${count(diff.leaksClosed.length)} closed, ${count(diff.leaksOpened.length)} opened`,
    `needless denials: ${count(diff.needlessAdded.length)} added, ${count(diff.needlessRemoved.length)} removed`,
  ];
  return [
    ...titleOf('diff', diff),
    ...(['old', 'new'] as const).flatMap((side) => [
      labelled(side === 'old' ? 'Old' : 'New', code(diff[side].policy), 11),
      ...healthNotes(diff[side].health, 11),
    ]),
    baselineNote(diff),
    GAP,
    table(
      [{ title: '' }, right('Old'), right('New'), right('Change')],
      [
        counts('Denied', 'denials'),
        counts('Leaked', 'leaks'),
        counts('Needless denials', 'needlessDenials'),
        counts('Cleaned', 'replaced'),
        counts('Undetermined', 'undetermined'),
        ...(diff.old.addedContexts + diff.new.addedContexts > 0 ? [counts('Added context', 'addedContexts')] : []),
        ...(diff.old.blocks + diff.new.blocks > 0 ? [counts('Blocked afterwards', 'blocks')] : []),
        ...(unjudged ? [] : bills),
      ],
    ),
    line(
      dim(
        `${unjudged ? `The ${unjudged} side has no bill: ${diff[unjudged].verdictReason}` : `The bills are estimates, ${describePageShare(diff.assumptions)}`}. Each side's leaks are judged by its own threshold.`,
      ),
    ),
    ...list('Newly denied', diff.newlyDenied),
    ...list('Newly allowed', diff.newlyAllowed),
    ...list('Cleaned differently', diff.replacedDifferently),
    ...list('Undetermined on one side', diff.undeterminedOnOneSide),
    GAP,
    line(
      diff.differs
        ? [toned('bad', 'They differ: '), tally.join(' · ')]
        : toned('good', 'Every decision and every output is the same.'),
    ),
  ];
}
