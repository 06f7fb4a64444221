import { freshCost } from '../pricing/prices.ts';
import type { CallRecord, RequestRecord } from '../record/session-record.ts';
import type { SessionView } from '../record/session-view.ts';
import { carriedUsd, ratesOfTurn } from '../simulator/carrying-costs.ts';
import { type BlockCause, isCompactionCall, modelOf, type Turn } from '../simulator/trace.ts';
import { nameMark } from './name-mark.ts';

export const CAUSES = {
  standing: 'standing prompt',
  prompt: 'user prompts',
  context: 'injected context',
  output: 'model output',
  history: 'earlier turns carried',
  compaction: 'compaction',
  server: 'server tools and advisors',
  side: "the client's side calls",
  remainder: 'remainder',
} as const satisfies Record<Exclude<BlockCause, 'result'> | 'output' | 'server' | 'side', string>;

const NAMED_CAUSES: ReadonlySet<string> = new Set(Object.values(CAUSES));

export function isToolCause(cause: string): boolean {
  return !NAMED_CAUSES.has(cause);
}

export function mcpServerOf(tool: string): string | undefined {
  return /^mcp__(.+?)__/.exec(tool)?.[1];
}

/** A tool, with MCP tools by server and commands by program. */
export function toolKey({ tool, program }: CallRecord): string {
  if (program !== null) return `${tool}: ${nameMark(program)}`;
  const server = mcpServerOf(tool);
  return server ? `MCP: ${server}` : NAMED_CAUSES.has(tool) ? `tool ${tool}` : tool;
}

/** Splits a session's whole bill by what caused it. */
export function splitByCause(view: SessionView): Map<string, number> {
  const { trace, details, costs } = view;
  const causes = new Map<string, number>();
  const add = (cause: string, costUsd: number): void => {
    if (costUsd > 0) causes.set(cause, (causes.get(cause) ?? 0) + costUsd);
  };
  trace.turns.forEach((turn, index) => {
    turn.added.forEach(({ cause, item }, at) => {
      const own = cause === 'result' ? toolKey(details.calls[item] as CallRecord) : CAUSES[cause];
      add(isCompactionCall(trace, turn) ? CAUSES.compaction : own, carriedUsd(costs.blocks[index]?.[at]));
    });
  });
  add(details.requests.some(({ thought }) => thought) ? CAUSES.history : CAUSES.remainder, costs.droppedUsd);

  for (const { kind, model, costUsd, split, turn: index, run: runIndex } of view.charges) {
    const promptUsd = split.cacheRead + split.cacheWrite + split.input;
    const [turn, run] = [trace.turns[index], details.runs[runIndex]];
    if (kind === 'iteration') add(CAUSES.server, costUsd);
    else if (turn) {
      add(isCompactionCall(trace, turn) ? CAUSES.compaction : CAUSES.output, split.output);
      // Passes after the first are the server's own loop.
      add(CAUSES.server, split.other + (turn.laterPasses ? promptUsd - firstPassUsd(view, index) : 0));
    } else if (run && !run.dollarsOnly) {
      const peers = run.turns.filter((peer) => modelOf(trace, trace.turns[peer] as Turn) === model);
      const hidden = run.compacted && (peers.length > 0 || run.turns.length === 0) ? CAUSES.compaction : undefined;
      const unfinished = peers.some((peer) => (details.requests[peer] as RequestRecord).placeholderOutput);
      // Titles, recaps and suggestions are billed, and are in no row.
      const other = hidden ?? (run.turns.length > 0 && !unfinished ? CAUSES.side : CAUSES.remainder);
      add(unfinished ? CAUSES.output : other, split.output);
      add(other, promptUsd);
      add(CAUSES.server, split.other);
    } else add(CAUSES.remainder, costUsd);
  }
  return causes;
}

function firstPassUsd({ priced, trace }: SessionView, index: number): number {
  const { usage } = trace.turns[index] as Turn;
  const { rates } = ratesOfTurn(priced, index);
  return usage.cacheRead * rates.cacheRead + freshCost(rates, usage);
}
