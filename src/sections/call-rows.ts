import type { CallSummary } from '../record/calls/describe-call.ts';
import { compact, count } from '../render/format.ts';
import { code, dim, line, type Section, type Text } from '../render/page.ts';

export function callText({ tool, command, path }: Pick<CallSummary, 'tool' | 'command' | 'path'>): Text {
  return command === undefined
    ? [tool, path !== undefined && ' ', path !== undefined && { ...code(path), keepEnd: true }]
    : code(command);
}

/** `~` marks a size that was estimated from bytes. */
export function tokensText({ tokens, tokensMeasured }: CallSummary): string {
  return `${tokensMeasured ? '' : '~'}${compact(tokens)}`;
}

export function estimateNote(calls: CallSummary[]): Section | false {
  return (
    calls.some(({ tokensMeasured }) => !tokensMeasured) && line(dim('~ estimated from bytes; other sizes are measured'))
  );
}

export function moreNote(total: number, shown: number): Section | false {
  return total > shown && line(dim(`and ${count(total - shown)} more; see --top or --json`));
}
