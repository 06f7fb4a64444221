import { UsageError } from '../base/usage-error.ts';
import { checkOutput, type OutputFile, writeOutput } from '../base/write-output.ts';
import { SIGNATURE } from '../render/html/signature.ts';
import type { Page } from '../render/page.ts';
import { printable } from '../render/printable.ts';

function htmlFile(path: string, inputs: string[]): OutputFile {
  const isOwnKind = (start: string): boolean => /^<!doctype html>/i.test(start) && start.includes(SIGNATURE);
  return { path, inputs, kind: 'a page that hookreplay wrote', isOwnKind };
}

/** Refuses a file for `--html` before the long work. */
export function checkHtmlFile(path: string, inputs: string[]): void {
  // Even an empty transcript inside a folder that is read must stay as it is.
  if (/\.(jsonl?|ndjson)(\.gz)?$/i.test(path))
    throw new UsageError(`--html takes the page to write, such as report.html, and ${path} is named like an input.`);
  checkOutput(htmlFile(path, inputs));
}

export async function writeHtml(path: string, page: Page, redacted: boolean): Promise<void> {
  const { toHtml } = await import('../render/html/to-html.ts');
  const [title = 'hookreplay'] = page.flatMap((section) =>
    section && section.kind === 'title' ? `${section.text} · ${section.detail}` : [],
  );
  writeOutput(htmlFile(path, []), toHtml(page, title));
  process.stderr.write(`Wrote ${printable(path)}\n`);
  if (!redacted) process.stderr.write('It can name projects, files and MCP servers. To hide them, add --redact.\n');
}
