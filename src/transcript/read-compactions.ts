import { existsSync } from 'node:fs';
import { asCount, asFields, asText, type Fields } from '../base/fields.ts';
import type { Warnings } from '../base/warnings.ts';
import { canonicalModel } from '../session/model.ts';
import { COMPACTION_AGENT, type Compaction, type Run, type Session } from '../session/session.ts';
import { timeOf } from './cursor.ts';
import type { TranscriptFile } from './find-files.ts';
import { readRows } from './read-rows.ts';
import { readUsage } from './read-usage.ts';
import { modelCallsFile } from './side-files.ts';

// The client waits about 54 minutes, so that the hour's cache is still warm.
const MIN_IDLE_MS = 45 * 60_000;

/** What a `compact_boundary` row says, on disk or in a stream. `quietMs` is how long a finished turn had stood. */
export function readCompaction(boundary: Fields, quietMs = 0): Compaction {
  const fields = asFields(boundary.compactMetadata ?? boundary.compact_metadata) ?? {};
  const { trigger } = fields;
  return {
    trigger: trigger === 'auto' || trigger === 'manual' ? trigger : undefined,
    billed: false,
    preTokens: asCount(fields.preTokens ?? fields.pre_tokens),
    idle: trigger === 'auto' && quietMs >= MIN_IDLE_MS,
    durationMs: asCount(fields.durationMs ?? fields.duration_ms),
  };
}

interface Unbilled {
  compaction: Compaction;
  sessionId: string;
  fromMs: number;
  toMs: number;
}

/**
 * The call that writes a summary has no row in the conversation. This finds what else holds its usage: a run's total,
 * a thread of its own, or the client's record of such calls. A call that only the record holds is added as a run.
 */
export async function billCompactions(session: Session, files: TranscriptFile[], warnings: Warnings): Promise<void> {
  const unbilled = findUnbilled(session);
  if (unbilled.length === 0) return;
  const bill = (timeMs: number | undefined, sessionId?: string): Unbilled | undefined => {
    const found = unbilled.find(
      (each) =>
        !each.compaction.billed &&
        (sessionId ?? each.sessionId) === each.sessionId &&
        (timeMs === undefined || (each.fromMs <= timeMs && timeMs <= each.toMs)),
    );
    if (found) found.compaction.billed = true;
    return found;
  };
  for (const { thread, timeMs } of session.requests) {
    if (thread.agentType === COMPACTION_AGENT) bill(timeMs, thread.sessionId);
  }
  for (const [path, name] of new Map(files.map((file) => [modelCallsFile(file.path), modelCallsFile(file.name)]))) {
    for (const run of existsSync(path) ? await readRecord(path, name, warnings) : []) {
      const found = bill(run.timeMs);
      if (found) session.runs.push({ ...run, sessionId: found.sessionId });
    }
  }
}

/** The compactions that no run's total covers, each with the time between its neighbours. */
function findUnbilled({ requests, runs }: Session): Unbilled[] {
  const near = requests.filter(({ compaction, finalCompaction }) => compaction ?? finalCompaction);
  if (near.length === 0) return [];
  for (const { compaction, previous } of near) if (compaction && previous) previous.finalCompaction = undefined;
  const covered = new Set(runs.flatMap((run) => run.requests));
  const unbilled: Unbilled[] = [];
  for (const request of near) {
    const { compaction, finalCompaction, thread, previous, timeMs } = request;
    const add = (each: Compaction | undefined, fromMs = 0, toMs = Infinity): void => {
      if (!each || each.billed) return;
      each.billed = covered.has(request) || thread.agentType === COMPACTION_AGENT;
      if (!each.billed) unbilled.push({ compaction: each, sessionId: thread.sessionId, fromMs, toMs });
    };
    add(compaction, previous?.timeMs, timeMs);
    add(finalCompaction, timeMs);
  }
  return unbilled;
}

async function readRecord(path: string, name: string, warnings: Warnings): Promise<Omit<Run, 'sessionId'>[]> {
  const runs: Omit<Run, 'sessionId'>[] = [];
  let model = '(not recorded)';
  await readRows(path, name, warnings, (row, line) => {
    const call = asFields(row.attachment);
    model = asText(asFields(call?.sent)?.model) ?? model;
    const fields = asFields(asFields(call?.came)?.usage);
    if (call?.source !== 'compact' || !fields) return;
    const usage = readUsage(fields, () => warnings.add('bad-usage', `${name}:${line}`));
    runs.push({
      source: { file: name, line },
      timeMs: timeOf(row.timestamp),
      requests: [],
      unlogged: [{ model: canonicalModel(model), usage }],
      reportedUsd: undefined,
      dollarsOnly: false,
      compacted: true,
      failed: false,
      inheritsSinceMs: undefined,
    });
  });
  return runs;
}
