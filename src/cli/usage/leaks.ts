import type { Command } from 'commander';
import { wholeNumber } from '../flag-values.ts';
import { replaying } from './declare.ts';

export function declareLeaks(program: Command): void {
  replaying(
    program,
    'leaks',
    'what got past a policy, by shape, and its needless denials',
    () => import('../commands/leaks.ts'),
    true,
  ).option('--top <n>', 'list only the dearest (default: all)', wholeNumber(0));
  replaying(program, 'calls', 'one NDJSON row for each tool call', () => import('../commands/calls.ts'));
}
