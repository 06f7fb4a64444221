import { closeSync, lstatSync, openSync, readSync } from 'node:fs';
import { basename, join } from 'node:path';
import { asCount, asText, type Fields } from '../base/fields.ts';
import type { Shortened } from '../session/session.ts';
import { countLines } from '../session/text-size.ts';
import { unitBytes } from './read-file-view.ts';
import { resultsFolder } from './side-files.ts';

const PREVIEW = /^<persisted-output>\nOutput too large \(([\d.]+) ?(KB|MB|GB|bytes)\)\. Full output saved to: (.+)\n/;
const CUT = /\n\n\.\.\. \[(\d{1,12}) (characters|lines) truncated\] \.\.\.(\n\n|$)/;
const MIN_CUT_CHARS = 4000;
const MAX_SAVED_BYTES = 8 << 20;

/** Recovers what it can of output that the client replaced with a preview, or cut in the middle. */
export function readShortened(
  tool: string,
  text: string,
  detail: Fields | undefined,
  transcript: string,
): Shortened | undefined {
  const preview = PREVIEW.exec(text);
  if (preview) {
    const savedPath = (preview[3] ?? '').trim();
    // Only the name is taken from the transcript, so it cannot point us at any other file.
    const saved =
      tool === 'Bash'
        ? readSaved(join(resultsFolder(transcript), basename(savedPath.replaceAll('\\', '/'))))
        : undefined;
    if (saved) return { ...saved, savedPath };
    const shown = /\nPreview \(.*\):\n([\s\S]*?)(\n\.\.\.)?\n<\/persisted-output>/.exec(text)?.[1] ?? '';
    const recorded = asText(detail?.stdout) || shown;
    const stated =
      asCount(detail?.persistedOutputSize) ?? asCount(Math.round(Number(preview[1]) * unitBytes(preview[2])));
    const bytes = Buffer.byteLength(recorded);
    return { rawBytes: Math.max(bytes, stated ?? 0), recorded, complete: bytes >= (stated ?? Infinity), savedPath };
  }
  const cut = tool === 'Bash' && text.length > MIN_CUT_CHARS ? CUT.exec(text) : null;
  if (!cut) return undefined;
  const recorded = `${text.slice(0, cut.index)}\n${text.slice(cut.index + cut[0].length)}`;
  const bytes = Buffer.byteLength(recorded);
  const lostBytes = Number(cut[1]) * (cut[2] === 'lines' ? bytes / countLines(recorded) : 1);
  return { rawBytes: Math.round(bytes + lostBytes), recorded, complete: false, savedPath: undefined };
}

function readSaved(path: string): Omit<Shortened, 'savedPath'> | undefined {
  try {
    // A link is not followed: a history that someone sent could point it at any file of ours.
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile()) return undefined;
    const buffer = Buffer.allocUnsafe(Math.min(stats.size, MAX_SAVED_BYTES));
    const descriptor = openSync(path, 'r');
    try {
      const size = readSync(descriptor, buffer);
      return { rawBytes: stats.size, recorded: buffer.toString('utf8', 0, size), complete: size === stats.size };
    } finally {
      closeSync(descriptor);
    }
  } catch {
    // The same as a file that was cleaned up: the call is scaled from its preview and counted as estimated.
    return undefined;
  }
}
