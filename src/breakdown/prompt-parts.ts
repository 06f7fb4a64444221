// Opens the standing prompt and the injected context, as far as the transcripts record what was in them.

import { dearestFirst, sum } from '../base/lists.ts';
import type { SessionView } from '../record/session-view.ts';
import { AGENT_TOOLS, type PromptPart } from '../session/session.ts';
import { carriedUsd } from '../simulator/carrying-costs.ts';
import type { Trace, Turn } from '../simulator/trace.ts';
import { isCompactionCall } from '../simulator/trace.ts';
import { CAUSES, mcpServerOf } from './causes.ts';

type Box = 'standing' | 'context';
type Kind = PromptPart['kind'] | 'unrecorded';

export interface PartCost {
  /** The cause that it is a part of. */
  cause: (typeof CAUSES)[Box];
  kind: Kind;
  name: string;
  /** Its size in one prompt, where it was largest. Null for what is not recorded. */
  tokens: number | null;
  costUsd: number;
  /** It offers the model something that no session that was read ever called. */
  unused: boolean;
}

export type SessionPart = [box: Box, kind: Kind, name: string, tokens: number, costUsd: number];

type Add = (box: Box, part: number, tokens: number, costUsd: number) => void;

export function splitPrompt(view: SessionView): SessionPart[] {
  const { trace, costs } = view;
  const parts = new Map<string, SessionPart>();
  const add: Add = (box, part, tokens, costUsd) => {
    if (costUsd <= 0) return;
    const { kind, name } = trace.parts[part] ?? { kind: 'unrecorded', name: '' };
    const kept = parts.get(`${box} ${part}`) ?? [box, kind, name, 0, 0];
    kept[3] = Math.max(kept[3], Math.round(tokens));
    kept[4] += costUsd;
    parts.set(`${box} ${part}`, kept);
  };
  const carriers = countCarriers(view);
  trace.turns.forEach((turn, index) => {
    if (isCompactionCall(trace, turn)) return;
    turn.added.forEach(({ cause, item, tokens }, at) => {
      const costUsd = carriedUsd(costs.blocks[index]?.[at]);
      if (cause === 'context') add('context', item, tokens, costUsd);
      if (cause === 'standing') shareStanding(trace, tokens, costUsd, carriers.get(index) ?? new Map(), add);
    });
  });
  return mergeServers([...parts.values()]);
}

/** For each turn that starts a prompt afresh: how many selected requests carried its standing text, by their set of tools. */
function countCarriers({ trace: { turns }, billed }: SessionView): Map<number, Map<number, number>> {
  // Some clients record the tools only after the first request.
  const firstKnown = new Map<number, number>();
  for (const { root, standing } of turns) if (standing >= 0 && !firstKnown.has(root)) firstKnown.set(root, standing);
  const starts: number[] = [];
  const carriers = new Map<number, Map<number, number>>();
  turns.forEach(({ continues, parent, root, standing }: Turn, index) => {
    const start = continues ? (starts[parent] as number) : index;
    starts.push(start);
    if (!billed[index]) return;
    const known = standing >= 0 ? standing : (firstKnown.get(root) ?? -1);
    const counts = carriers.get(start) ?? new Map<number, number>();
    carriers.set(start, counts.set(known, (counts.get(known) ?? 0) + 1));
  });
  return carriers;
}

function shareStanding(trace: Trace, tokens: number, costUsd: number, carriers: Map<number, number>, add: Add): void {
  const requests = sum(carriers.values(), Number);
  for (const [standing, count] of carriers) {
    const parts = trace.standings[standing] ?? [];
    const knownTokens = sum(parts, (part) => part.tokens);
    const usdPerToken = (costUsd * count) / requests / Math.max(tokens, knownTokens, 1);
    for (const part of parts) add('standing', part.part, part.tokens, part.tokens * usdPerToken);
    // Sizes are fitted to the whole, so a rest of under a token is rounding.
    if (tokens - knownTokens > 1e-6) add('standing', -1, 0, (tokens - knownTokens) * usdPerToken);
  }
}

/** An MCP server's tools count as one part, under the spelling that their names give the server. */
function mergeServers(parts: SessionPart[]): SessionPart[] {
  const merged = new Map<string, SessionPart>();
  for (const [box, kind, name, tokens, costUsd] of parts) {
    const server =
      kind === 'tool' ? mcpServerOf(name) : kind === 'mcp-server' ? name.replace(/[^\w-]/g, '_') : undefined;
    const own: SessionPart = server === undefined ? [box, kind, name, 0, 0] : [box, 'mcp-server', server, 0, 0];
    const kept = merged.get(keyOf(own)) ?? own;
    kept[3] += tokens;
    kept[4] += costUsd;
    merged.set(keyOf(own), kept);
  }
  return [...merged.values()];
}

function keyOf([box, kind, name]: SessionPart): string {
  return `${box} ${kind} ${name}`;
}

/** The parts of all sessions, dearest first. */
export function totalParts(parts: SessionPart[], calledTools: string[]): PartCost[] {
  const servers = new Set(calledTools.map(mcpServerOf));
  const isUnused = (kind: Kind, name: string): boolean => {
    if (kind === 'mcp-server') return !servers.has(name);
    const tools =
      kind === 'tool' ? [name] : kind === 'skills' ? ['Skill'] : kind === 'agents' ? AGENT_TOOLS : undefined;
    return tools !== undefined && !tools.some((tool) => calledTools.includes(tool));
  };
  const totals = new Map<string, PartCost>();
  for (const part of parts) {
    const [box, kind, name, tokens, costUsd] = part;
    const kept = totals.get(keyOf(part)) ?? {
      cause: CAUSES[box],
      kind,
      name,
      tokens: null,
      costUsd: 0,
      unused: isUnused(kind, name),
    };
    if (kind !== 'unrecorded') kept.tokens = Math.max(kept.tokens ?? 0, tokens);
    kept.costUsd += costUsd;
    totals.set(keyOf(part), kept);
  }
  return [...totals.values()].sort(dearestFirst);
}
