import type { Assessment } from '../advice/assess.ts';
import { type Report, simulatedBill } from '../advice/report.ts';
import { choiceOf, parsePolicy } from '../policies/parse-policy.ts';
import type { LoadedPolicy } from '../record/load-policy.ts';

/** The policy whose bill leads a report. With nothing to recommend, that is today's defaults, or no change at all. */
export async function headlinePolicy({ history }: Assessment, report: Report): Promise<LoadedPolicy> {
  const { policy } = simulatedBill(report);
  const given = history.policies.find(({ choice }) => choice.name === policy);
  const names =
    policy === null ? report.settings.filter(({ status }) => status === 'default').map((row) => row.policy) : [policy];
  return given ?? history.load(choiceOf(names.flatMap((name) => parsePolicy(name).parts)));
}
