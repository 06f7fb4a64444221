import { type Command, Option } from 'commander';
import { UsageError } from '../base/usage-error.ts';
import { DEFAULT_ASSUMPTIONS } from '../simulator/assumptions.ts';
import { type HookEvent, OPTIONAL_EVENTS, USUAL_EVENTS } from '../user-hooks/hook-source.ts';
import { repeated, wholeNumber } from './flag-values.ts';

export function withHookFlags(command: Command): Command {
  const projectFiles = new Option(
    '--project-file <path>',
    'copy a file or folder into the project that your hooks see; repeats',
  ).argParser(repeated);
  projectFiles.attributeName = () => 'projectFiles';
  return command
    .optionsGroup('Policies:')
    .option('--env <key=value>', 'add to the environment of your hooks; repeats', addVariable)
    .option(
      '--events <names>',
      'also run Stop, SubagentStop or SessionEnd hooks; for a script by itself, the events that it gets',
      addEvents,
    )
    .option('--matcher <tools>', "for a script by itself, the tools that it gets, such as 'Read|Bash' (default: all)")
    .addOption(projectFiles)
    .option('--no-sandbox', 'let hooks and filters write anywhere and use the network, as a .policy.ts always can')
    .option('--yes', 'go ahead without asking')
    .option(
      '--leak-lines <n>',
      `the threshold by which your own hook leaks (default: ${DEFAULT_ASSUMPTIONS.leakLines})`,
      wholeNumber(1),
    )
    .option('--leak-bytes <n>', `the same in bytes (default: ${DEFAULT_ASSUMPTIONS.leakBytes})`, wholeNumber(1))
    .addOption(
      new Option('--guard', 'your hook is not about file sizes, so nothing leaks past it').conflicts([
        'leakLines',
        'leakBytes',
      ]),
    );
}

// Commander's own kind of error would print the value, which may be a secret.
function addVariable(pair: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, key, value = ''] = /^([A-Za-z_]\w*)=(.*)$/s.exec(pair) ?? [];
  if (key === undefined) throw new UsageError('--env takes KEY=VALUE.');
  return { ...earlier, [key]: value };
}

function addEvents(names: string, earlier: HookEvent[] = []): HookEvent[] {
  const known = [...USUAL_EVENTS, ...OPTIONAL_EVENTS];
  const events = names.split(',').map((name) => {
    const event = known.find((each) => each.toLowerCase() === name.trim().toLowerCase());
    if (event) return event;
    throw new UsageError(`--events takes ${OPTIONAL_EVENTS.join(', ')}, joined by commas, and not "${name}".`);
  });
  return [...earlier, ...events];
}
