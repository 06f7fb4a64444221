import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { declareAb } from './usage/ab.ts';
import { declareApply } from './usage/apply.ts';
import { declareAudit } from './usage/audit.ts';
import { declareLeaks } from './usage/leaks.ts';
import { declareReport } from './usage/report.ts';
import { declareTest } from './usage/test.ts';

export function createProgram(): Command {
  const program = new Command('hookreplay')
    .description(
      'Replay Claude Code transcripts through cost-cutting hooks, offline, and see the actual bill beside the simulated one.',
    )
    .version(manifest.version)
    .exitOverride()
    .addHelpText(
      'after',
      '\nStart with `hookreplay --demo`, or with `hookreplay` for your own history.\nThe flags of a command: `hookreplay help report`.',
    );
  for (const declare of [declareReport, declareAudit, declareLeaks, declareAb, declareTest, declareApply])
    declare(program);
  for (const each of program.commands) {
    const flags = each.options.map(({ long }) => long).join(', ');
    each.showHelpAfterError(`hookreplay ${each.name()} takes: ${flags}, --help`);
  }
  return program;
}
