import { SCHEMA_VERSION } from '../advice/actual.ts';
import { breathe } from '../base/breathe.ts';
import type { Warning } from '../base/warnings.ts';
import { count, counted } from '../render/format.ts';
import { loadScreens } from '../render/load-screens.ts';
import { toMarkdown } from '../render/markdown.ts';
import { fold, type Page } from '../render/page.ts';
import { printable, printableJson } from '../render/printable.ts';
import { placeWarnings, scrubFor } from '../setup/privacy.ts';
import type { OutputFlags, ReplayFlags } from './flags.ts';
import { checkHtmlFile, writeHtml } from './write-html.ts';

const MIN_COLUMNS = 40;

export function usesColour(stream: NodeJS.WriteStream = process.stdout): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (NO_COLOR || FORCE_COLOR === '0') return false;
  return Boolean(FORCE_COLOR) || (stream.isTTY === true && TERM !== 'dumb');
}

/** Called before a command reads anything, so that a refusal comes at once and Ink loads while the files are read. */
export function prepareOutput(flags: ReplayFlags, paths: string[]): void {
  if (flags.html !== undefined) checkHtmlFile(flags.html, [paths, flags.prices ?? [], flags.policy ?? []].flat());
  // Printing waits for the same import, and reports its failure.
  if (!flags.json && !flags.markdown) loadScreens().catch(() => {});
}

export async function printPage(page: Page, stream: NodeJS.WriteStream = process.stdout): Promise<void> {
  const { renderScreen } = await loadScreens();
  const columns = Math.max(MIN_COLUMNS, stream.columns || Math.floor(Number(process.env.COLUMNS)) || 80);
  stream.write(renderScreen(page, Math.min(columns, 1000), usesColour(stream)));
}

function warningNotes(placed: Warning[], label?: string): Page {
  return placed.map(({ message, count: times }) => ({
    kind: 'text',
    label,
    text: times > 1 ? `${message} (${count(times)} times)` : message,
  }));
}

/** Prints warnings to stderr, and returns them as printed. */
export async function printWarnings(warnings: Warning[], flags: OutputFlags): Promise<Warning[]> {
  const placed = await placeWarnings(warnings, flags);
  for (const { code, message, count: times, sources } of placed) {
    const more =
      times > 1
        ? ` (${count(times)} times${sources.length > 1 ? `; also ${sources.slice(1, 3).join(', ')}` : ''})`
        : '';
    process.stderr.write(`${printable(`warning [${code}] ${message}${more}`)}\n`);
  }
  return placed;
}

/**
 * Prints a command's result in the form that the flags ask for, with secrets masked, and writes the page of `--html`.
 * Returns the result as printed.
 */
export async function printResult<Model extends object>(
  model: Model,
  warnings: Warning[],
  flags: OutputFlags,
  pageOf: (model: Model) => Page,
  htmlPageOf: (model: Model) => Page = pageOf,
): Promise<Model> {
  // A Ctrl-C that came during the last sums must not find a result printed.
  await breathe();
  // A page is made to be shared, and hides more. What is printed beside it stays as it always is.
  const { html, ...printing } = flags;
  const safe = await scrubFor(model, printing);
  const placed = await printWarnings(warnings, printing);
  // The file comes first, since a reader that closes the pipe ends the process.
  if (html !== undefined) {
    const notes = warningNotes(await placeWarnings(warnings, flags));
    const page = htmlPageOf(await scrubFor(model, flags));
    await writeHtml(
      html,
      [...page, fold(`${counted(notes.length, 'warning')} about the input`, notes)],
      flags.redact === true,
    );
  }
  if (flags.json)
    process.stdout.write(
      `${printableJson(JSON.stringify({ schemaVersion: SCHEMA_VERSION, ...safe, warnings: placed }, null, 2))}\n`,
    );
  else if (flags.markdown) process.stdout.write(toMarkdown([...pageOf(safe), ...warningNotes(placed, 'Warning')]));
  else await printPage(pageOf(safe));
  return safe;
}
