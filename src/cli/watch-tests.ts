import { UsageError } from '../base/usage-error.ts';
import { policyFiles } from '../features/test/policy-files.ts';
import { watch } from '../features/test/watch.ts';
import type { Plan } from '../record/plan.ts';
import { printableLines } from '../render/printable.ts';

const CLEAR_SCREEN = '\x1b[2J\x1b[H';

/** Tests again whenever the cases or the policy change. A file that is half written is reported, and watched on. */
export async function watchTests(
  paths: string[],
  planNow: () => Promise<Plan>,
  test: (plan: Plan) => Promise<void>,
): Promise<never> {
  const hooksOf = ({ policies, hooks }: Plan): string[] => [
    ...policies.flatMap(({ parts }) => parts.flatMap((part) => policyFiles(part, hooks))),
    ...(hooks.projectFiles ?? []),
  ];
  let hooks = hooksOf(await planNow());
  return watch(
    () => ({ files: paths, hooks }),
    async () => {
      if (process.stdout.isTTY) process.stdout.write(CLEAR_SCREEN);
      try {
        const plan = await planNow();
        hooks = hooksOf(plan);
        await test(plan);
      } catch (error) {
        if (!(error instanceof UsageError)) throw error;
        process.stderr.write(`hookreplay: ${printableLines(error.message)}\n`);
      }
      const time = new Date().toTimeString().slice(0, 8);
      process.stderr.write(`\n Ran at ${time}. Waiting for a change to the hook or the cases; Ctrl-C stops.\n`);
    },
  );
}
