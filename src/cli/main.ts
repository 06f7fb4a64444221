import { CommanderError } from 'commander';
import { onStopSignal } from '../base/signals.ts';
import { EXIT_USAGE } from '../base/usage-error.ts';
import { removeLeftovers } from '../base/work-folders.ts';
import { printableLines } from '../render/printable.ts';
import { createProgram } from './program.ts';

// Not 1, which tells CI that a regression was found.
const EXIT_FAILURE = 3;
const POLICY_FILE = /\.policy\.m?[jt]s\b/;
// These never print a page, so Ink is not loaded ahead for them. `explore` first has to set Ink's environment.
const WITHOUT_PAGE = ['calls', 'explore', 'help', 'plugin'];

function fail(error: unknown): void {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : EXIT_USAGE;
    return;
  }
  const { name, message, stack } = error instanceof Error ? error : new Error(String(error));
  const text = name === 'UsageError' || name === 'ReplayFailure' ? message : (stack ?? message);
  stop(text, name === 'UsageError' ? EXIT_USAGE : EXIT_FAILURE);
}

function stop(text: string, exitCode: number): void {
  process.stderr.write(`${process.stderr.isTTY ? '\r\x1b[K' : ''}hookreplay: ${printableLines(text)}\n`);
  process.exit(exitCode);
}

/**
 * A reader that has had enough, such as `head`, is no failure. A full disk or a lost terminal is.
 * A command that has more to do than print keeps `process.exitCode` at a failure until it has done it.
 */
function stopOnFailedWrite(stream: NodeJS.WriteStream): void {
  stream.on('error', ({ code, message }: NodeJS.ErrnoException) =>
    code === 'EPIPE' ? process.exit() : stop(`Cannot write the output: ${message}`, EXIT_FAILURE),
  );
}

const program = createProgram().hook('preAction', async (_, command) => {
  stopOnFailedWrite(process.stderr);
  removeLeftovers();
  // Leaving through `exit` runs the clean-up of hooks, scratch trees and the terminal.
  // But a handler never gets its turn while a user's own policy is busy, so then a signal is left to kill us.
  if (!process.argv.some((word) => POLICY_FILE.test(word))) onStopSignal((code) => process.exit(code));
  if (!WITHOUT_PAGE.includes(command.name())) (await import('./print.ts')).prepareOutput(command.opts(), command.args);
});
stopOnFailedWrite(process.stdout);
process.on('uncaughtException', fail);
program.parseAsync().catch(fail);
