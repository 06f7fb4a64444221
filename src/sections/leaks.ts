import { type About, titleOf } from '../advice/actual.ts';
import type { PolicyResult } from '../advice/policy-result.ts';
import type { Report } from '../advice/report.ts';
import { dearestFirst } from '../base/lists.ts';
import type { CallRow } from '../breakdown/calls.ts';
import type { CallSummary, OutcomeSummary } from '../record/calls/describe-call.ts';
import type { LeakShape } from '../record/calls/judge-calls.ts';
import { bar } from '../render/drawings.ts';
import { count, counted, shareOf, usd } from '../render/format.ts';
import { dim, GAP, heading, line, type Page, right, table } from '../render/page.ts';
import { callText, estimateNote, moreNote, tokensText } from './call-rows.ts';

type Listed = CallSummary & { shape: LeakShape | null; reason: string };

interface PolicyLeaks
  extends Pick<
    PolicyResult,
    'policy' | 'blocksReads' | 'leakUsd' | 'leaksByShape' | 'undetermined' | 'undeterminedUsd'
  > {
  leaks: Listed[];
  possibleLeaks: Listed[];
  needlessDenials: Listed[];
}

export interface LeaksReport extends About {
  policies: PolicyLeaks[];
}

export function buildLeaks({ demo, actual, policies }: Report, rows: CallRow[]): LeaksReport {
  const sorted = rows.toSorted(dearestFirst);
  return {
    demo,
    actual,
    policies: policies.map(({ policy, blocksReads, leakUsd, leaksByShape, undetermined, undeterminedUsd }) => {
      const where = (field: keyof OutcomeSummary): Listed[] =>
        sorted.flatMap(({ policies: { [policy]: outcome }, ...call }) =>
          outcome?.[field] ? { ...call, shape: outcome.leak ?? outcome.possibleLeak, reason: outcome.reason } : [],
        );
      const lists = { leaks: where('leak'), possibleLeaks: where('possibleLeak'), needlessDenials: where('needless') };
      return { policy, blocksReads, leakUsd, leaksByShape, undetermined, undeterminedUsd, ...lists };
    }),
  };
}

export function leaksPage(report: LeaksReport, top: number): Page {
  const shown = report.policies.flatMap((policy) =>
    [policy.leaks, policy.possibleLeaks, policy.needlessDenials].flatMap((calls) => calls.slice(0, top)),
  );
  return [
    ...titleOf('leaks', report),
    ...report.policies.flatMap((policy) => policySection(policy, top)),
    estimateNote(shown),
  ];
}

function policySection(result: PolicyLeaks, top: number): Page {
  const { policy, leaks, leaksByShape, possibleLeaks, needlessDenials } = result;
  if (!result.blocksReads) return [GAP, heading(policy, 'blocks no reads, so it has no leaks')];
  const list = (title: string, calls: Listed[]): Page =>
    calls.length === 0
      ? []
      : [
          GAP,
          table(
            [right('Cost'), right('Tokens'), { title: 'Shape' }, { title, cut: 'end' }],
            calls.slice(0, top).map((call) => ({
              cells: [usd(call.costUsd), tokensText(call), call.shape ?? '–', callText(call)],
              source: call.source,
            })),
          ),
          moreNote(calls.length, top),
        ];
  const summary = [
    `${counted(leaks.length, 'leak')} (${usd(result.leakUsd)})`,
    `${count(possibleLeaks.length)} possible`,
    counted(needlessDenials.length, 'needless denial'),
  ];
  return [
    GAP,
    heading(policy, summary.join(' · ')),
    result.undetermined > 0 &&
      line(
        dim(
          `${counted(result.undetermined, 'call')} (${usd(result.undeterminedUsd)}) undetermined: a file's size was not recorded`,
        ),
      ),
    leaks.length > 0 &&
      table(
        [{ title: 'Shape' }, right('Calls'), right('Cost'), { title: '', drawingWidth: 30 }],
        leaksByShape.map(({ shape, calls, costUsd }) => ({
          cells: [shape, count(calls), usd(costUsd), bar(shareOf(costUsd, leaksByShape[0]?.costUsd ?? 0), 'warn')],
        })),
      ),
    ...list('Leak', leaks),
    ...list("Possible leak (the file's part is unknown)", possibleLeaks),
    ...list('Needless denial', needlessDenials),
  ];
}
