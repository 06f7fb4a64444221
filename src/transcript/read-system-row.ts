import { asFields, asList, asText, type Fields } from '../base/fields.ts';
import { timeOf } from './cursor.ts';
import { addSideRequest, type FileLog } from './file-log.ts';
import { readCompaction } from './read-compactions.ts';
import { NOTHING_ADDED, type Position } from './row-chain.ts';

/** The context after a system row, which may mark a compaction, a recap, a retry or cleared results. */
export function readSystemRow(row: Fields, at: Position, log: FileLog, isRepeated: boolean): Position {
  const { subtype, timestamp } = row;
  const last = log.drafts.get(at.responseId ?? '');
  // The request is sent again after it.
  if (subtype === 'api_error') return { ...at, inputAt: timestamp };
  if (subtype === 'away_summary') {
    if (last && !isRepeated) addSideRequest(last, 'recap');
    return { ...at, recapAt: timestamp };
  }
  if (subtype === 'compact_boundary') {
    const busyMs = last?.request.calls.length === 0 ? (timeOf(at.inputAt) ?? last.endMs) : undefined;
    const compaction = readCompaction(row, (timeOf(timestamp) ?? 0) - (busyMs ?? Infinity));
    if (last) last.request.finalCompaction = compaction;
    return { ...at, added: NOTHING_ADDED, compaction, cleared: undefined };
  }
  const ids = asList(asFields(row.microcompactMetadata)?.compactedToolIds ?? row.compactedToolIds);
  const calls = ids.flatMap((id) => log.calls.get(asText(id) ?? '') ?? []);
  return calls.length === 0 ? at : { ...at, cleared: [...(at.cleared ?? []), ...calls] };
}
