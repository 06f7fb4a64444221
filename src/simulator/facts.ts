import { addNumbers } from '../base/number-trees.ts';
import type { CompactionCosts } from './edit.ts';
import type { ThreadKind, Ttl } from './trace.ts';

/** What settings need to know of a session, or of a whole history, before they simulate anything. */
export interface Facts {
  peakTokens: number;
  /** The largest prompt sent by a client from before today's default window. */
  olderClientPeakTokens: number;
  /** The same on a model that today's client keeps to that window. */
  uncappedPeakTokens: number;
  /** The largest prompt with which a main conversation began, where it can be told from earlier work. */
  firstPromptTokens: number;
  /** The smallest, counted whole. Zero with no conversation. */
  leastFirstTokens: number;
  autoCompactions: number;
  /** What each recorded compaction cost. */
  compactions: CompactionCosts[];
  /** Requests by cache lifetime. Those with no time are counted apart. */
  requests: Record<ThreadKind, Record<Ttl | 'undated', number>>;
  /** Prompt tokens by model. */
  modelTokens: Record<ThreadKind, Record<string, number>>;
  /** When main conversations ran on each model. */
  mainModels: Record<string, Span>;
  fastRequests: number;
  /** Tools whose definitions were recorded, and tools that were called. */
  definedTools: string[];
  calledTools: string[];
}

interface Span {
  firstMs: number;
  lastMs: number;
}

export function widen(spans: Record<string, Span>, key: string, span: Span): void {
  const { firstMs, lastMs } = spans[key] ?? span;
  spans[key] = { firstMs: Math.min(firstMs, span.firstMs), lastMs: Math.max(lastMs, span.lastMs) };
}

export function noFacts(): Facts {
  return {
    peakTokens: 0,
    olderClientPeakTokens: 0,
    uncappedPeakTokens: 0,
    firstPromptTokens: 0,
    leastFirstTokens: 0,
    autoCompactions: 0,
    compactions: [],
    requests: { main: { '5m': 0, '1h': 0, undated: 0 }, subagents: { '5m': 0, '1h': 0, undated: 0 } },
    modelTokens: { main: {}, subagents: {} },
    mainModels: {},
    fastRequests: 0,
    definedTools: [],
    calledTools: [],
  };
}

export function leastOf(a: number, b: number): number {
  return Math.min(a || b, b || a);
}

const LARGEST = ['peakTokens', 'olderClientPeakTokens', 'uncappedPeakTokens', 'firstPromptTokens'] as const;

export function mergeFacts(all: Facts[]): Facts {
  const total = noFacts();
  for (const facts of all) {
    for (const key of LARGEST) total[key] = Math.max(total[key], facts[key]);
    total.leastFirstTokens = leastOf(total.leastFirstTokens, facts.leastFirstTokens);
    total.autoCompactions += facts.autoCompactions;
    total.fastRequests += facts.fastRequests;
    for (const [model, span] of Object.entries(facts.mainModels)) widen(total.mainModels, model, span);
    addNumbers(total.requests, facts.requests);
    addNumbers(total.modelTokens, facts.modelTokens);
  }
  total.compactions = all.flatMap(({ compactions }) => compactions);
  total.definedTools = [...new Set(all.flatMap(({ definedTools }) => definedTools))];
  total.calledTools = [...new Set(all.flatMap(({ calledTools }) => calledTools))];
  return total;
}
