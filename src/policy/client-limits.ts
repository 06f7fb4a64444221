import type { Call, NewText } from './policy.ts';

export const INLINE_LIMIT_BYTES = 30_000;
export const FAILED_LIMIT_CHARS = 10_000;
/** The client gives a hook no more than this, so output of this length may have been cut. */
export const HOOK_STDOUT_CHARS = 30_000;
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
