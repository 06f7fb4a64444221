import { asCount, asFields, asList, asText, type Fields } from '../base/fields.ts';
import type { FileChange } from '../session/session.ts';
import { countNewlines, textSize } from '../session/text-size.ts';

// A patch hunk starts this many lines above what it changes.
const HUNK_CONTEXT_LINES = 3;

export function readFileChange(tool: string, input: Fields, detail: Fields | undefined, keep: boolean): FileChange {
  const original = asText(detail?.originalFile) ?? asText(detail?.originalFileContents);
  const change: FileChange = {
    // Some clients blank the original to save space.
    before: detail?.type === 'create' ? 'missing' : original ? textSize(original) : undefined,
    after: undefined,
    growth: undefined,
    places: [],
    beforeText: keep && original ? original : undefined,
    afterText: undefined,
  };
  if (tool === 'Write') {
    const content = asText(input.content);
    if (content !== undefined) change.after = textSize(content);
    if (keep) change.afterText = content;
    return change;
  }

  const edits = (tool === 'MultiEdit' ? asList(input.edits) : [input]).map(asFields);
  const hunks = asList(detail?.structuredPatch).map((hunk) => asCount(asFields(hunk)?.oldStart));
  change.places =
    hunks.length > 0 ? hunks.map((line) => line && line + HUNK_CONTEXT_LINES) : edits.map(() => undefined);

  const growth = { bytes: 0, newlines: 0 };
  let text = change.beforeText;
  for (const edit of edits) {
    const from = asText(edit?.old_string);
    const to = asText(edit?.new_string);
    if (!from || to === undefined) return change;
    if (edit?.replace_all && !original) return change;
    const times = edit?.replace_all && original ? original.split(from).length - 1 : 1;
    growth.bytes += times * (Buffer.byteLength(to) - Buffer.byteLength(from));
    growth.newlines += times * (countNewlines(to) - countNewlines(from));
    text = edit?.replace_all ? text?.replaceAll(from, () => to) : text?.replace(from, () => to);
  }
  change.growth = growth;
  change.afterText = text;
  return change;
}
