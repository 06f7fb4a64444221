import { asCount, asFields, asText, type Fields } from '../base/fields.ts';
import { canonicalModel } from '../session/model.ts';
import { addUsage, noUsage, promptTokens, raiseUsage, replacePrompt, type Usage } from '../session/usage.ts';
import type { Draft, UsageByModel } from './file-log.ts';

function optional(value: unknown, onBad: () => void): number {
  return value === undefined || value === null ? 0 : required(value, onBad);
}

function required(value: unknown, onBad: () => void): number {
  const count = asCount(value);
  if (count === undefined) onBad();
  return count ?? 0;
}

/** The API's `usage` object. Cache writes with no TTL given are five-minute ones. */
export function readUsage(fields: Fields, onBad: () => void): Usage {
  const split = asFields(fields.cache_creation);
  const write1h = optional(split?.ephemeral_1h_input_tokens, onBad);
  const unsplit = optional(fields.cache_creation_input_tokens, onBad) - write1h;
  return {
    input: required(fields.input_tokens, onBad),
    output: required(fields.output_tokens, onBad),
    cacheRead: optional(fields.cache_read_input_tokens, onBad),
    write5m: Math.max(optional(split?.ephemeral_5m_input_tokens, onBad), unsplit),
    write1h,
    webSearches: optional(asFields(fields.server_tool_use)?.web_search_requests, onBad),
  };
}

/** A proxy opens with the whole prompt guessed as input. So cached counts beat none, and a finished row beats both. */
export function trustIn(usage: Usage, finished: boolean): number {
  const prompt = promptTokens(usage);
  if (prompt === 0) return -1;
  return finished ? 2 : Number(prompt > usage.input);
}

/** Adds what one more row, or another file's copy, says of a response's usage. */
export function mergeUsage(draft: Draft, seen: Usage, trust: number): void {
  const { usage } = draft.request;
  if (trust === draft.trust) raiseUsage(usage, seen);
  else {
    if (trust > draft.trust) replacePrompt(usage, seen);
    usage.output = Math.max(usage.output, seen.output);
    usage.webSearches = Math.max(usage.webSearches, seen.webSearches);
    draft.trust = Math.max(draft.trust, trust);
  }
}

/** The client's `modelUsage`, from a `cost-state` row or a `result` event. */
export function readModelUsage(value: unknown, onBad: () => void): UsageByModel | undefined {
  const models = asFields(value);
  if (!models) return undefined;
  const byModel: UsageByModel = new Map();
  for (const [name, entry] of Object.entries(models)) {
    const fields = asFields(entry);
    if (!fields) {
      onBad();
      continue;
    }
    const writes = optional(fields.cacheCreationInputTokens, onBad);
    const write1h = Math.min(writes, optional(fields.cacheCreationEphemeral1hInputTokens, onBad));
    addToModel(byModel, modelOfEntry(name, fields), {
      input: optional(fields.inputTokens, onBad),
      output: optional(fields.outputTokens, onBad),
      cacheRead: optional(fields.cacheReadInputTokens, onBad),
      write5m: writes - write1h,
      write1h,
      webSearches: optional(fields.webSearchRequests, onBad),
    });
  }
  return byModel;
}

/** An entry's key is the name that was asked for. Newer clients add which model that is. */
export function modelOfEntry(key: string, entry: Fields | undefined): string {
  const model = canonicalModel(key);
  return model.startsWith('claude-') ? model : canonicalModel(asText(entry?.canonicalModel) || key);
}

export function addToModel(byModel: UsageByModel, model: string, usage: Usage, times = 1): void {
  const total = byModel.get(model) ?? noUsage();
  addUsage(total, usage, times);
  byModel.set(model, total);
}
