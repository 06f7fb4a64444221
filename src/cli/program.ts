import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { declareAb } from './usage/ab.ts';
import { declareApply } from './usage/apply.ts';
import { declareAudit } from './usage/audit.ts';
import { declareExplain } from './usage/explain.ts';
import { declareLeaks } from './usage/leaks.ts';
import { declareReport } from './usage/report.ts';
import { declareTest } from './usage/test.ts';

/** Every command under its job, each with an example. */
const JOBS: Record<string, Record<string, string>> = {
  'Understand your bill': { audit: '--last 30d', explore: '--last 7d', calls: '--session 6a61' },
  'Decide what to change': {
    report: '--last 30d',
    sweep: '--policy compact',
    breakeven: '--model opus',
    policies: '',
    ab: 'init --model sonnet',
  },
  'Change it': { apply: '--dry-run', verify: '', plugin: '--policy curator-plus --out my-plugin' },
  'Test a hook': {
    test: '--starter --policy ./hook.sh',
    capture: '--policy ./hook.sh --out cases.ndjson',
    leaks: '--policy ./hook.sh --quick',
    explain: 'session.jsonl:12 --policy ./hook.sh',
    diff: './old.sh ./new.sh',
  },
};

function overview(program: Command): string {
  const jobs = Object.entries(JOBS).map(([job, examples]) => {
    const rows = Object.entries(examples).map(([name, example]) => {
      const about = program.commands.find((command) => command.name() === name)?.description();
      return `  ${name.padEnd(11)}${about}\n${' '.repeat(15)}${`hookreplay ${name} ${example}`.trim()}\n`;
    });
    return `${job}:\n${rows.join('')}\n`;
  });
  return `Usage: hookreplay [command] [paths...] [flags]

Find what would really cut your Claude Code bill, from your own sessions.
Start with \`hookreplay\`, or see a sample with \`hookreplay --demo\`.

${jobs.join('')}Flags: \`hookreplay help report\`. The version: \`hookreplay --version\`.
`;
}

export function createProgram(): Command {
  const program = new Command('hookreplay').version(manifest.version).exitOverride();
  program.helpInformation = () => overview(program);
  for (const declare of [
    declareReport,
    declareAudit,
    declareLeaks,
    declareAb,
    declareTest,
    declareExplain,
    declareApply,
  ])
    declare(program);
  // Commander's own `help` stops at the first word.
  program
    .helpCommand(false)
    .command('help [command...]')
    .action((names: string[]) => {
      const found = names.reduce(
        (parent, name) => parent.commands.find((each) => each.name() === name) ?? parent,
        program,
      );
      found.help({ error: found.name() !== (names.at(-1) ?? program.name()) });
    });
  for (const each of program.commands) {
    const flags = each.options.map(({ long }) => long).join(', ');
    each.showHelpAfterError(`hookreplay ${each.name()} takes: ${flags}, --help`);
  }
  return program;
}
