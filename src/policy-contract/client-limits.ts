import type { RawOutput } from '../session/raw-output.ts';
import type { Call, NewText, Output, Wrapped } from './policy.ts';

export const INLINE_LIMIT_BYTES = 30_000;
export const FAILED_LIMIT_CHARS = 10_000;
/** The client gives a hook no more than this, so output of this length may have been cut. */
export const HOOK_STDOUT_CHARS = 30_000;
/** A longer result of an MCP tool becomes a preview, after hooks have seen all of it. */
export const MCP_INLINE_CHARS = 50_000;
const PREVIEW_CHARS = 2000;

export type Shown = Pick<NewText, 'text' | 'bytes' | 'previewed'>;

/** What Claude Code shows of a command's output. `bytes` may exceed `text` when only part of it is known. */
export function asClientShows(
  call: Call,
  text: string,
  bytes: number,
  exitLine: string | undefined,
  limit = INLINE_LIMIT_BYTES,
): Shown {
  if (exitLine !== undefined) {
    const whole = exitLine + text;
    if (bytes <= FAILED_LIMIT_CHARS) return { text: whole, bytes: exitLine.length + bytes, previewed: false };
    const half = FAILED_LIMIT_CHARS / 2;
    const notice = `\n\n... [${bytes - FAILED_LIMIT_CHARS} characters truncated] ...\n\n`;
    const kept =
      whole.length > FAILED_LIMIT_CHARS
        ? whole.slice(0, half) + notice + whole.slice(0, INLINE_LIMIT_BYTES).slice(-half)
        : whole;
    return { text: kept, bytes: Math.max(Buffer.byteLength(kept), FAILED_LIMIT_CHARS), previewed: false };
  }
  if (bytes <= limit) return { text, bytes, previewed: false };

  const head = text.slice(0, PREVIEW_CHARS);
  const lineEnd = head.lastIndexOf('\n');
  const path = `${call.home}/.claude/projects/${call.project.replace(/[^A-Za-z0-9]/g, '-')}/${call.sessionId}/tool-results/b00000000.txt`;
  const preview = [
    '<persisted-output>',
    `Output too large (${(bytes / 1024).toFixed(1)}KB). Full output saved to: ${path}`,
    '',
    'Preview (first 2KB):',
    lineEnd > PREVIEW_CHARS / 2 ? head.slice(0, lineEnd) : head,
    '...',
    '</persisted-output>',
  ].join('\n');
  return { text: preview, bytes: Buffer.byteLength(preview), previewed: true };
}

/** What the model sees of a command's output once wrappers and `bashOutputMaxChars` have acted; undefined if as recorded. */
export function applyLimits(
  call: Call,
  { raw, isError, previewed }: Output,
  wrapped: Wrapped | undefined,
  limit: number | undefined,
): NewText | undefined {
  if (!raw) return undefined;
  if (wrapped?.summary) {
    const { text, bytes } = wrapped;
    return {
      ...wrapped,
      kind: 'text',
      text: raw.exitLine + text,
      bytes: raw.exitLine.length + bytes,
      previewed: false,
    };
  }
  const now = wrapped ? { ...raw, text: wrapped.text, bytes: wrapped.bytes, complete: !wrapped.estimated } : raw;
  const cut = isError && limit !== undefined ? cutFailure(now, limit) : undefined;
  if (cut) return cut;
  if (!wrapped && (limit === undefined || isError || raw.bytes > limit === previewed)) return undefined;

  const shown = asClientShows(call, now.text, now.bytes, isError ? raw.exitLine : undefined, limit);
  return {
    ...shown,
    kind: 'text',
    reason: wrapped?.reason ?? (shown.previewed ? 'previewed' : 'inlined'),
    // Output that was inline can be pushed over the limit.
    lossy: wrapped?.lossy === true || (shown.previewed && !previewed),
    estimated: !now.complete && (wrapped !== undefined || !shown.previewed),
  };
}

/** A failed command gets no preview and no file: the client keeps only the start of its output. */
function cutFailure({ text, bytes, complete, exitLine }: RawOutput, chars: number): NewText | undefined {
  if (chars >= FAILED_LIMIT_CHARS || (complete ? text.length : bytes) <= chars) return undefined;
  // Of output that was already cut in the middle, only the first half is its start.
  const kept = exitLine + text.slice(0, complete ? chars : Math.min(chars, text.length / 2));
  const size = complete ? Buffer.byteLength(kept) : exitLine.length + chars;
  return { kind: 'text', reason: 'cut', text: kept, bytes: size, previewed: false, lossy: true, estimated: false };
}
