import type { Command } from 'commander';
import { repeated } from '../flag-values.ts';
import { withJobs, withOutput, withSelection } from '../flags.ts';
import { command } from './declare.ts';

export function declareAb(program: Command): void {
  const ab = command(program, 'ab', 'judge a real experiment', () => import('../commands/ab.ts'))
    .requiredOption('--control <path>', 'runs without the hook: transcripts, stream logs or result files', repeated)
    .requiredOption('--treatment <path>', 'runs with it; repeat the pair of flags for each campaign', repeated);
  withOutput(withJobs(withSelection(ab)));
}
