import { type Command, Option } from 'commander';
import { DEFAULT_ASSUMPTIONS } from '../../simulator/assumptions.ts';
import { repeated, wholeNumber } from '../flag-values.ts';
import { withHistory, withJobs, withOutput, withPolicy } from '../flags.ts';
import { ANY_POLICY, command } from './declare.ts';

const TEST_HELP = `
A case file has one case a line:
  {"version":3,"tool":"Bash","input":{"command":"rm -rf /"},"expect":"deny"}
  {"version":3,"event":"SessionStart","expectContext":"make check"}

Example:
  hookreplay test cases.ndjson --policy ./hook.sh --watch`;

export function declareTest(program: Command): void {
  const capture = command(
    program,
    'capture',
    'save what a hook did in your history as test cases',
    () => import('../commands/capture.ts'),
  )
    .requiredOption('--out <file>', 'the case file; its cases are kept')
    .option('--near-misses <n>', 'how many harmless near misses to sample', wholeNumber(0), 25)
    .option('--examples <n>', 'how many to sample of each: rewrites, approvals, added context', wholeNumber(0), 25)
    .addHelpText('after', '\nExample:\n  hookreplay capture --policy ./hook.sh --out cases.ndjson');
  withOutput(withPolicy(withJobs(withHistory(capture)), ANY_POLICY));

  const test = command(
    program,
    'test',
    'run cases against a policy; exits 1 on any difference',
    () => import('../commands/test.ts'),
  )
    .argument('[cases...]', 'case files')
    .option('--starter', 'run the starter pack; with a case file and --update, add it to that file')
    .option('--update', 'accept the differences')
    .addOption(new Option('--watch', 'run again when the hook or the cases change').conflicts(['update', 'github']))
    .option('--junit <file>', 'also write JUnit XML')
    .option('--github', "in GitHub Actions: also annotate failing cases, and write the job's summary")
    .addHelpText('after', TEST_HELP);
  withOutput(withPolicy(withJobs(test), ANY_POLICY), true);

  command(program, 'plugin', 'export a policy as a Claude Code plugin', () => import('../commands/plugin.ts'))
    .requiredOption('--policy <policy>', 'a built-in or a .policy.ts file, with options; join several with +', repeated)
    .option('--out <dir>', 'where to write the plugin')
    .option('--name <name>', 'its name; plugins of different names can be installed together', 'hookreplay')
    .option('--worker <model>', `the model of a shunt's reader (default: ${DEFAULT_ASSUMPTIONS.worker}, as in replay)`)
    .option('--prices <file>', 'a JSON file that prices a model unknown to hookreplay')
    .addHelpText('after', '\nExample:\n  hookreplay plugin --policy haiku-shunt --name my-shunt --out my-shunt');
}
