import type { ToolResult } from './session.ts';
import { countLines } from './text-size.ts';

/** What a command printed, before the client shortened it. */
export interface RawOutput {
  /** All of it when `complete`, else the part that survives. */
  text: string;
  bytes: number;
  /** Scaled up from the surviving part when not `complete`. */
  lines: number;
  complete: boolean;
  /** The `Exit code N` line that the client puts before a failed command's output. */
  exitLine: string;
}

export function rawOutput(result: ToolResult): RawOutput {
  const whole = result.shortened?.recorded ?? result.text;
  if (whole === '(Bash completed with no output)')
    return { text: '', bytes: 0, lines: 0, complete: true, exitLine: '' };
  const exitLine = result.isError ? (/^Exit code \d+\n?/.exec(whole)?.[0] ?? '') : '';
  const text = whole.slice(exitLine.length);
  const bytes = (result.shortened?.rawBytes ?? result.bytes) - exitLine.length;
  if (!result.shortened) return { text, bytes, lines: result.lines - (exitLine ? 1 : 0), complete: true, exitLine };
  const { complete } = result.shortened;
  const scale = complete ? 1 : bytes / Math.max(1, Buffer.byteLength(text));
  return { text, bytes, lines: Math.round(countLines(text) * scale), complete, exitLine };
}
