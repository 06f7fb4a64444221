import { AssertionError } from 'node:assert';
import * as z from 'zod';
import { UsageError } from '../base/usage-error.ts';
import { Warnings } from '../base/warnings.ts';
import { asMeant, type Case, type CaseDecision, caseName, eventOf, versionTrouble } from '../cases/case.ts';
import { readCaseFile } from '../cases/case-file.ts';
import { CaseRunner } from '../cases/case-runner.ts';
import type { CaseRun } from '../cases/run-case.ts';
import { starterCases } from '../cases/starter.ts';
import { judge, type PlacedCase } from '../features/test/test-cases.ts';
import { cautions, explainFailure, titleOf } from '../features/test/test-report.ts';
import { type PolicyChoice, withOptions } from '../policies/parse-policy.ts';
import { makePlan } from '../setup/make-plan.ts';
import { checkKeys, HOOK_OPTIONS } from './check-options.ts';
import { choosePolicy, type PolicyInput } from './choose-policy.ts';
import type { TestCase, TesterOptions, Tests } from './tester-options.ts';
import { asTestCall, OPTIONS, toCase } from './to-case.ts';

type Test = PlacedCase & Pick<TestCase, 'options' | 'reason' | 'message'> & { title: string };

const DECISIONS: CaseDecision[] = ['allow', 'deny', 'ask', 'block'];
const TESTS = {
  files: z.record(z.string(), z.unknown()),
  options: OPTIONS,
  allow: z.array(z.unknown()),
  deny: z.array(z.unknown()),
  ask: z.array(z.unknown()),
  block: z.array(z.unknown()),
  caseFiles: z.array(z.string()),
  starter: z.boolean(),
} satisfies Record<keyof Tests, z.ZodType>;

/** Declares a test for each call that a policy must allow or deny, in the manner of ESLint's RuleTester. */
export class PolicyTester {
  readonly #options: TesterOptions;

  constructor(options: TesterOptions = {}) {
    checkKeys(options, { describe: z.function(), it: z.function(), ...HOOK_OPTIONS }, 'PolicyTester');
    this.#options = options;
  }

  /** `policy` is a `definePolicy`, or whatever `--policy` takes, such as the path of a hook script. */
  run(name: string, policy: PolicyInput, tests: Tests): void {
    const globals = globalThis as TesterOptions;
    const { describe = globals.describe, it = globals.it, ...hooks } = this.#options;
    if (!describe || !it)
      throw new UsageError("Pass your test runner's functions: new PolicyTester({ describe, it }).");
    checkKeys(tests, TESTS, name);
    const choice = withOptions(choosePolicy(policy, 'The second argument of run()'), tests.options ?? {});
    const groups = groupsOf(tests).filter(([, members]) => members.length > 0);
    if (groups.length === 0)
      throw new UsageError(`${name} has no cases. Give allow, deny, ask, block, caseFiles or starter.`);

    const cases = groups.flatMap(([, members]) => members.map((test) => test.case));
    const warnings = new Warnings();
    const runnerOf = async (chosen: PolicyChoice): Promise<CaseRunner> =>
      new CaseRunner(chosen, await makePlan({ ...hooks, testing: true }, [chosen]), warnings, cases);
    let usual: Promise<CaseRunner> | undefined;
    const said = new Set<string>();
    const runTest = async (test: Test): Promise<void> => {
      usual ??= runnerOf(choice);
      const runner = await (test.options ? runnerOf(withOptions(choice, test.options)) : usual);
      const run = await runner.run(test.case);
      const notes = [
        ...warnings.list().map(({ message, sources }) => `${message}: ${sources[0]}`),
        ...cautions(run.health),
      ];
      for (const note of notes) if (!said.has(note) && said.add(note)) console.warn(`hookreplay: ${note}`);
      check({ ...test, case: runner.local(test.case) }, run);
    };
    describe(name, () => {
      for (const [title, members] of groups)
        describe(title, () => {
          for (const test of members) it(test.title, () => runTest(test));
        });
    });
  }
}

function groupsOf({ files, caseFiles = [], starter, ...lists }: Tests): [string, Test[]][] {
  const written = (expect: CaseDecision): Test[] =>
    (lists[expect] ?? []).map(asTestCall).map((test: TestCase, at) => {
      const source = `${expect}[${at}]`;
      const item = toCase(test, expect, files, source);
      return {
        source,
        case: item,
        title: titleFor(item),
        options: test.options,
        reason: test.reason,
        message: test.message,
      };
    });
  const pack = (starter ? starterCases() : []).map((item, at) => ({
    source: `starter:${at + 1}`,
    case: item,
    title: `${item.expect}: ${caseName(item)}`,
  }));
  return [
    ...DECISIONS.map((expect): [string, Test[]] => [expect, written(expect)]),
    ...caseFiles.map((path): [string, Test[]] => [path, stored(path)]),
    ['starter', pack],
  ];
}

function stored(path: string): Test[] {
  const { cases } = readCaseFile(path);
  if (cases.length === 0) throw new UsageError(`${path} holds no cases. Make some with: hookreplay capture`);
  return cases.map(({ line, case: item }) => {
    const source = `${path}:${line}`;
    const trouble = versionTrouble(item);
    if (trouble) throw new UsageError(`${source}: ${trouble}.`);
    return { source, case: item, title: `line ${line}: ${titleFor(item)}` };
  });
}

function titleFor(item: Case): string {
  return titleOf({ caseName: caseName(item), event: eventOf(item), branch: asMeant(item).branch });
}

function check(test: Test, run: CaseRun): void {
  const result = judge(test, run);
  const { reason, message = '' } = run.decision;
  const fail = (problem: string, actual?: unknown, expected?: unknown): never => {
    throw new AssertionError({ message: `${test.source}: ${problem}`, actual, expected, stackStartFn: check });
  };
  const { error, difference, status } = result;
  if (error) fail(explainFailure(result));
  if (difference?.field === 'expectOutput') fail(explainFailure(result), run.shown, test.case.expectOutput);
  if (difference) fail(explainFailure(result), difference.actualLine, difference.expectedLine);
  if (status !== 'passed') fail(explainFailure(result), result.actual, result.expected);
  if (test.reason !== undefined && test.reason !== reason)
    fail(`expected the reason ${test.reason}, got ${reason}`, reason, test.reason);
  const wanted = test.message;
  if (wanted !== undefined && !(typeof wanted === 'string' ? message.includes(wanted) : message.search(wanted) >= 0))
    fail(`expected a message with ${wanted}, got "${message}"`, message, String(wanted));
}
