import { isDeepStrictEqual } from 'node:util';
import { asCount, asFields, asList, asText, type Fields } from '../base/fields.ts';
import { canonicalModel, isRegionalName } from '../session/model.ts';
import type { Request, ToolCall } from '../session/session.ts';
import { noUsage } from '../session/usage.ts';
import { type Cursor, timeOf } from './cursor.ts';
import { type Draft, type FileLog, Rank } from './file-log.ts';
import { textBytes } from './read-added-text.ts';
import { takeFallback, takeIterations } from './read-iterations.ts';
import type { StandingPrompt } from './read-prompt-parts.ts';
import { mergeUsage, readUsage, trustIn } from './read-usage.ts';
import { ResponseIndex } from './response-index.ts';
import type { Position } from './row-chain.ts';

/** Gathers the rows of each response in one file into a request. */
export class ResponseReader {
  /** The responses begun since this was last emptied. */
  readonly started: string[] = [];
  readonly #index: ResponseIndex;

  constructor(
    private readonly log: FileLog,
    private readonly cursor: Cursor,
    private readonly standing: StandingPrompt,
  ) {
    this.#index = new ResponseIndex(log.drafts);
  }

  /** `repeated` is where a row with the same uuid left its thread. */
  read(row: Fields, message: Fields, at: Position, rank: number, repeated: Position | undefined): Request {
    const { cursor } = this;
    const { timestamp } = row;
    const timeMs = cursor.tick(timestamp);
    const uuid = asText(row.uuid);
    const id = asText(message.id) || asText(row.requestId) || uuid || `${cursor.file.path}:${cursor.source.line}`;
    const again = repeated && this.log.drafts.get(repeated.responseId ?? '');
    const known = again?.messageId === id ? again : this.#index.find(id, row, message, at);
    const draft = known ?? this.#start(id, row, asText(message.model), at, rank, timeMs);
    if (uuid !== undefined) draft.marks.push(uuid);
    if (typeof timestamp === 'string') draft.marks.push(timestamp);
    draft.endMs = timeMs ?? draft.endMs;
    draft.request.missReason ??= missReasonOf(message);
    if (!(repeated && known) && !this.#takeContent(draft, message.content, rank, timeMs)) cursor.warn('bad-row');
    if (!takeUsage(draft, message)) cursor.warn('bad-usage');
    return draft.request;
  }

  #start(id: string, row: Fields, model: string | undefined, at: Position, rank: number, timeMs?: number): Draft {
    const usage = noUsage();
    const inputMs = timeOf(at.inputAt) ?? Infinity;
    // A tool can finish while the response that called it is still being written.
    const readyMs = Math.max(inputMs, this.log.drafts.get(at.responseId ?? '')?.endMs ?? 0);
    const request: Request = {
      id: this.#index.nameFor(id),
      index: -1,
      thread: at.thread,
      source: this.cursor.source,
      model: canonicalModel(model || '(not recorded)'),
      fast: false,
      usRegion: isRegionalName(model ?? '') || isRegionalName(asText(row.requestedModel) ?? ''),
      timeMs,
      previous: undefined,
      forked: false,
      setOffBy: at.prompt,
      startMs: timeMs && Math.min(timeMs, readyMs),
      recapMs: timeOf(at.recapAt),
      compacted: at.compaction !== undefined,
      compaction: at.compaction,
      finalCompaction: undefined,
      sideRequests: undefined,
      toolsChanged: at.toolsChanged,
      missReason: undefined,
      clearedCalls: at.cleared,
      standing: rank === Rank.progress ? undefined : this.standing.parts,
      branch: this.cursor.branch,
      clientVersion: asText(row.version) ?? this.cursor.clientVersion,
      firstSessionId: rank === Rank.stream ? undefined : asText(row.session_id),
      skill: asText(row.attributionSkill),
      effort: asText(row.effort),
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
    const draft: Draft = {
      request,
      messageId: id,
      requestId: asText(row.requestId),
      marks: [],
      trust: -1,
      previousId: at.responseId,
      rank,
      clockMs: this.cursor.clockMs,
      endMs: timeMs,
      finished: false,
    };
    this.#index.add(draft);
    this.started.push(request.id);
    return draft;
  }

  /** Returns false when a tool call was malformed. */
  #takeContent(draft: Draft, content: unknown, rank: number, timeMs: number | undefined): boolean {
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
        if (this.log.calls.has(id) && request.calls.some(isSame)) continue;
        const call: ToolCall = {
          id,
          index: -1,
          tool,
          input: input ?? {},
          request,
          cwd: this.cursor.cwd,
          cwdIsInitial: rank === Rank.stream,
          timeMs,
          source: this.cursor.source,
          result: undefined,
        };
        request.outputBytes += textBytes(input, 0);
        request.calls.push(call);
        this.log.calls.set(id, call);
      }
    }
    return sound;
  }
}

const MISS_REASONS = ['model', 'system', 'tools', 'messages'] as const;

function missReasonOf(message: Fields): Request['missReason'] {
  const type = asFields(asFields(message.diagnostics)?.cache_miss_reason)?.type;
  return type === undefined ? undefined : MISS_REASONS.find((reason) => type === `${reason}_changed`);
}

/** Takes the counts of one row of a response. Returns false when any was missing or malformed. */
function takeUsage(draft: Draft, message: Fields): boolean {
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
