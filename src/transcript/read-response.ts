import { isDeepStrictEqual } from 'node:util';
import { asCount, asFields, asList, asText, type Fields } from '../base/fields.ts';
import { canonicalModel, isRegionalName } from '../session/model.ts';
import type { Request, Source, ToolCall } from '../session/session.ts';
import { noUsage } from '../session/usage.ts';
import type { Draft } from './file-log.ts';
import { textBytes } from './read-added-text.ts';
import { takeFallback, takeIterations } from './read-iterations.ts';
import { timeOf } from './read-times.ts';
import { mergeUsage, readUsage, trustIn } from './read-usage.ts';
import type { Position } from './row-chain.ts';

export function newRequest(id: string, message: Fields, at: Position, source: Source, timeMs?: number): Request {
  const usage = noUsage();
  return {
    id,
    index: -1,
    thread: at.thread,
    source,
    model: canonicalModel(asText(message.model) || '(not recorded)'),
    fast: false,
    usRegion: isRegionalName(asText(message.model) ?? ''),
    timeMs,
    previous: undefined,
    forked: false,
    setOffBy: at.prompt,
    startMs: timeMs,
    recapMs: timeOf(at.recapAt),
    compacted: at.compaction !== undefined,
    compaction: at.compaction,
    finalCompaction: undefined,
    sideRequests: undefined,
    toolsChanged: at.toolsChanged,
    missReason: undefined,
    clearedCalls: at.cleared,
    standing: undefined,
    branch: undefined,
    clientVersion: undefined,
    firstSessionId: undefined,
    skill: undefined,
    effort: undefined,
    added: at.added,
    usage,
    prompt: usage,
    extras: [],
    declined: undefined,
    placeholderOutput: false,
    damagedUsage: true,
    outputBytes: 0,
    thought: false,
    thinkingTokens: undefined,
    calls: [],
  };
}

const MISS_REASONS = ['model', 'system', 'tools', 'messages'] as const;

export function missReasonOf(message: Fields): Request['missReason'] {
  const type = asFields(asFields(message.diagnostics)?.cache_miss_reason)?.type;
  return type === undefined ? undefined : MISS_REASONS.find((reason) => type === `${reason}_changed`);
}

/** Takes the counts of one row of a response. Returns false when any was missing or malformed. */
export function takeUsage(draft: Draft, message: Fields): boolean {
  const fields = asFields(message.usage);
  if (!fields) return false;
  const { request } = draft;
  let sound = true;
  const onBad = (): void => {
    sound = false;
  };
  const usage = readUsage(fields, onBad);
  const finished = typeof message.stop_reason === 'string';
  mergeUsage(draft, usage, trustIn(usage, finished && sound));
  request.fast ||= fields.speed === 'fast';
  request.usRegion ||= fields.inference_geo === 'us';
  draft.finished ||= finished;
  if (finished) request.thinkingTokens = asCount(asFields(fields.output_tokens_details)?.thinking_tokens);
  if (asList(fields.iterations).length > 0) takeIterations(draft, asList(fields.iterations), onBad);
  if (sound) request.damagedUsage = false;
  return sound;
}

export type CallPlace = Pick<ToolCall, 'cwd' | 'cwdIsInitial' | 'timeMs' | 'source'>;

/** Takes the content of one row of a response. Returns false when a tool call in it was malformed. */
export function takeContent(draft: Draft, content: unknown, place: CallPlace, calls: Map<string, ToolCall>): boolean {
  const { request } = draft;
  let sound = true;
  if (typeof content === 'string') request.outputBytes += Buffer.byteLength(content);
  for (const item of asList(content)) {
    const block = asFields(item);
    if (block?.type === 'thinking' || block?.type === 'redacted_thinking') request.thought = true;
    else if (block?.type === 'text') request.outputBytes += textBytes(block.text, 0);
    else if (block?.type === 'fallback') takeFallback(draft, block);
    else if (block?.type === 'tool_use') {
      const id = asText(block.id);
      const tool = asText(block.name);
      const input = asFields(block.input);
      if (id === undefined || tool === undefined || !input) sound = false;
      if (id === undefined || tool === undefined) continue;
      const isSame = (call: ToolCall): boolean => call.id === id && isDeepStrictEqual(call.input, input ?? {});
      if (calls.has(id) && request.calls.some(isSame)) continue;
      const { cwd, cwdIsInitial, timeMs, source } = place;
      const call: ToolCall = {
        id,
        index: -1,
        tool,
        input: input ?? {},
        request,
        cwd,
        cwdIsInitial,
        timeMs,
        source,
        result: undefined,
      };
      request.outputBytes += textBytes(input, 0);
      request.calls.push(call);
      calls.set(id, call);
    }
  }
  return sound;
}

// No text packs more bytes than this into a token, and no tool call costs fewer tokens than this.
const MAX_BYTES_PER_TOKEN = 12;
const TYPICAL_BYTES_PER_TOKEN = 5;
const MIN_CALL_TOKENS = 30;
const MIN_THINKING_TOKENS = 15;

/** Whether the output count is too small for what the response holds. */
export function hasPlaceholderOutput(request: Request, finished: boolean): boolean {
  const { output } = request.usage;
  if (finished) return request.outputBytes > 500 && output < request.outputBytes / MAX_BYTES_PER_TOKEN;
  const unseen = request.calls.length * MIN_CALL_TOKENS + (request.thought ? MIN_THINKING_TOKENS : 0);
  return output <= 1 || output < request.outputBytes / TYPICAL_BYTES_PER_TOKEN + unseen;
}
