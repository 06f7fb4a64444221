import { basename, normalize } from 'node:path';
import { asCount, asFields, asList, asText, type Fields } from '../base/fields.ts';
import { hash } from '../base/hash.ts';
import type { WarningCode, Warnings } from '../base/warnings.ts';
import { isOurReader } from '../session/marker.ts';
import { isRegionalName } from '../session/model.ts';
import type { Compaction, Place, Quote, Request, Source } from '../session/session.ts';
import { callFor, type Draft, emptyLog, type FileLog, Rank, type ResultRow } from './file-log.ts';
import type { TranscriptFile } from './find-files.ts';
import { withUserText } from './read-added-text.ts';
import { readAttachment } from './read-attachment.ts';
import { readCompaction } from './read-compactions.ts';
import { EventReader } from './read-events.ts';
import { blockEndOf } from './read-limit.ts';
import { StandingPrompt } from './read-prompt-parts.ts';
import { PromptReader } from './read-prompts.ts';
import { namedCommandIn, quoteInRow } from './read-quotes.ts';
import { missReasonOf, newRequest, takeContent, takeUsage } from './read-response.ts';
import { readResult } from './read-result.ts';
import { readNotification } from './read-subagents.ts';
import { timeOf } from './read-times.ts';
import { TitleReader } from './read-titles.ts';
import { readTotal } from './read-total.ts';
import { ResponseIndex } from './response-index.ts';
import { NOTHING_ADDED, type Position, positionAfter, RowChain } from './row-chain.ts';
import { resultsFolder, sessionFolder } from './side-files.ts';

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

  readonly #chain = new RowChain();
  readonly #responses = new ResponseIndex(this.log.drafts);
  readonly #titles = new TitleReader();
  readonly #prompts = new PromptReader(this.log, () => this.#place());
  readonly #standing = new StandingPrompt();
  readonly #forks = new Set<string | undefined>();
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
    this.#events = keepText ? new EventReader(this.log) : undefined;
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
    this.#branch = asText(row.gitBranch) ?? this.#branch;
    if (type === 'system' && row.subtype === 'init') this.#readInit(row);
    this.#lastTimestamp = row.timestamp ?? this.#lastTimestamp;

    if (type === 'cost-state' || type === 'result') this.#readTotal(row);
    else if (type === 'custom-title' || type === 'ai-title' || type === 'summary')
      this.#titles.read(row, this.#quote(row));
    else if (type === 'api-request-shape') this.#standing.readShape(row);
    else if (type === 'pr-link') this.#readPullRequest(row);
    else if (type === 'fork-context-ref') this.#forks.add(asText(row.agentId));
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
    for (const draft of this.log.drafts.values())
      if (this.#titles.generated.delete(draft.request.thread.sessionId)) addSideRequest(draft, 'title');
    this.log.moments = this.#events?.finish() ?? [];
    return this.log;
  }

  #quote(row: Fields): Quote | undefined {
    const text = quoteInRow(row);
    return text === undefined ? undefined : { ...this.#place(), text };
  }

  #place(): Place {
    return { sessionId: this.#sessionId, source: this.#source(), timeMs: timeOf(this.#lastTimestamp) };
  }

  #readPullRequest(row: Fields): void {
    const number = asCount(row.prNumber);
    if (number === undefined) this.#warn('bad-row');
    else this.log.pullRequests.push({ ...this.#place(), number, repository: asText(row.prRepository) ?? '' });
  }

  /** A session that `/clear` opened begins with that command, or with a hook that was told so. */
  #noteCleared({ responseId, thread }: Position): void {
    if (responseId === undefined && !this.log.clearedMs.has(thread.sessionId))
      this.log.clearedMs.set(thread.sessionId, timeOf(this.#lastTimestamp));
  }

  #readInit(row: Fields): void {
    this.#version = asText(row.claude_code_version) ?? this.#version;
    this.log.owesAnswer.set(this.#sessionId, true);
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
    else if (type === 'attachment') at = this.#withPrompt(row, readAttachment(row, at, this.log, this.#standing));
    else if (type === 'system') at = this.#readSystem(row, at);
    if (at.responseId === undefined && asFields(row.attachment ?? row.data)?.hookName === 'SessionStart:clear')
      this.#noteCleared(at);
    this.#chain.after(uuid, at);
    if (this.#events && !repeated) {
      const place = {
        thread: at.thread,
        source: this.#source(),
        timeMs: timeOf(this.#lastTimestamp),
        cwd: this.#cwd,
        branch: this.#branch || undefined,
      };
      this.#events.read(row, place, this.log.drafts.get(at.responseId ?? ''));
    }
  }

  #withPrompt(row: Fields, at: Position): Position {
    const prompt = at.thread.agentId === undefined ? this.#prompts.after(row, at.prompt) : undefined;
    return prompt === at.prompt ? at : { ...at, prompt };
  }

  #readSystem(row: Fields, at: Position): Position {
    const { subtype, timestamp } = row;
    if (subtype === 'local_command') return this.#withPrompt(row, at);
    if (subtype === 'away_summary') {
      if (!this.#chain.find(asText(row.uuid))) addSideRequest(this.log.drafts.get(at.responseId ?? ''), 'recap');
      return { ...at, recapAt: timestamp };
    }
    // The request is sent again after it.
    if (subtype === 'api_error') return { ...at, inputAt: timestamp };
    if (subtype === 'compact_boundary') {
      const last = this.log.drafts.get(at.responseId ?? '');
      const busyMs = last?.request.calls.length === 0 ? (timeOf(at.inputAt) ?? last.endMs) : undefined;
      const compaction = readCompaction(row, (timeOf(timestamp) ?? 0) - (busyMs ?? Infinity));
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
      if (limit) this.log.limitMessages.push({ ...limit, blockEndMs: blockEndOf(row, limit.text, limit.timeMs) });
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
    draft.endMs = timeMs ?? draft.endMs;
    request.missReason ??= missReasonOf(message);
    const place = { cwd: this.#cwd, cwdIsInitial: rank === Rank.stream, timeMs, source };
    if (!(repeated && known) && !takeContent(draft, message.content, place, this.log.calls)) this.#warn('bad-row');
    if (!takeUsage(draft, message)) this.#warn('bad-usage');
    if (isMain) {
      this.#tipId = request.id;
      // A stream's run is over only with its result.
      const goesOn =
        rank === Rank.stream || row.aborted === true || request.calls.some(({ tool }) => tool !== FINAL_TOOL);
      this.log.owesAnswer.set(this.#sessionId, goesOn);
    }
    return at.responseId === request.id ? at : positionAfter(at.thread, request.id, at.prompt);
  }

  #startResponse(messageId: string, row: Fields, request: Request, at: Position, rank: number): Draft {
    request.id = this.#responses.nameFor(messageId);
    if (this.#forks.has(at.thread.agentId ?? '')) at.thread.fork = true;
    const inputMs = timeOf(at.inputAt);
    // A tool can finish while the response that called it is still being written.
    if (inputMs !== undefined && request.timeMs !== undefined)
      request.startMs = Math.min(
        request.timeMs,
        Math.max(inputMs, this.log.drafts.get(at.responseId ?? '')?.endMs ?? 0),
      );
    if (rank !== Rank.stream) request.firstSessionId = asText(row.session_id);
    request.skill = asText(row.attributionSkill);
    request.effort = asText(row.effort);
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
      endMs: undefined,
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
    const inputAt = row.timestamp;
    if (added === at.added) return { ...at, inputAt };
    const { prompt } = this.#withPrompt(row, at);
    if (prompt !== at.prompt && prompt?.source.line === this.#line && !this.#prompts.isTentative) {
      this.log.owesAnswer.set(this.#sessionId, true);
      if (!this.#titles.has(this.#sessionId)) this.#titles.read(row, this.#quote(row));
    }
    if (at.responseId === undefined && namedCommandIn(row) === '/clear') this.#noteCleared(at);
    readNotification(asText(content) ?? asText(asFields(asList(content)[0])?.text), this.log.agentTokens);
    // Early clients wrote the summary with no boundary before it.
    const unmarked = row.isCompactSummary === true ? { trigger: undefined, billed: false } : undefined;
    return { ...at, prompt, inputAt, added, compaction: at.compaction ?? unmarked };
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
    else this.log.owesAnswer.set(this.#sessionId, false);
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

function addSideRequest(after: Draft | undefined, kind: 'title' | 'recap'): void {
  if (after) after.request.sideRequests = [...(after.request.sideRequests ?? []), kind];
}
