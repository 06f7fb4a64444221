import type { ToolResult } from './session.ts';

/** Starts every message of the exported plugin, so that later transcripts show where it acted. */
export const MARKER = '[hookreplay]';

export const READER_AGENT = 'hookreplay:bulk-reader';

/** The reader of an exported plugin. Under any other name it still shows as ours, since other plugins have a `bulk-reader` too. */
export function readerAgent(plugin: string): string {
  return plugin === 'hookreplay' ? READER_AGENT : `${plugin}:hookreplay-bulk-reader`;
}

export function isOurReader(type: unknown): boolean {
  return typeof type === 'string' && type === readerAgent(type.split(':')[0] ?? '');
}

/** Whether the exported plugin denied this call or cleaned its output. */
export function isOurs(result: ToolResult | undefined): boolean {
  return result?.hook !== undefined && result.text.slice(0, 200).includes(MARKER);
}

export interface StatedSize {
  lines?: number;
  newlines?: number;
  bytes?: number;
  /** The threshold that the hook ran with. */
  minLines?: number;
}

/** The file size that a denial states: ours gives lines and bytes, Spotify's gives `wc -l`. */
export function sizeInDenial(text: string): StatedSize | undefined {
  if (!text.includes(MARKER)) {
    const theirs = /\bFile is (\d{1,12}) lines\b/.exec(text);
    return theirs ? { newlines: Number(theirs[1]) } : undefined;
  }
  const size = / has (\d{1,12}) lines and (\d{1,12}) bytes\b/.exec(text);
  const limit = /\blimit here is (\d{1,12}) lines/.exec(text);
  return {
    ...(size && { lines: Number(size[1]), bytes: Number(size[2]) }),
    ...(limit && { minLines: Number(limit[1]) }),
  };
}

/** The size that our cleaner says an output had. */
export function bytesBeforeCleaning(text: string): number | undefined {
  const found = /^\S+ (?:Shortened|Summarised) from (\d{1,12}) bytes/.exec(text);
  return found ? Number(found[1]) : undefined;
}

/** How an exported plugin's manifest starts to describe it. The policy follows. */
export const EXPORT_DESCRIPTION = 'Runs the hookreplay policy ';
