import { asFields, asText, type Fields } from '../base/fields.ts';
import { isRegionalName } from '../session/model.ts';
import type { ClientTotal } from './file-log.ts';
import { modelOfEntry, readModelUsage, readUsage } from './read-usage.ts';

type Context = 'sessionId' | 'source' | 'timeMs' | 'requestIds' | 'tipId' | 'compacted' | 'clientVersion';

/** What a `cost-state` row or a `result` event says by itself. Undefined when it has no usable dollar figure. */
export function readTotal(row: Fields, onBad: () => void): Omit<ClientTotal, Context> | undefined {
  const costUsd = row.totalCostUSD ?? row.total_cost_usd ?? row.cost_usd;
  if (typeof costUsd !== 'number' || !(costUsd >= 0 && costUsd < 1e9)) return undefined;
  const usage = asFields(row.usage);
  return {
    kind: row.type === 'result' ? 'result' : 'state',
    startTimeMs: typeof row.startTime === 'number' ? row.startTime : undefined,
    costUsd,
    models: readModelUsage(row.modelUsage, onBad),
    regionalModels: Object.entries(asFields(row.modelUsage) ?? {})
      .filter(([name]) => isRegionalName(name))
      .map(([name, entry]) => modelOfEntry(name, asFields(entry))),
    fast: usage?.speed === 'fast',
    usRegion: usage?.inference_geo === 'us',
    sinceLastResult: readModelUsage(row.model_usage_since_last_result, onBad),
    mainUsage: usage && readUsage(usage, onBad),
    failed:
      row.is_error === true ||
      (row.terminal_reason ?? 'completed') !== 'completed' ||
      /^error/.test(asText(row.subtype) ?? ''),
  };
}
