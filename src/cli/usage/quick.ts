import { type Command, Option } from 'commander';
import { wholeNumber } from '../flag-values.ts';

export interface QuickFlags {
  quick?: boolean;
  sample?: number;
  seed: number;
}

export function withQuick(
  command: Command,
  aboutSample = 'with --quick, replay this many calls however long it takes',
): Command {
  return command
    .optionsGroup('Sampling:')
    .addOption(
      new Option('--quick', 'try a hook on a sample of calls in about five seconds: counts, but no bill').conflicts([
        'live',
        'details',
      ]),
    )
    .option('--sample <n>', aboutSample, wholeNumber(1, 1000))
    .option('--seed <n>', 'which sample to draw', wholeNumber(0), 1);
}
