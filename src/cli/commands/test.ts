import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { UsageError } from '../../base/usage-error.ts';
import { type Warning, Warnings } from '../../base/warnings.ts';
import { checkOutput, writeOutput } from '../../base/write-output.ts';
import { type Case, callId, versionTrouble } from '../../cases/case.ts';
import { caseOutput, readCaseFile, readCaseFileIfAny } from '../../cases/case-file.ts';
import { CaseRunner } from '../../cases/case-runner.ts';
import { starterCases } from '../../cases/starter.ts';
import { annotations } from '../../features/test/github.ts';
import { junitOutput, toJunit } from '../../features/test/junit.ts';
import { isAcceptable, type PlacedCase, testCases } from '../../features/test/test-cases.ts';
import { testPage } from '../../features/test/test-page.ts';
import { buildTestReport, failing, type TestReport } from '../../features/test/test-report.ts';
import type { PolicyChoice } from '../../policies/parse-policy.ts';
import type { Plan } from '../../record/plan.ts';
import { toMarkdown } from '../../render/markdown.ts';
import { printable } from '../../render/printable.ts';
import { chooseOnePolicy, makePlan } from '../../setup/make-plan.ts';
import { scrubFor } from '../../setup/privacy.ts';
import type { ReplayFlags } from '../flags.ts';
import { flagInputs } from '../input-files.ts';
import { printResult } from '../print.ts';

type Flags = ReplayFlags & { starter?: boolean; update?: boolean; watch?: boolean; junit?: string; github?: boolean };

export async function run(paths: string[], flags: Flags): Promise<void> {
  if (paths.length === 0 && !flags.starter) throw new UsageError('Name a case file, or pass --starter.');
  if (flags.starter && flags.guard)
    throw new UsageError(
      'The starter cases are large reads, which a guard is not meant to stop. Use capture for its own.',
    );
  if (flags.starter && flags.update && paths.length !== 1)
    throw new UsageError('--starter with --update takes one case file, to which it adds the starter cases.');
  const planNow = (): Promise<Plan> => makePlan({ ...flags, testing: true }, [chooseOnePolicy(flags, 'test')]);
  if (flags.watch)
    await (await import('../watch-tests.ts')).watchTests(paths, planNow, (plan) => test(paths, flags, plan));
  else await test(paths, flags, await planNow());
}

async function test(paths: string[], flags: Flags, plan: Plan): Promise<void> {
  const inputs = flagInputs(flags, plan.policies);
  const junit = flags.junit === undefined ? undefined : junitOutput(flags.junit, [...paths, ...inputs]);
  if (junit) checkOutput(junit);
  for (const path of flags.update ? paths : []) checkOutput(caseOutput(path, inputs));
  const read = flags.starter && flags.update ? readCaseFileIfAny : readCaseFile;
  const files = [...new Set(paths)].map((path) => ({ path, ...read(path) }));
  const stored = files.flatMap(({ path, cases }) =>
    cases.map(({ line, case: item }): PlacedCase => ({ source: `${path}:${line}`, case: item })),
  );
  const known = new Set(stored.map((placed) => callId(placed.case)));
  const starter = (flags.starter ? starterCases() : [])
    .map((item, index): PlacedCase => ({ source: `starter:${index + 1}`, case: item }))
    .filter((placed) => !known.has(callId(placed.case)));
  const cases = [...stored, ...starter];
  if (cases.length === 0)
    throw new UsageError(`${paths.join(', ')} holds no cases. Make some with: hookreplay capture`);

  for (const { source, case: item } of stored) {
    const trouble = versionTrouble(item);
    if (trouble)
      process.stderr.write(`${printable(`warning: ${(await scrubFor({ source }, flags)).source}: ${trouble}`)}\n`);
  }

  const warnings = new Warnings();
  const choice = plan.policies[0] as PolicyChoice;
  const runner = new CaseRunner(
    choice,
    plan,
    warnings,
    stored.map((placed) => placed.case),
  );
  const { results, accepted, health } = await testCases(runner, cases, flags.jobs ?? availableParallelism());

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
  process.exitCode = failing(report).length > 0 ? 1 : 0;
  if (junit) writeOutput(junit, toJunit(await shared(report, flags)));
  if (flags.github) await printInGithub(report, warnings.list(), flags);
  else await printResult(report, warnings.list(), flags, testPage);
}

/** CI keeps and publishes its reports, so they hold no more than Markdown does. */
function shared(report: TestReport, flags: Flags): Promise<TestReport> {
  return scrubFor(report, { ...flags, markdown: true });
}

async function printInGithub(report: TestReport, warnings: Warning[], flags: Flags): Promise<void> {
  const { GITHUB_STEP_SUMMARY, GITHUB_WORKSPACE = '.' } = process.env;
  const safe = await shared(report, flags);
  if (GITHUB_STEP_SUMMARY) appendFileSync(GITHUB_STEP_SUMMARY, `${toMarkdown(testPage(safe))}\n`);
  // The runner obeys a line that starts with `::`, and the page quotes cases and hooks.
  const token = randomUUID();
  process.stdout.write(`${[...annotations(report, safe, GITHUB_WORKSPACE), `::stop-commands::${token}`].join('\n')}\n`);
  await printResult(report, warnings, flags, testPage);
  process.stdout.write(`::${token}::\n`);
}
