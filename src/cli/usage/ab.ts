import { type Command, Option } from 'commander';
import { decimal, repeated, wholeNumber } from '../flag-values.ts';
import { withHistory, withJobs, withOutput, withSelection } from '../flags.ts';
import { command } from './declare.ts';

const HTML = ['--html <file>', 'also write a self-contained page to share'] as const;

export function declareAb(program: Command): void {
  const ab = command(
    program,
    'ab',
    'measure a change with real runs: cost, and passing work',
    () => import('../commands/ab.ts'),
  )
    .hook('preSubcommand', handOver)
    .argument('[dir]', 'the results of ab run')
    .option('--yes', "replay an arm's own hook or policy file too, for its prediction")
    .optionsGroup('Runs that you made yourself:')
    .option('--control <path>', 'runs without the change: transcripts, stream logs or result files', repeated)
    .option('--treatment <path>', 'runs with it; repeat the pair of flags for each campaign', repeated)
    .addHelpText(
      'after',
      "\nExample:\n  hookreplay ab init --model sonnet --from-commits 3 --check 'npm test'\n  hookreplay ab run experiment.json --out results\n  hookreplay ab results --html answer.html",
    );
  withOutput(withJobs(withSelection(ab)), true).option(...HTML);

  const init = command(
    ab,
    'init',
    'write an experiment, and say what it would cost and could show',
    () => import('../commands/ab-init.ts'),
  )
    .option('--out <file>', 'where to write it', 'experiment.json')
    .option('--runs <n>', 'for each task and arm', wholeNumber(1, 1000), 6)
    .option('--budget <usd>', 'the most that it may spend (default: twice the likely cost)', decimal(100_000))
    .optionsGroup("Arms, each set against what you have now (default: from the report's advice):")
    .option('--policy <policy>', 'a setting, a built-in hook, or your own hook or plugin; repeats', repeated)
    .option('--model <model>', 'such as sonnet; repeats', repeated)
    .option('--effort <level>', 'low, medium, high, xhigh or max; repeats', repeated)
    .option('--yes', 'replay your own hook for its prediction without asking')
    .optionsGroup('Tasks (default: a blank one to fill in):')
    .option('--from-commits <n>', 'draft so many from recent commits that changed code and tests', wholeNumber(1, 100))
    .addOption(new Option('--prompt <text>', 'one task, in your own words').conflicts('fromCommits'))
    .option('--check <command>', 'what passes once the work is done, such as npm test')
    .option('--setup <command>', 'what a fresh copy needs first, such as npm ci')
    .option('--repo <folder>', 'the repository (default: this one)')
    .addOption(
      new Option('--starter', 'make a sample project with one task').conflicts([
        'fromCommits',
        'prompt',
        'check',
        'setup',
        'repo',
      ]),
    )
    .addHelpText(
      'after',
      "\nExample:\n  hookreplay ab init --effort low --from-commits 3 --check 'npm test' --setup 'npm ci'",
    );
  withJobs(withHistory(init)).optionsGroup('Output:').option('--json', 'print JSON');

  const run = command(
    ab,
    'run',
    'run an experiment with Claude Code, or resume it; this spends money',
    () => import('../commands/ab-run.ts'),
  )
    .argument('[file]', 'the experiment', 'experiment.json')
    .option('--out <dir>', 'where the results go (default: FILE-results, beside the file)')
    .option('--dry-run', 'show the plan and prove the arms and checks, which is free')
    .option('--yes', 'go ahead without asking')
    .option('--jobs <n>', 'how many runs at once', wholeNumber(1, 32), 1)
    .option('--claude <path>', 'the Claude Code to run', 'claude')
    .option('--prices <file>', 'a JSON file that adds to or overrides the built-in prices')
    .addHelpText('after', '\nExample:\n  hookreplay ab run experiment.json --out results --dry-run');
  withOutput(run, true).option(...HTML);
}

/** Commander gives `ab` the flags that it shares with a subcommand, wherever they stand. */
function handOver(ab: Command, sub: Command): void {
  for (const option of ab.options) {
    const name = option.attributeName();
    if (ab.getOptionValueSource(name) !== 'cli') continue;
    if (!sub.options.some(({ long }) => long === option.long)) sub.error(`error: unknown option '${option.long}'`);
    sub.setOptionValueWithSource(name, ab.getOptionValue(name), 'cli');
  }
}
