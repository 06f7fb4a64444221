import type { CallSummary } from '../replay/describe-call.ts';
import { compact, count } from './format.ts';
import { type Block, code, dim, line, type Text } from './page.ts';

export function callText({ tool, command, path }: CallSummary): Text {
  return command === undefined
    ? [tool, path !== undefined && ' ', path !== undefined && { ...code(path), keepEnd: true }]
    : code(command);
}

/** `~` marks a size that was estimated from bytes. */
export function tokensText({ tokens, tokensMeasured }: CallSummary): string {
  return `${tokensMeasured ? '' : '~'}${compact(tokens)}`;
}

export function estimateNote(calls: CallSummary[]): Block | false {
  return (
    calls.some(({ tokensMeasured }) => !tokensMeasured) && line(dim('~ estimated from bytes; other sizes are measured'))
  );
}

export function moreNote(total: number, shown: number): Block | false {
  return total > shown && line(dim(`and ${count(total - shown)} more; see --top or --json`));
}
