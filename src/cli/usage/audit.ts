import { type Command, Option } from 'commander';
import { GROUPINGS } from '../../breakdown/groupings.ts';
import { wholeNumber } from '../flag-values.ts';
import { replaying } from './declare.ts';

export function declareAudit(program: Command): void {
  replaying(
    program,
    'audit',
    'why it cost that much, by cause and by session',
    () => import('../commands/audit.ts'),
    true,
  )
    .addOption(new Option('--by <grouping>', 'regroup the bill').choices(GROUPINGS))
    .option('--compare', 'set the selected days beside those before, and split the change')
    .option('--details', 'add the long lists: prompt parts, calls, files and cache misses')
    .option('--html <file>', 'also write a self-contained page to share')
    .option('--top <n>', 'how many rows each long list shows (default: 5)', wholeNumber(0));
  replaying(
    program,
    'explore',
    'browse sessions, their contexts and their calls',
    () => import('../commands/explore.ts'),
  );
}
