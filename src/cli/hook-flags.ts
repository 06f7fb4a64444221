import { type Command, Option } from 'commander';
import { DEFAULT_ASSUMPTIONS } from '../simulator/assumptions.ts';
import { repeated, wholeNumber } from './flag-values.ts';

export interface HookFlags {
  env?: string[];
  events?: string[];
  projectFile?: string[];
  guard?: boolean;
  leakLines?: number;
  leakBytes?: number;
  sandbox?: boolean;
  yes?: boolean;
  /** Set by `test`, which CI runs: where no sandbox can start, what was named still runs unasked. */
  testing?: boolean;
}

export function withHookFlags(command: Command): Command {
  return command
    .optionsGroup('Policies:')
    .option('--env <key=value>', 'add to the environment of your hooks; repeats', repeated)
    .option('--events <names>', 'also run Stop, SubagentStop or SessionEnd hooks', repeated)
    .option('--project-file <path>', 'copy a file or folder into the project that your hooks see; repeats', repeated)
    .option('--no-sandbox', 'let hooks and filters write anywhere and use the network, as a .policy.ts always can')
    .option('--yes', 'go ahead without asking')
    .option(
      '--leak-lines <n>',
      `the threshold by which your own hook leaks (default: ${DEFAULT_ASSUMPTIONS.leakLines})`,
      wholeNumber(1),
    )
    .option('--leak-bytes <n>', `the same in bytes (default: ${DEFAULT_ASSUMPTIONS.leakBytes})`, wholeNumber(1))
    .addOption(
      new Option('--guard', 'your hook is not about file sizes, so nothing leaks past it').conflicts([
        'leakLines',
        'leakBytes',
      ]),
    );
}
