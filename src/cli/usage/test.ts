import type { Command } from 'commander';
import { repeated, wholeNumber } from '../flag-values.ts';
import { withHistory, withJobs, withOutput, withPolicy } from '../flags.ts';
import { ANY_POLICY, command } from './declare.ts';

export function declareTest(program: Command): void {
  const capture = command(
    program,
    'capture',
    'save leaks, denials and near misses as test cases',
    () => import('../commands/capture.ts'),
  )
    .requiredOption('--out <file>', 'the case file; its cases are kept')
    .option('--near-misses <n>', 'how many harmless near misses to sample', wholeNumber(0), 25);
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
    .option('--junit <file>', 'also write JUnit XML');
  withOutput(withPolicy(withJobs(test), ANY_POLICY));

  command(program, 'plugin', 'export a policy as a Claude Code plugin', () => import('../commands/plugin.ts'))
    .requiredOption('--policy <policy>', 'a built-in or a .policy.ts file, with options; join several with +', repeated)
    .option('--out <dir>', 'where to write the plugin');
}
