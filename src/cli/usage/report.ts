import { type Command, Option } from 'commander';
import { decimal, repeated, wholeNumber } from '../flag-values.ts';
import {
  withAssumptions,
  withBaseline,
  withHistory,
  withJobs,
  withOutput,
  withSelection,
  withWorker,
} from '../flags.ts';
import { withHookFlags } from '../hook-flags.ts';
import { ANY_POLICY, command, replaying } from './declare.ts';
import { withQuick } from './quick.ts';

export function declareReport(program: Command): void {
  const report = replaying(
    program,
    'report',
    'what would have saved money (the default command)',
    () => import('../commands/report.ts'),
    true,
  )
    .option('--details', 'add the method: each policy and setting, and what is assumed')
    .option('--html <file>', 'also write a self-contained page to share')
    .option('--top <n>', "how many rows each of the page's lists shows", wholeNumber(0));
  withQuick(
    report,
    'how many calls --quick replays, however long it takes, or outputs --live sends (default: 100, or 20)',
  )
    .option('--live', 'use the network: send a sample of large outputs to the Anthropic API, to measure stage 2')
    .addHelpText(
      'after',
      `
Examples:
  hookreplay                            your history: the bill, and one step
  hookreplay --last 30d --html p.html   the same for a month, with a page to send
  hookreplay --policy ./hook.sh         what your hook would have done, and cost`,
    );
  replaying(program, 'sweep', "the saving at each value of a policy's option", () => import('../commands/sweep.ts'))
    .optionsGroup('Policies:')
    .option('--vary <option=values>', 'such as minLines=200,350,800,2000', repeated)
    .addHelpText(
      'after',
      `
Examples:
  hookreplay sweep --policy compact
  hookreplay sweep --policy haiku-shunt --vary minLines=200,350,800`,
    );

  const breakeven = command(
    program,
    'breakeven',
    'from what size delegating or summarising pays',
    () => import('../commands/breakeven.ts'),
  )
    .argument('[paths...]', 'transcripts from which to measure turns and hit rate')
    .option('--model <model>', 'only this model')
    .option('--turns <n>', 'later turns that carry the text (default: 12, or as measured)', decimal(100_000))
    .option('--hit-rate <share>', 'share of those that hit the cache (default: 0.9, or as measured)', decimal(1))
    .addOption(new Option('--ttl <ttl>', 'the cache lifetime (default: 1h, or as measured)').choices(['5m', '1h']))
    .option('--tokens <n>', 'also price keeping out this many tokens', wholeNumber(0))
    .addHelpText(
      'after',
      `
Examples:
  hookreplay breakeven --model opus --tokens 4500
  hookreplay breakeven --last 30d       with your own turns and hit rate`,
    );
  withOutput(
    withWorker(
      withJobs(withSelection(breakeven).option('--demo', 'use the bundled sample transcripts')),
      'claude-haiku-4-5, as published',
    ),
  );

  const diff = command(
    program,
    'diff',
    'where two policies decide differently; exits 1 if anywhere',
    () => import('../commands/diff.ts'),
  )
    .argument('<old>', ANY_POLICY)
    .argument('<new>', 'the same')
    .addHelpText(
      'after',
      `
Examples:
  hookreplay diff ./old.sh ./new.sh
  hookreplay diff haiku-shunt haiku-shunt:minLines=800 --last 30d`,
    );
  withOutput(withAssumptions(withHookFlags(withBaseline(withJobs(withHistory(diff))))), true).option(
    '--top <n>',
    'how many calls to list of each kind',
    wholeNumber(0),
    20,
  );
  withQuick(diff);

  withOutput(
    command(program, 'policies', 'the built-in policies and their options', () => import('../commands/policies.ts')),
  );
}
