import type { Command } from 'commander';
import { withAssumptions, withPolicy } from '../flags.ts';
import { ANY_POLICY, command } from './declare.ts';

const EXAMPLES = `
Examples:
  hookreplay explain session.jsonl:12 --policy ./hook.sh
  hookreplay explain toolu_01AbC --policy haiku-shunt
  hookreplay explain cases.ndjson:3 --policy ./hook.sh --keep`;

export function declareExplain(program: Command): void {
  const explain = command(
    program,
    'explain',
    'what a hook was given at one call, and what it answered',
    () => import('../commands/explain.ts'),
  )
    .argument('[where]', "a transcript's or a case file's FILE:LINE, or a tool-use id")
    .argument('[paths...]', "where to look for an id (default: Claude Code's history)")
    .option('--demo', 'look in the bundled sample transcripts')
    .option('--prices <file>', 'a JSON file that adds to or overrides the built-in prices')
    .option('--alone', "skip the session's earlier calls, which a hook with state may need")
    .option('--keep', 'leave the scratch tree, and print a command that runs the hook there')
    .option('--again <folder>', 'run the hook again in a tree that --keep left');
  withAssumptions(withPolicy(explain, ANY_POLICY))
    .optionsGroup('Output:')
    .option('--json', 'print JSON')
    .addHelpText('after', EXAMPLES);
}
