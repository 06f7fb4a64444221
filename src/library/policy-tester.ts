import { AssertionError } from 'node:assert';
import * as z from 'zod';
import { UsageError } from '../base/usage-error.ts';
import { Warnings } from '../base/warnings.ts';
import { caseName, needsVersion2 } from '../cases/case.ts';
import { readCaseFile } from '../cases/case-file.ts';
import { type CaseRun, runCase } from '../cases/run-case.ts';
import { starterCases } from '../cases/starter.ts';
import { makePlan } from '../cli/make-plan.ts';
import { judge, type PlacedCase } from '../features/test/test-cases.ts';
import { describeFailure } from '../features/test/test-page.ts';
import { type PolicyChoice, withOptions } from '../policies/parse-policy.ts';
import type { Policy } from '../policy-contract/policy.ts';
import { loadPolicy } from '../record/load-policy.ts';
import { choosePolicy, type PolicyInput } from './choose-policy.ts';
import type { HookOptions } from './replay-options.ts';
import type { TestCase, TesterOptions, Tests } from './tester-options.ts';
import { asTestCall, OPTIONS, toCase } from './to-case.ts';
import { checkKeys, HOOK_OPTIONS, toFlags } from './to-flags.ts';

type Test = PlacedCase & Pick<TestCase, 'options' | 'reason' | 'message'> & { title: string };

const TESTS = {
  files: z.record(z.string(), z.unknown()),
  options: OPTIONS,
  allow: z.array(z.unknown()),
  deny: z.array(z.unknown()),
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
    if (groups.length === 0) throw new UsageError(`${name} has no cases. Give allow, deny, caseFiles or starter.`);

    let usual: Promise<Policy> | undefined;
    const policyFor = ({ options }: Test): Promise<Policy> => {
      if (options) return load(withOptions(choice, options), hooks);
      usual ??= load(choice, hooks);
      return usual;
    };
    describe(name, () => {
      for (const [title, members] of groups)
        describe(title, () => {
          for (const test of members)
            it(test.title, async () => check(test, await runCase(await policyFor(test), test.case)));
        });
    });
  }
}

function groupsOf({ files, allow = [], deny = [], caseFiles = [], starter }: Tests): [string, Test[]][] {
  const written = (expect: 'allow' | 'deny', cases: (string | TestCase)[]): Test[] =>
    cases.map(asTestCall).map((test: TestCase, at) => {
      const source = `${expect}[${at}]`;
      const item = toCase(test, expect, files, source);
      return {
        source,
        case: item,
        title: caseName(item),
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
    ['allow', written('allow', allow)],
    ['deny', written('deny', deny)],
    ...caseFiles.map((path): [string, Test[]] => [path, stored(path)]),
    ['starter', pack],
  ];
}

function stored(path: string): Test[] {
  const { cases } = readCaseFile(path);
  if (cases.length === 0) throw new UsageError(`${path} holds no cases. Make some with: hookreplay capture`);
  return cases.map(({ line, case: item }) => {
    const source = `${path}:${line}`;
    if (needsVersion2(item)) throw new UsageError(`${source}: "earlier" and "expectOutput" need "version":2.`);
    return { source, case: item, title: `line ${line}: ${caseName(item)}` };
  });
}

async function load(choice: PolicyChoice, hooks: HookOptions): Promise<Policy> {
  const warnings = new Warnings();
  const { policy } = await loadPolicy(choice, await makePlan(toFlags(hooks), [choice]), warnings);
  for (const { message, sources } of warnings.list()) console.warn(`hookreplay: ${message}: ${sources[0]}`);
  return policy;
}

function check(test: Test, run: CaseRun): void {
  const result = judge(test, run);
  const { reason, message = '' } = run.decision;
  const fail = (problem: string, actual?: unknown, expected?: unknown): never => {
    throw new AssertionError({ message: `${test.source}: ${problem}`, actual, expected, stackStartFn: check });
  };
  if (result.error) fail(`${describeFailure(result)}: ${result.error.output}`);
  if (result.difference) fail(describeFailure(result), run.shown, test.case.expectOutput);
  if (result.status !== 'passed') {
    const hint = result.status === 'fixed' ? '. That is a fix: accept it with hookreplay test --update' : '';
    fail(describeFailure(result) + hint, result.actual, result.expected);
  }
  if (test.reason !== undefined && test.reason !== reason)
    fail(`expected the reason ${test.reason}, got ${reason}`, reason, test.reason);
  const wanted = test.message;
  if (wanted !== undefined && !(typeof wanted === 'string' ? message.includes(wanted) : message.search(wanted) >= 0))
    fail(`expected a message with ${wanted}, got "${message}"`, message, String(wanted));
}
