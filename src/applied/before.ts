// What `verify` needs to know of the sessions before a change. Claude Code deletes them after 30 days.

import * as z from 'zod';
import type { Assessment } from '../advice/assess.ts';
import type { Tally } from '../policy-contract/lifecycle.ts';
import type { Selection } from '../record/plan.ts';
import { tallyBefore } from './evidence.ts';
import type { WatchedChange } from './watch-change.ts';

const habitsSchema = z.object({
  ttl: z.enum(['5m', '1h']).nullable(),
  model: z.string().nullable(),
  toolTokens: z.object({ front: z.number(), end: z.number() }).nullable(),
});

export const beforeSchema = z.object({
  costUsd: z.number(),
  sessions: z.number(),
  requests: z.number(),
  /** The requests whose cost is known. */
  pricedRequests: z.number(),
  /** For each key that was changed, how often the sessions showed each value. */
  seen: z.record(z.string(), z.record(z.string(), z.number().nonnegative())).optional(),
  /** In its place, version 1 kept only what was usual. */
  main: habitsSchema.optional(),
  subagents: habitsSchema.optional(),
});
export type Before = z.infer<typeof beforeSchema>;

/** A setting holds for all the sessions that its file governs, so the evidence is from all, whatever was selected. */
export async function figuresBefore(
  selected: Assessment,
  project: string | null,
  changes: WatchedChange[],
): Promise<Before> {
  const { history, bill } = await selected.selecting(governedBy(project));
  const seen: Record<string, Tally> = {};
  for (const change of changes) seen[change.key.name] = await tallyBefore(history, change);
  const { costUsd, sessions, requests, unmeasuredRequests } = bill.sums;
  return { costUsd, sessions, requests, pricedRequests: requests - unmeasuredRequests, seen };
}

export function governedBy(project: string | null): Selection {
  return project === null ? {} : { project: { folder: project } };
}

/** What a record of version 1 knows of a key, as a tally. */
export function usualBefore({ main, subagents }: Before, { key, from, watch }: WatchedChange): Tally {
  if (!main || !subagents) return {};
  const tools = Object.entries({ main, subagents }).map(
    ([kind, { toolTokens }]) => toolTokens && `${kind} ${toolTokens.front} ${toolTokens.end}`,
  );
  const values = {
    autoCompactWindow: [typeof from === 'number' && from >= 100_000 ? String(from) : 'auto'],
    promptCacheTtl: [main.ttl],
    subagentPromptCacheTtl: [subagents.ttl],
    model: [main.model],
    'env.CLAUDE_CODE_SUBAGENT_MODEL': [subagents.model],
    'permissions.deny': tools,
    bashOutputMaxChars: [watch.replays?.[1]],
  }[key.name];
  return Object.fromEntries((values ?? []).flatMap((value) => (value ? [[value, 1]] : [])));
}
