import { type Command, Option } from 'commander';
import { repeated } from '../flag-values.ts';
import { withAssumptions, withHistory, withJobs, withOutput, withSelection } from '../flags.ts';
import { command } from './declare.ts';

export function declareApply(program: Command): void {
  const apply = command(
    program,
    'apply',
    'make the recommended change to your settings',
    () => import('../commands/apply.ts'),
  )
    .option('--policy <policy>', 'this in place of the recommendation; join several with +', repeated)
    .option('--settings <file>', "the file to change (default: your Claude Code's settings.json)")
    .option('--out <dir>', "where to write a hook's plugin (default: in hookreplay's data folder)")
    .option('--dry-run', 'show the change, and do not make it')
    .option('--yes', 'go ahead without asking')
    .addOption(new Option('--undo', 'take back the latest apply').conflicts(['policy', 'out', 'demo']))
    .option('--json', 'print JSON')
    .addHelpText(
      'after',
      '\nExamples:\n  hookreplay apply\n  hookreplay apply --policy compact:window=250000+cache-ttl:main=1h --dry-run\n  hookreplay apply --undo',
    );
  withAssumptions(withJobs(withHistory(apply)));
  const verify = command(
    program,
    'verify',
    'whether what you applied has worked',
    () => import('../commands/verify.ts'),
  )
    .argument('[paths...]', "transcript files or folders (default: Claude Code's history)")
    .option('--settings <file>', 'only the changes made to this file')
    .addHelpText('after', '\nExample:\n  hookreplay verify');
  withOutput(withJobs(withSelection(verify)), true);
}
