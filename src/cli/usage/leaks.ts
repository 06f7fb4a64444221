import type { Command } from 'commander';
import { wholeNumber } from '../flag-values.ts';
import { replaying } from './declare.ts';
import { withQuick } from './quick.ts';

export function declareLeaks(program: Command): void {
  const leaks = replaying(
    program,
    'leaks',
    'what got past a policy, by shape, and its needless denials',
    () => import('../commands/leaks.ts'),
    true,
  ).option('--top <n>', 'list only the dearest (default: all)', wholeNumber(0));
  withQuick(leaks).addHelpText('after', '\nExample:\n  hookreplay leaks --policy ./hook.sh --quick');
  replaying(program, 'calls', 'one NDJSON row for each tool call', () => import('../commands/calls.ts')).addHelpText(
    'after',
    "\nExample:\n  hookreplay calls --last 7d | jq 'select(.tokens > 5000)'",
  );
}
