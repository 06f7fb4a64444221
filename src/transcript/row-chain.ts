import { asText, type Fields } from '../base/fields.ts';
import type { AddedText, Compaction, Prompt, Thread, ToolCall } from '../session/session.ts';

/** A thread's context as it stood after some row. */
export interface Position {
  thread: Thread;
  responseId: string | undefined;
  prompt: Prompt | undefined;
  /** The timestamps of the last row that the next request waited for, and of a recap. */
  inputAt: unknown;
  recapAt: unknown;
  added: AddedText;
  compaction: Compaction | undefined;
  toolsChanged: boolean;
  /** Calls whose results the client has cleared since that response. */
  cleared: ToolCall[] | undefined;
}

export const NOTHING_ADDED: AddedText = { promptBytes: 0, contextBytes: 0, summaryBytes: 0 };

/** The context just after a response, or at a thread's start. */
export function positionAfter(thread: Thread, responseId?: string, prompt?: Prompt): Position {
  return {
    thread,
    responseId,
    prompt,
    inputAt: undefined,
    recapAt: undefined,
    added: NOTHING_ADDED,
    compaction: undefined,
    toolsChanged: false,
    cleared: undefined,
  };
}

/** Follows `parentUuid` through one file. A row can only follow an earlier row, so a cycle cannot form. */
export class RowChain {
  readonly #byUuid = new Map<string, Position>();
  readonly #tips = new Map<Thread, Position>();
  readonly #threads = new Map<string, Map<string | undefined, Thread>>();
  #unnamedAgent: string | undefined;
  // Nearly every row follows the one before it, which saves looking up its parent and its thread.
  #lastUuid: string | undefined;
  #last: Position | undefined;

  /** Where a row that was already read left its thread. */
  find(uuid: string | undefined): Position | undefined {
    return uuid === undefined ? undefined : this.#byUuid.get(uuid);
  }

  /** Where a row starts from: its parent, or the end of its thread when the parent is not in the file. */
  before(row: Fields, sessionId: string, namedAgent: string | undefined): Position {
    const parentUuid = asText(row.parentUuid) ?? asText(row.logicalParentUuid);
    let parent: Position | undefined;
    if (parentUuid !== undefined) parent = parentUuid === this.#lastUuid ? this.#last : this.#byUuid.get(parentUuid);
    const starts = row.parentUuid === null && row.subtype !== 'compact_boundary';
    let agentId = namedAgent;
    if (agentId === undefined && row.isSidechain === true) {
      // Old clients wrote subagents inline with no id: only the chain tells them apart.
      agentId = parent?.thread.agentId ?? (starts ? undefined : this.#unnamedAgent) ?? asText(row.uuid) ?? 'sidechain';
      this.#unnamedAgent = agentId;
    }
    const thread = this.#thread(sessionId, agentId);
    if (parent) return parent.thread === thread ? parent : { ...parent, thread };
    const tip = starts ? undefined : this.#tips.get(thread);
    return tip ?? positionAfter(thread);
  }

  after(uuid: string | undefined, position: Position): void {
    if (uuid !== undefined) this.#byUuid.set(uuid, position);
    if (position !== this.#last) this.#tips.set(position.thread, position);
    this.#lastUuid = uuid;
    this.#last = position;
  }

  #thread(sessionId: string, agentId: string | undefined): Thread {
    const last = this.#last?.thread;
    if (last?.sessionId === sessionId && last.agentId === agentId) return last;
    const threads = this.#threads.get(sessionId) ?? new Map<string | undefined, Thread>();
    let thread = threads.get(agentId);
    if (!thread) {
      thread = { sessionId, agentId, agentType: undefined };
      this.#threads.set(sessionId, threads.set(agentId, thread));
    }
    return thread;
  }
}
