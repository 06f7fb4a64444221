import { sum } from '../base/lists.ts';
import { dropTools } from '../policies/drop-tools.ts';
import type { Prices } from '../pricing/prices.ts';
import type { Trace, Turn } from '../simulator/trace.ts';

/** What some tools add to a prompt, at its front and at its end. */
export interface ToolTokens {
  front: number;
  end: number;
}

/** For each request: what denying these tools would take out of it. Undefined where its tools were not recorded. */
export function toolTokensIn(trace: Trace, names: string[], prices: Prices): (turn: Turn) => ToolTokens | undefined {
  const rule = dropTools.setting?.rule(trace, { names: names.join('|') }, prices);
  return (turn) => {
    if (turn.standing < 0) return undefined;
    const edits = rule?.before(turn, 0, undefined) ?? [];
    const taken = (front: boolean): number =>
      sum(edits, (edit) => (edit.kind === 'resize-standing' && edit.front === front ? -edit.tokens : 0));
    return { front: taken(true), end: taken(false) };
  };
}
