import type { Command } from 'commander';
import { withAssumptions, withBaseline, withHistory, withJobs, withOutput, withPolicy } from '../flags.ts';

/** Each command's code is loaded only when it runs, which keeps `--help` quick. */
type Loader = () => Promise<{ run: (...args: never[]) => Promise<void> }>;

export const ANY_POLICY =
  'a built-in, a+b, filter:COMMAND, a .policy.ts file, or your hook script, settings file or plugin folder';

export function command(parent: Command, name: string, about: string, load: Loader): Command {
  return parent
    .command(name, { isDefault: name === 'report' })
    .description(about)
    .action(async (...args) => (await load()).run(...(args as never[])));
}

/** A command that replays a history through policies. */
export function replaying(parent: Command, name: string, about: string, load: Loader, markdown = false): Command {
  const reading = withBaseline(withJobs(withHistory(command(parent, name, about, load))));
  return withOutput(withAssumptions(withPolicy(reading, `${ANY_POLICY}; repeats`)), markdown);
}
