import { type Command, Option } from 'commander';
import { GROUPINGS } from '../../breakdown/groupings.ts';
import { wholeNumber } from '../flag-values.ts';
import { replaying } from './declare.ts';

const AUDIT_EXAMPLES = `
Examples:
  hookreplay audit --last 30d               the bill, why, and what to do
  hookreplay audit --by prompt --top 10     the ten dearest things you asked for
  hookreplay audit --last 5h --by block     why you hit your limit
  hookreplay audit ann/ bo/ --by source     one folder a person, each with a step`;

const EXPLORE_EXAMPLES = `
Example:
  hookreplay explore --last 7d              then press ? for the keys`;

export function declareAudit(program: Command): void {
  replaying(
    program,
    'audit',
    'why it cost that much, by cause, session and prompt',
    () => import('../commands/audit.ts'),
    true,
  )
    .addOption(new Option('--by <grouping>', 'regroup the bill').choices(GROUPINGS))
    .option('--compare', 'set the selected period beside the one before, and split the change')
    .option('--details', 'add the long lists: prompts, calls, files and cache misses')
    .option('--html <file>', 'also write a self-contained page to share')
    .option('--top <n>', 'show only this many of the dearest rows of each list or grouping', wholeNumber(0))
    .addHelpText('after', AUDIT_EXAMPLES);
  replaying(
    program,
    'explore',
    'browse sessions, their prompts and their calls',
    () => import('../commands/explore.ts'),
  ).addHelpText('after', EXPLORE_EXAMPLES);
}
