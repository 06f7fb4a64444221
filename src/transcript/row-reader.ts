import { asCount, asFields, asList, asText, type Fields } from '../base/fields.ts';
import type { Warnings } from '../base/warnings.ts';
import { isOurReader } from '../session/marker.ts';
import type { Compaction, Quote } from '../session/session.ts';
import { Cursor } from './cursor.ts';
import { addSideRequest, callFor, emptyLog, type FileLog, Rank, type ResultRow } from './file-log.ts';
import type { TranscriptFile } from './find-files.ts';
import { withUserText } from './read-added-text.ts';
import { readAttachment } from './read-attachment.ts';
import { EventReader } from './read-events.ts';
import { blockEndOf } from './read-limit.ts';
import { StandingPrompt } from './read-prompt-parts.ts';
import { PromptReader } from './read-prompts.ts';
import { quoteInRow } from './read-quotes.ts';
import { ResponseReader } from './read-response.ts';
import { readResult } from './read-result.ts';
import { readNotification } from './read-subagents.ts';
import { readSystemRow } from './read-system-row.ts';
import { TitleReader } from './read-titles.ts';
import { readTotal } from './read-total.ts';
import { type Position, positionAfter, RowChain } from './row-chain.ts';

// Rows that a real transcript may hold alone, when a session was opened and left.
const BOOKKEEPING =
  /^(summary|file-history-snapshot|queue-operation|permission-mode|last-prompt|(ai|custom)-title|mode)$/;

// The call with which a run that was asked for structured output answers.
const FINAL_TOOL = 'StructuredOutput';

/** Turns the rows of one file, on disk or streamed, into a FileLog. */
export class RowReader {
  readonly log: FileLog = emptyLog();
  /** Whether any row was Claude Code's. */
  recognised = false;
  /** Responses and totals too malformed to use. */
  skippedRows = 0;

  readonly #cursor: Cursor;
  readonly #chain = new RowChain();
  readonly #titles = new TitleReader();
  readonly #standing = new StandingPrompt();
  readonly #responses: ResponseReader;
  readonly #prompts: PromptReader;
  readonly #events: EventReader | undefined;
  /** The subagent that this file says is a fork. */
  #forkId: string | undefined;
  #tipId: string | undefined;
  readonly #compactionsSinceTotal: Compaction[] = [];

  constructor(
    file: TranscriptFile,
    warnings: Warnings,
    private readonly keepText: boolean,
  ) {
    this.#cursor = new Cursor(file, warnings);
    this.#responses = new ResponseReader(this.log, this.#cursor, this.#standing);
    this.#prompts = new PromptReader(this.log, this.#cursor);
    this.#events = keepText ? new EventReader(this.log, this.#cursor) : undefined;
  }

  // Rows come in hundreds of shapes, which makes every look at a field slow. So the common ones are passed on.
  read(row: Fields, line: number, offset?: number, item?: number): void {
    const { type, sessionId: onDisk } = row;
    const streamId = typeof onDisk === 'string' ? undefined : row.session_id;
    const sessionId = asText(onDisk) ?? asText(streamId);
    const cursor = this.#cursor;
    cursor.moveTo(row, sessionId, { file: cursor.file.name, line, offset, item });
    this.recognised ||= (sessionId !== undefined && 'uuid' in row) || BOOKKEEPING.test(asText(type) ?? '');
    if (cursor.cwd && !this.log.projects.has(cursor.sessionId) && asText(row.cwd))
      this.log.projects.set(cursor.sessionId, cursor.cwd);
    if (type === 'system' && row.subtype === 'init') this.#readInit(row);

    if (type === 'cost-state' || type === 'result') this.#readTotal(row);
    else if (type === 'custom-title' || type === 'ai-title' || type === 'summary')
      this.#titles.read(row, this.#quote(row));
    else if (type === 'api-request-shape') this.#standing.readShape(row);
    else if (type === 'pr-link') this.#readPullRequest(row);
    else if (type === 'fork-context-ref') this.#forkId = asText(row.agentId);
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
      uuid === undefined ? this.#cursor.sessionId : this.#chain.find(uuid)?.thread.sessionId,
    );
    for (const draft of this.#titles.generated.size > 0 ? this.log.drafts.values() : [])
      if (this.#titles.generated.delete(draft.request.thread.sessionId)) addSideRequest(draft, 'title');
    this.log.moments = this.#events?.finish() ?? [];
    return this.log;
  }

  #quote(row: Fields): Quote | undefined {
    const text = quoteInRow(row);
    return text === undefined ? undefined : { text, ...this.#cursor.place };
  }

  #readPullRequest(row: Fields): void {
    const number = asCount(row.prNumber);
    if (number === undefined) this.#cursor.warn('bad-row');
    else this.log.pullRequests.push({ number, repository: asText(row.prRepository) ?? '', ...this.#cursor.place });
  }

  #readInit(row: Fields): void {
    const cursor = this.#cursor;
    cursor.clientVersion = asText(row.claude_code_version) ?? cursor.clientVersion;
    this.log.owesAnswer.set(cursor.sessionId, true);
    if (asList(row.agents).some(isOurReader)) this.log.withShunt.add(cursor.sessionId);
  }

  #readChained(row: Fields, type: unknown, agentId: string | undefined, rank: number): void {
    const uuid = asText(row.uuid);
    if (uuid === undefined && type !== 'assistant' && type !== 'user' && type !== 'system') return;
    let at = this.#chain.before(row, this.#cursor.sessionId, agentId);
    const repeated = this.#chain.find(uuid);
    if (type === 'assistant') at = this.#readAssistant(row, at, rank, repeated);
    else if (type === 'user') at = this.#readUser(row, at);
    else {
      if (type === 'attachment') at = readAttachment(row, at, this.log, this.#standing);
      else if (type === 'system') at = readSystemRow(row, at, this.log, repeated !== undefined);
      if (at.compaction && row.subtype === 'compact_boundary') this.#compactionsSinceTotal.push(at.compaction);
      at = this.#prompts.afterOther(row, at);
    }
    this.#chain.after(uuid, at);
    if (!repeated) this.#events?.read(row, at);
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
    const { log } = this;
    const { sessionId, agentId } = at.thread;
    if (agentId === undefined && row.isApiErrorMessage === true) log.endedInError.add(sessionId);
    if (message.model === '<synthetic>') {
      const limit = rank === Rank.progress ? undefined : this.#quote(row);
      if (limit) log.limitMessages.push({ ...limit, blockEndMs: blockEndOf(row, limit.text, limit.timeMs) });
      return at;
    }
    const { id, calls } = this.#responses.read(row, message, at, rank, repeated);
    if (agentId === undefined) {
      this.#tipId = id;
      log.endedInError.delete(sessionId);
      // A stream's run is over only with its result.
      const goesOn = rank === Rank.stream || calls.some(({ tool }) => tool !== FINAL_TOOL) || row.aborted === true;
      log.owesAnswer.set(sessionId, goesOn);
    } else if (agentId === this.#forkId) at.thread.fork = true;
    return at.responseId === id ? at : positionAfter(at.thread, id, at.prompt);
  }

  #readUser(row: Fields, before: Position): Position {
    const content = asFields(row.message)?.content;
    if (typeof content !== 'string' && !Array.isArray(content)) {
      this.#cursor.warn('bad-row');
      return before;
    }
    this.recognised = true;
    const at = { ...before };
    at.inputAt = row.timestamp;
    if (typeof content === 'string') at.added = withUserText(at.added, row, content);
    for (const item of asList(content)) {
      const block = asFields(item);
      if (block?.type === 'tool_result') this.#readToolResult(block, row, at);
      else if (block) at.added = withUserText(at.added, row, asText(block.text));
    }
    if (at.added === before.added) return at;
    const { sessionId } = at.thread;
    if (this.#prompts.takeText(row, at)) {
      this.log.owesAnswer.set(sessionId, true);
      if (!this.#titles.has(sessionId)) this.#titles.read(row, this.#quote(row));
    }
    readNotification(asText(content) ?? asText(asFields(asList(content)[0])?.text), this.log.agentTokens);
    // Early clients wrote the summary with no boundary before it.
    if (row.isCompactSummary === true) at.compaction ??= { trigger: undefined, billed: false };
    return at;
  }

  #readToolResult(block: Fields, row: Fields, at: Position): void {
    const id = asText(block.tool_use_id);
    if (id === undefined) {
      this.#cursor.warn('bad-row');
      return;
    }
    const result: ResultRow = { block, row, source: this.#cursor.source, path: this.#cursor.file.path };
    const call = callFor(this.log, id, at.responseId);
    if (call) call.result ??= readResult(call, result, this.keepText);
    else this.log.strayResults.set(id, result);
  }

  #readTotal(row: Fields): void {
    const cursor = this.#cursor;
    const total = readTotal(row, () => cursor.warn('bad-usage'));
    if (!total) {
      this.#skip();
      return;
    }
    this.recognised = true;
    cursor.tick(cursor.timestamp);
    const { sessionId, source, clientVersion } = cursor;
    const compactions = this.#compactionsSinceTotal.splice(0);
    if (total.models) for (const compaction of compactions) compaction.billed = true;
    if (total.kind === 'state') this.#events?.endRun(sessionId);
    else this.log.owesAnswer.set(sessionId, false);
    this.log.totals.push({
      ...total,
      sessionId,
      source,
      timeMs: cursor.clockMs || undefined,
      tipId: this.#tipId,
      clientVersion,
      requestIds: this.#responses.started.splice(0),
      compacted: compactions.length > 0,
    });
  }

  #skip(): void {
    this.skippedRows++;
    this.#cursor.warn('bad-row');
  }
}
