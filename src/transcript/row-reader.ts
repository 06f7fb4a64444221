import { basename, normalize } from 'node:path';
import { asFields, asList, asText, type Fields } from '../base/fields.ts';
import { hash } from '../base/hash.ts';
import type { WarningCode, Warnings } from '../base/warnings.ts';
import { isOurReader } from '../session/marker.ts';
import { isRegionalName } from '../session/model.ts';
import type { Compaction, Quote, Request, Source } from '../session/session.ts';
import { callFor, type Draft, emptyLog, type FileLog, Rank } from './file-log.ts';
import type { TranscriptFile } from './find-files.ts';
import { withUserText } from './read-added-text.ts';
import { readAttachment } from './read-attachment.ts';
import { readCompaction } from './read-compactions.ts';
import { EventReader } from './read-events.ts';
import { StandingPrompt } from './read-prompt-parts.ts';
import { quoteInRow } from './read-quotes.ts';
import { missReasonOf, newRequest, takeContent, takeUsage } from './read-response.ts';
import { type ResultRow, readResult } from './read-result.ts';
import { readNotification } from './read-subagents.ts';
import { TitleReader } from './read-titles.ts';
import { readTotal } from './read-total.ts';
import { ResponseIndex } from './response-index.ts';
import { NOTHING_ADDED, type Position, positionAfter, RowChain } from './row-chain.ts';
import { resultsFolder, sessionFolder } from './side-files.ts';

// Rows that a real transcript may hold alone, when a session was opened and left.
const BOOKKEEPING =
  /^(summary|file-history-snapshot|queue-operation|permission-mode|last-prompt|(ai|custom)-title|mode)$/;

/** Turns the rows of one file, on disk or streamed, into a FileLog. */
export class RowReader {
  readonly log: FileLog = emptyLog();
  /** Whether any row was Claude Code's. */
  recognised = false;
  /** Responses and totals too malformed to use. */
  skippedRows = 0;

  readonly #chain = new RowChain();
  readonly #responses = new ResponseIndex(this.log.drafts);
  readonly #titles = new TitleReader();
  readonly #standing = new StandingPrompt();
  #sessionId: string;
  #hasProject = false;
  readonly #resultsFolder: string;
  #cwd = '';
  #version: string | undefined;
  #line = 0;
  #offset: number | undefined;
  #item: number | undefined;
  #branch: string | undefined;
  readonly #events: EventReader | undefined;
  #lastTimestamp: unknown;
  #clockMs = 0;
  #tipId: string | undefined;
  #sinceTotal = { requestIds: [] as string[], compactions: [] as Compaction[] };

  constructor(
    private readonly file: TranscriptFile,
    private readonly warnings: Warnings,
    private readonly keepText: boolean,
  ) {
    this.#resultsFolder = resultsFolder(file.path);
    this.#events = keepText ? new EventReader() : undefined;
    // For rows that name no session. A file name such as `result.json` is shared by many.
    const folder = sessionFolder(normalize(file.name));
    this.#sessionId = /^[\da-f-]{36}$/.test(basename(folder)) ? basename(folder) : `file-${hash(folder).toString(36)}`;
  }

  // Rows come in hundreds of shapes, which makes every look at a field slow. So the common ones are passed on.
  read(row: Fields, line: number, offset?: number, item?: number): void {
    this.#line = line;
    this.#offset = offset;
    this.#item = item;
    const { type, sessionId: onDisk } = row;
    const streamId = typeof onDisk === 'string' ? undefined : row.session_id;
    const sessionId = asText(onDisk) ?? asText(streamId);
    if (sessionId && sessionId !== this.#sessionId) {
      this.#sessionId = sessionId;
      this.#hasProject = this.log.projects.has(sessionId);
    }
    this.recognised ||= (sessionId !== undefined && 'uuid' in row) || BOOKKEEPING.test(asText(type) ?? '');
    const cwd = asText(row.cwd);
    if (cwd) {
      this.#cwd = cwd;
      if (!this.#hasProject) this.log.projects.set(this.#sessionId, cwd);
      this.#hasProject = true;
    }
    if (type === 'system' && row.subtype === 'init') this.#readInit(row);
    this.#lastTimestamp = row.timestamp ?? this.#lastTimestamp;

    if (type === 'cost-state' || type === 'result') this.#readTotal(row);
    else if (type === 'custom-title' || type === 'ai-title' || type === 'summary')
      this.#titles.read(row, this.#quote(row));
    else if (type === 'api-request-shape') this.#standing.readShape(row);
    else {
      const streamed = streamId !== undefined && onDisk === undefined;
      const agentId = asText(row.agentId) ?? asText(row.parent_tool_use_id);
      if (streamed && agentId) this.log.agentCallIds.set(agentId, agentId);
      const rank = streamed ? Rank.stream : row.isSidechain === true ? Rank.sidechain : Rank.main;
      this.#readChained(row, type, agentId, rank);
      if (type === 'progress') this.#readProgress(row);
    }
  }

  /** Call this after the last row. */
  finish(): FileLog {
    this.log.titles = this.#titles.finish((uuid) =>
      uuid === undefined ? this.#sessionId : this.#chain.find(uuid)?.thread.sessionId,
    );
    this.log.moments = this.#events?.finish() ?? [];
    return this.log;
  }

  #quote(row: Fields): Quote | undefined {
    const text = quoteInRow(row);
    if (text === undefined) return undefined;
    return { sessionId: this.#sessionId, text, source: this.#source(), timeMs: timeOf(this.#lastTimestamp) };
  }

  #readInit(row: Fields): void {
    this.#version = asText(row.claude_code_version) ?? this.#version;
    if (asList(row.agents).some(isOurReader)) this.log.withShunt.add(this.#sessionId);
  }

  /** Parsing dates is slow, so only the rows whose time is needed get it. */
  #readTime(timestamp: unknown): number | undefined {
    const timeMs = timeOf(timestamp);
    if (timeMs !== undefined && timeMs > this.#clockMs) this.#clockMs = timeMs;
    return timeMs;
  }

  #readChained(row: Fields, type: unknown, agentId: string | undefined, rank: number): void {
    const uuid = asText(row.uuid);
    if (uuid === undefined && type !== 'assistant' && type !== 'user' && type !== 'system') return;
    let at = this.#chain.before(row, this.#sessionId, agentId);
    const repeated = this.#chain.find(uuid);
    if (type === 'assistant') at = this.#readAssistant(row, at, rank, repeated);
    else if (type === 'user') at = this.#readUser(row, at);
    else if (type === 'attachment') at = readAttachment(row, at, this.log, this.#standing);
    else if (type === 'system') at = this.#readBoundary(row, at);
    this.#chain.after(uuid, at);
    if (this.#events && !repeated) {
      const place = { thread: at.thread, source: this.#source(), timeMs: timeOf(this.#lastTimestamp), cwd: this.#cwd };
      this.#events.read(row, place, this.log.drafts.get(at.responseId ?? ''));
    }
  }

  #readBoundary(row: Fields, at: Position): Position {
    if (row.subtype === 'compact_boundary') {
      const compaction = readCompaction(row);
      const last = this.log.drafts.get(at.responseId ?? '');
      if (last) last.request.finalCompaction = compaction;
      this.#sinceTotal.compactions.push(compaction);
      return { ...at, added: NOTHING_ADDED, compaction, cleared: undefined };
    }
    const ids = asList(asFields(row.microcompactMetadata)?.compactedToolIds ?? row.compactedToolIds);
    const calls = ids.flatMap((id) => this.log.calls.get(asText(id) ?? '') ?? []);
    return calls.length === 0 ? at : { ...at, cleared: [...(at.cleared ?? []), ...calls] };
  }

  #readProgress(row: Fields): void {
    const data = asFields(row.data);
    const nested = asFields(data?.message);
    if (!nested) return;
    const callId = asText(row.parentToolUseID);
    const agentId = asText(data?.agentId) ?? callId ?? 'progress';
    if (callId) this.log.agentCallIds.set(agentId, callId);
    nested.timestamp ??= row.timestamp;
    this.#readChained(nested, nested.type, agentId, Rank.progress);
  }

  #readAssistant(row: Fields, at: Position, rank: number, repeated: Position | undefined): Position {
    const message = asFields(row.message);
    if (!message) {
      this.#skip();
      return at;
    }
    this.recognised = true;
    const isMain = at.thread.agentId === undefined;
    if (isMain && row.isApiErrorMessage === true) this.log.endedInError.add(this.#sessionId);
    if (message.model === '<synthetic>') {
      const limit = rank === Rank.progress ? undefined : this.#quote(row);
      if (limit) this.log.limitMessages.push(limit);
      return at;
    }
    if (isMain && this.log.endedInError.size > 0) this.log.endedInError.delete(this.#sessionId);

    const source = this.#source();
    const timeMs = this.#readTime(row.timestamp);
    const uuid = asText(row.uuid);
    const messageId = asText(message.id) || asText(row.requestId) || uuid || `${this.file.path}:${this.#line}`;
    const again = repeated && this.log.drafts.get(repeated.responseId ?? '');
    const known = again?.messageId === messageId ? again : this.#responses.find(messageId, row, message, at);
    const draft =
      known ?? this.#startResponse(messageId, row, newRequest(messageId, message, at, source, timeMs), at, rank);
    const { request } = draft;
    if (uuid !== undefined) draft.marks.push(uuid);
    if (typeof row.timestamp === 'string') draft.marks.push(row.timestamp);
    if (isMain) this.#tipId = request.id;
    request.missReason ??= missReasonOf(message);
    const place = { cwd: this.#cwd, cwdIsInitial: rank === Rank.stream, timeMs, source };
    if (!(repeated && known) && !takeContent(draft, message.content, place, this.log.calls)) this.#warn('bad-row');
    if (!takeUsage(draft, message)) this.#warn('bad-usage');
    return at.responseId === request.id ? at : positionAfter(at.thread, request.id);
  }

  #startResponse(messageId: string, row: Fields, request: Request, at: Position, rank: number): Draft {
    request.id = this.#responses.nameFor(messageId);
    this.#branch = asText(row.gitBranch) ?? this.#branch;
    request.branch = this.#branch || undefined;
    request.clientVersion = asText(row.version) ?? this.#version;
    request.usRegion ||= isRegionalName(asText(row.requestedModel) ?? '');
    if (rank !== Rank.progress) request.standing = this.#standing.parts;
    const draft: Draft = {
      request,
      messageId,
      requestId: asText(row.requestId),
      marks: [],
      trust: -1,
      previousId: at.responseId,
      rank,
      clockMs: this.#clockMs,
      finished: false,
    };
    this.#responses.add(draft);
    this.#sinceTotal.requestIds.push(request.id);
    return draft;
  }

  #readUser(row: Fields, at: Position): Position {
    const content = asFields(row.message)?.content;
    if (typeof content !== 'string' && !Array.isArray(content)) {
      this.#warn('bad-row');
      return at;
    }
    this.recognised = true;
    let { added } = at;
    if (typeof content === 'string') added = withUserText(added, row, content);
    for (const item of asList(content)) {
      const block = asFields(item);
      if (block?.type === 'tool_result') this.#readToolResult(block, row, at);
      else if (block) added = withUserText(added, row, asText(block.text));
    }
    if (added === at.added) return at;
    if (at.thread.agentId === undefined && !this.#titles.has(this.#sessionId)) this.#titles.read(row, this.#quote(row));
    readNotification(asText(content) ?? asText(asFields(asList(content)[0])?.text), this.log.agentTokens);
    // Early clients wrote the summary with no boundary before it.
    const unmarked = row.isCompactSummary === true ? { trigger: undefined, billed: false } : undefined;
    return { ...at, added, compaction: at.compaction ?? unmarked };
  }

  #readToolResult(block: Fields, row: Fields, at: Position): void {
    const id = asText(block.tool_use_id);
    if (id === undefined) {
      this.#warn('bad-row');
      return;
    }
    const result: ResultRow = { block, row, source: this.#source(), resultsFolder: this.#resultsFolder };
    const call = callFor(this.log, id, at.responseId);
    if (call) call.result ??= readResult(call, result, this.keepText);
    else this.log.strayResults.set(id, result);
  }

  #readTotal(row: Fields): void {
    const total = readTotal(row, () => this.#warn('bad-usage'));
    if (!total) {
      this.#skip();
      return;
    }
    this.recognised = true;
    this.#readTime(this.#lastTimestamp);
    const { requestIds, compactions } = this.#sinceTotal;
    if (total.models) for (const compaction of compactions) compaction.billed = true;
    if (total.kind === 'state') this.#events?.endRun(this.#sessionId);
    this.log.totals.push({
      ...total,
      sessionId: this.#sessionId,
      source: this.#source(),
      timeMs: this.#clockMs || undefined,
      tipId: this.#tipId,
      clientVersion: this.#version,
      requestIds,
      compacted: compactions.length > 0,
    });
    this.#sinceTotal = { requestIds: [], compactions: [] };
  }

  #source(): Source {
    const source = { file: this.file.name, line: this.#line, offset: this.#offset };
    return this.#item === undefined ? source : { ...source, item: this.#item };
  }

  #skip(): void {
    this.skippedRows++;
    this.#warn('bad-row');
  }

  #warn(code: WarningCode): void {
    this.warnings.add(code, `${this.file.name}:${this.#line}`);
  }
}

function timeOf(timestamp: unknown): number | undefined {
  const timeMs = typeof timestamp === 'string' ? Date.parse(timestamp) : Number.NaN;
  return Number.isNaN(timeMs) ? undefined : timeMs;
}
