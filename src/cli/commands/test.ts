import { availableParallelism } from 'node:os';
import { UsageError } from '../../base/usage-error.ts';
import { Warnings } from '../../base/warnings.ts';
import { checkOutput, writeOutput } from '../../base/write-output.ts';
import { type Case, callId, needsVersion2 } from '../../cases/case.ts';
import { caseOutput, readCaseFile, readCaseFileIfAny } from '../../cases/case-file.ts';
import { starterCases } from '../../cases/starter.ts';
import { junitOutput, toJunit } from '../../features/test/junit.ts';
import { isAcceptable, type PlacedCase, testCases } from '../../features/test/test-cases.ts';
import { buildTestReport, failing, testPage } from '../../features/test/test-page.ts';
import type { PolicyChoice } from '../../policies/parse-policy.ts';
import { loadPolicy } from '../../record/load-policy.ts';
import { printable } from '../../render/printable.ts';
import type { ReplayFlags } from '../flags.ts';
import { flagInputs } from '../input-files.ts';
import { chooseOnePolicy, makePlan } from '../make-plan.ts';
import { printResult } from '../print.ts';
import { scrubFor } from '../privacy.ts';

export async function run(
  paths: string[],
  flags: ReplayFlags & { starter?: boolean; update?: boolean; junit?: string },
): Promise<void> {
  const adopts = flags.starter === true && flags.update === true;
  if (paths.length === 0 && !flags.starter) throw new UsageError('Name a case file, or pass --starter.');
  if (flags.starter && flags.guard)
    throw new UsageError(
      'The starter cases are large reads, which a guard is not meant to stop. Use capture for its own.',
    );
  if (adopts && paths.length !== 1)
    throw new UsageError('--starter with --update takes one case file, to which it adds the starter cases.');
  const plan = await makePlan(flags, [chooseOnePolicy(flags, 'test')]);
  const inputs = flagInputs(flags, plan.policies);
  const junit = flags.junit === undefined ? undefined : junitOutput(flags.junit, [...paths, ...inputs]);
  if (junit) checkOutput(junit);
  for (const path of flags.update ? paths : []) checkOutput(caseOutput(path, inputs));
  const files = [...new Set(paths)].map((path) => ({ path, ...(adopts ? readCaseFileIfAny : readCaseFile)(path) }));
  const stored = files.flatMap(({ path, cases }) =>
    cases.map(({ line, case: item }): PlacedCase => ({ source: `${path}:${line}`, case: item })),
  );
  const known = new Set(stored.map((placed) => callId(placed.case)));
  const starter = (flags.starter ? starterCases() : [])
    .map((item, index): PlacedCase => ({ source: `starter:${index + 1}`, case: item }))
    .filter((placed) => !known.has(callId(placed.case)));
  if (stored.length + starter.length === 0)
    throw new UsageError(`${paths.join(', ')} holds no cases. Make some with: hookreplay capture`);

  for (const { source } of stored.filter((placed) => needsVersion2(placed.case)))
    process.stderr.write(
      `${printable(`warning: ${(await scrubFor({ source }, flags)).source}: "earlier" and "expectOutput" are ignored without "version":2`)}\n`,
    );

  const warnings = new Warnings();
  const { choice, policy } = await loadPolicy(plan.policies[0] as PolicyChoice, plan, warnings);
  const { results, accepted, health } = await testCases(
    policy,
    [...stored, ...starter],
    flags.jobs ?? availableParallelism(),
  );

  const answered = new Set(results.filter(isAcceptable).map(({ source }) => source));
  const adopted = starter
    .filter(({ source }) => answered.has(source))
    .map((placed) => accepted.get(placed.source) ?? placed.case);
  for (const { path, lines } of flags.update ? files : []) {
    const replaced = lines.flatMap((text, index): [string, Case][] => {
      const item = accepted.get(`${path}:${index + 1}`);
      return item ? [[text, item]] : [];
    });
    const { updateCases } = await import('../../features/test/update-cases.ts');
    await updateCases(caseOutput(path, inputs), new Map(replaced), adopted);
  }
  const report = buildTestReport(choice.name, results, health, flags.update === true);
  if (failing(report).length > 0) process.exitCode = 1;
  // CI keeps and publishes its JUnit files, so they hold no more than Markdown does.
  if (junit) writeOutput(junit, toJunit(await scrubFor(report, { ...flags, markdown: true })));
  await printResult(report, warnings.list(), flags, testPage);
}
