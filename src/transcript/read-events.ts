import { asFields, type Fields } from '../base/fields.ts';
import { COMPACTION_AGENT, type Request, type SessionEvent, type Thread } from '../session/session.ts';
import { isBefore } from '../session/version.ts';
import type { Cursor } from './cursor.ts';
import type { Draft, FileLog, Moment } from './file-log.ts';
import { readCompaction } from './read-compactions.ts';
import { promptIn, textOf } from './read-quotes.ts';
import type { Position } from './row-chain.ts';

// Earlier clients told a fork's hooks that it was resumed.
const NAMES_FORKS_FROM = '2.1.214';

/** Works out from one file's rows when the client ran its session hooks. Few of those moments have a row of their own. */
export class EventReader {
  readonly #moments: Moment[] = [];
  readonly #answers = new Map<Draft, Moment>();
  /** The latest row of each session's main thread, or undefined once its run has ended. */
  readonly #running = new Map<string, Moment | undefined>();
  readonly #triggers = new Map<Thread, string>();

  constructor(
    private readonly log: FileLog,
    private readonly cursor: Cursor,
  ) {}

  read(row: Fields, { thread, responseId }: Position): void {
    const { source, cwd, branch, place } = this.cursor;
    const { timeMs } = place;
    const after = this.log.drafts.get(responseId ?? '');
    const at = (name: Moment['name'], fields: Fields): Moment => ({
      thread,
      source,
      timeMs,
      cwd,
      branch,
      after,
      name,
      fields,
    });
    const isMain = thread.agentId === undefined;
    const prompt = isMain && row.type === 'user' ? promptIn(row) : undefined;
    const isBoundary = row.subtype === 'compact_boundary';
    if (isMain && asFields(row.attachment)?.hookName === 'SessionStart:resume') this.endRun(thread.sessionId);
    if (isMain && !this.#running.get(thread.sessionId)) {
      if (prompt === undefined && !isBoundary && row.type !== 'assistant') return;
      const first = this.log.clearedMs.has(thread.sessionId) ? 'clear' : 'startup';
      this.#moments.push(at('SessionStart', { source: this.#running.has(thread.sessionId) ? 'resume' : first }));
    }
    if (isMain) this.#running.set(thread.sessionId, at('SessionEnd', { reason: 'other' }));

    if (prompt !== undefined) this.#moments.push(at('UserPromptSubmit', { prompt }));
    else if (isBoundary) {
      const trigger = readCompaction(row).trigger ?? 'auto';
      this.#triggers.set(thread, trigger);
      this.#moments.push(at('PreCompact', { trigger, custom_instructions: null }));
    } else if (row.isCompactSummary === true) {
      if (isMain) this.#moments.push(at('SessionStart', { source: 'compact' }));
      const trigger = this.#triggers.get(thread) ?? 'auto';
      this.#moments.push(at('PostCompact', { trigger, compact_summary: textOf(row) }));
    } else if (row.type === 'assistant' && after && asFields(row.message)?.model !== '<synthetic>') {
      const fields = { stop_hook_active: false, last_assistant_message: textOf(row) };
      if (fields.last_assistant_message !== '') this.#answers.set(after, at(isMain ? 'Stop' : 'SubagentStop', fields));
    }
  }

  endRun(sessionId: string): void {
    const end = this.#running.get(sessionId);
    if (!end) return;
    this.#moments.push(end);
    this.#running.set(sessionId, undefined);
  }

  /** The file's events, in its order. */
  finish(): Moment[] {
    for (const sessionId of this.#running.keys()) this.endRun(sessionId);
    const stops = [...this.#answers].filter(([{ request }]) => request.calls.length === 0).map(([, stop]) => stop);
    return [...stops, ...this.#moments].sort((a, b) => a.source.line - b.source.line);
  }
}

/** The events of all files in order. Those around a response that several files hold come from the copy that was kept. */
export function joinEvents(logs: FileLog[], kept: Map<string, Draft>): SessionEvent[] {
  const events = logs.flatMap((log) => eventsOf(log, (draft) => kept.get(draft.request.id) === draft));
  return events.sort((a, b) => a.position - b.position);
}

function eventsOf(log: FileLog, isKept: (draft: Draft) => boolean): SessionEvent[] {
  const following = followingDrafts(log);
  const events: SessionEvent[] = [];
  const unstarted = new Set<Thread>();
  const positions = new Map<Thread, number>();
  for (const moment of log.moments) {
    const { after, name, thread, ...rest } = moment;
    const ends = name === 'SubagentStop' || name === 'SessionEnd';
    const next = ends ? undefined : following.get(moment);
    const anchor = name === 'Stop' ? after : (next ?? after);
    if (thread.agentType === COMPACTION_AGENT) continue;
    if (anchor && !isKept(anchor)) {
      if (name === 'SessionStart') unstarted.add(thread);
      continue;
    }
    const request: Request | undefined = next && isKept(next) ? next.request : undefined;
    const position =
      request && anchor === next
        ? request.index
        : Math.max((after?.request.index ?? -1) + 1, positions.get(thread) ?? 0);
    positions.set(thread, position);
    const event = { ...rest, name, thread, position, next: request };
    // A fork begins where its copied history ends.
    if (unstarted.delete(thread) && name !== 'SessionStart') {
      const version = (next ?? after)?.request.clientVersion;
      const source = version && isBefore(version, NAMES_FORKS_FROM) ? 'resume' : 'fork';
      events.push({ ...event, name: 'SessionStart', fields: { source } });
    }
    if (name === 'SubagentStop')
      event.fields = { agent_id: thread.agentId, agent_type: thread.agentType ?? '', ...rest.fields };
    events.push(event);
  }
  return events;
}

/** The first response of its thread after each moment. */
function followingDrafts(log: FileLog): Map<Moment, Draft | undefined> {
  const drafts = [...log.drafts.values()];
  const nearest = new Map<Thread, Draft>();
  const following = new Map<Moment, Draft | undefined>();
  for (const moment of log.moments.toReversed()) {
    // A stream has no row before its first response, so a session can start on that line.
    const from = moment.source.line + (moment.name === 'SessionStart' ? 0 : 1);
    for (let draft = drafts.at(-1); draft && draft.request.source.line >= from; draft = drafts.at(-1)) {
      nearest.set(draft.request.thread, draft);
      drafts.pop();
    }
    following.set(moment, nearest.get(moment.thread));
  }
  return following;
}
