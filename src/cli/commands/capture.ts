import { availableParallelism } from 'node:os';
import { whileLocked } from '../../base/file-lock.ts';
import { sum } from '../../base/lists.ts';
import { UsageError } from '../../base/usage-error.ts';
import { Warnings } from '../../base/warnings.ts';
import { checkOutput } from '../../base/write-output.ts';
import { caseOutput, readCaseFileIfAny, toLines, writeCaseFile } from '../../cases/case-file.ts';
import { CaseRunner } from '../../cases/case-runner.ts';
import { errorIn } from '../../cases/run-case.ts';
import { captureCases, withoutRepeats } from '../../features/capture/capture.ts';
import { capturePage } from '../../features/capture/capture-page.ts';
import { casesCollector } from '../../features/capture/collect-cases.ts';
import type { PolicyChoice } from '../../policies/parse-policy.ts';
import { joinHealth } from '../../policy-contract/combine.ts';
import { chooseOnePolicy, makePlan } from '../../setup/make-plan.ts';
import { findTranscripts } from '../../setup/open-history.ts';
import { scrubFor } from '../../setup/privacy.ts';
import type { ReplayFlags } from '../flags.ts';
import { flagInputs } from '../input-files.ts';
import { printResult } from '../print.ts';
import { readHistory } from '../read-history.ts';

export async function run(
  paths: string[],
  flags: ReplayFlags & { out: string; nearMisses: number; examples: number },
): Promise<void> {
  const plan = await makePlan(flags, [chooseOnePolicy(flags, 'capture')]);
  const transcripts = await findTranscripts(paths, flags);
  // A case file that is kept among the transcripts is found with them, but it is no input.
  const output = caseOutput(flags.out, [...paths, ...flagInputs(flags, plan.policies)]);
  // Both refuse, before the long part, anything that is not a case file.
  checkOutput(output);
  readCaseFileIfAny(flags.out);

  const { sessions, warnings } = await readHistory(transcripts, plan, { collector: casesCollector });
  const found = sessions.map(({ collected }) => collected as ReturnType<typeof casesCollector.collect>);
  const error = errorIn(found.map(({ health }) => health).reduce(joinHealth, undefined));
  if (error?.problem === 'not-started')
    throw new UsageError(`A hook could not be started: ${(await scrubFor(error, flags)).output}`);
  const options = { ...flags, jobs: flags.jobs ?? availableParallelism() };
  // The replay has warned of all that there is in the hooks' files.
  const runner = new CaseRunner(plan.policies[0] as PolicyChoice, plan, new Warnings());
  const captured = await captureCases(found, runner, options);

  const { added, ...counts } = await whileLocked(flags.out, async () => {
    const { lines, cases } = readCaseFileIfAny(flags.out);
    const fresh = withoutRepeats(
      captured,
      cases.map((stored) => stored.case),
    );
    if (fresh.added.length > 0 || lines.length === 0)
      writeCaseFile(output, [...lines, ...(await toLines(fresh.added))]);
    return { kept: cases.length, ...fresh };
  });
  const addedByKind: Record<string, number> = {};
  for (const { kind = '' } of added) addedByKind[kind] = (addedByKind[kind] ?? 0) + 1;
  const undetermined = sum(found, (each) => each.undetermined);
  const cleaned = sum(found, (each) => each.cleaned);
  await printResult(
    { path: flags.out, added: added.length, addedByKind, undetermined, cleaned, error, ...counts },
    warnings.list(),
    flags,
    capturePage,
  );
}
