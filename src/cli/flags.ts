import { type Command, Option } from 'commander';
import { SUMMARY_COST_USD } from '../record/plan.ts';
import type { Asked, Audience } from '../setup/asked.ts';
import { DEFAULT_ASSUMPTIONS } from '../simulator/assumptions.ts';
import { decimal, existingFile, repeated, wholeNumber } from './flag-values.ts';
import { withHookFlags } from './hook-flags.ts';

export interface OutputFlags extends Audience {
  json?: boolean;
}

export interface ReplayFlags extends OutputFlags, Asked {
  top?: number;
}

function withPaths(command: Command): Command {
  return command.argument('[paths...]', "transcript files, folders, or - for stdin (default: Claude Code's history)");
}

export function withSelection(command: Command): Command {
  return command
    .optionsGroup('What to read:')
    .option('--since <date>', 'first day, as YYYY-MM-DD')
    .option('--until <date>', 'last day, as YYYY-MM-DD')
    .option('--last <span>', 'the last hours, days or weeks, such as 5h, 30d or 2w')
    .option('--timezone <zone>', "where days begin, such as Europe/Paris (default: this machine's)")
    .option('--project <text>', 'only projects whose path holds this; . is this folder')
    .option('--session <id>', 'only the session whose id starts with this')
    .option('--prices <file>', 'a JSON file that adds to or overrides the built-in prices');
}

export function withHistory(command: Command): Command {
  return withSelection(withPaths(command)).option('--demo', 'use the bundled sample transcripts');
}

export function withBaseline(command: Command): Command {
  return command.option(
    '--settings <file>',
    'count savings on top of this settings.json (default: yours for your own history, else none)',
    existingFile,
  );
}

export function withJobs(command: Command): Command {
  return command
    .option('--jobs <n>', 'how many to replay at once (default: by cores and size)', wholeNumber(1, 256))
    .option('--no-cache', 'read every transcript again, and keep nothing');
}

export function withPolicy(command: Command, about: string): Command {
  return withHookFlags(command.optionsGroup('Policies:').option('--policy <policy>', about, repeated));
}

export function withWorker(command: Command, usual = `a plugin's own, or ${DEFAULT_ASSUMPTIONS.worker}`): Command {
  return command
    .optionsGroup('Assumptions:')
    .option('--worker <model>', `the model that a read is delegated to (default: ${usual})`)
    .option('--worker-floor <tokens>', "a worker's fixed prompt", wholeNumber(0), DEFAULT_ASSUMPTIONS.workerFloor)
    .option('--answer-tokens <tokens>', "a worker's answer", wholeNumber(0), DEFAULT_ASSUMPTIONS.answerTokens);
}

export function withAssumptions(command: Command): Command {
  return withWorker(command)
    .option(
      '--page-share <share>',
      'how often the model pages through a denied file (default: 1/4, or as observed)',
      decimal(1),
    )
    .option('--window-lines <n>', 'lines in a window', wholeNumber(1), DEFAULT_ASSUMPTIONS.windowLines)
    .option(
      '--refetch <share>',
      'how often the model goes back after a lossy replacement',
      decimal(1),
      DEFAULT_ASSUMPTIONS.refetch,
    )
    .option(
      '--summary-cost <dollars>',
      `what each added summary must save before a smaller window is advised (default: ${SUMMARY_COST_USD})`,
      decimal(1000),
    );
}

export function withOutput(command: Command, markdown = false): Command {
  command.optionsGroup('Output:').option('--json', 'print JSON');
  if (markdown)
    command
      .addOption(new Option('--markdown', 'print Markdown').conflicts('json'))
      .option('--titles', 'keep session titles and prompts in Markdown and HTML');
  return command.option('--redact', 'replace commands, paths and project names with stable labels');
}
