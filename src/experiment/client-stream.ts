// What the client's events say of a run.
import { asFields, asList, asText, type Fields, valueAt } from '../base/fields.ts';
import { sum } from '../base/lists.ts';
import { MARKER } from '../session/marker.ts';

/** Not the arm's doing, so the run is made again. */
export const LOST_ENDINGS = ['api-error', 'plan-limit', 'interrupted', 'crashed'];

const BLOCKING_EXIT = 2;
const ACTING_ANSWER =
  /"(permissionDecision"\s*:\s*"(deny|ask)"|decision"\s*:\s*"block"|continue"\s*:\s*false|updated\w+"\s*:|additionalContext"\s*:\s*"[^"])/;
/** On these events a hook's plain output reaches the model. */
const TALKING_EVENTS = ['SessionStart', 'UserPromptSubmit'];

export class ClientStream {
  init: Fields | undefined;
  /** The answer to `get_settings`. */
  settings: Fields | undefined;
  results = 0;
  last: Fields | undefined;
  /** When a plan's limit that was hit ends. */
  limitEndsMs: number | undefined;
  /** How often each thing that a change could do was seen. */
  readonly seen: Record<string, number> = {};
  readonly sessionIds = new Set<string>();
  readonly responses = new Set<unknown>();
  /** A total is cumulative, and starts again with a new session id. */
  readonly #totals = new Map<unknown, number>();
  #working = false;
  #retrying = false;
  #limited = false;

  add(value: unknown): void {
    const event = asFields(value) ?? {};
    const kind = event.type === 'system' ? event.subtype : event.type;
    if (typeof event.session_id === 'string') this.sessionIds.add(event.session_id);
    if (kind === 'init') this.init ??= event;
    else if (kind === 'control_response') this.settings = asFields(valueAt(event, ['response', 'response']));
    else if (kind === 'api_retry') this.#retrying = true;
    else if (kind === 'compact_boundary') this.#count('compaction');
    else if (kind === 'permission_denied') this.#count('permission-denied');
    else if (kind === 'hook_response') this.#addHook(event);
    else if (kind === 'rate_limit_event') this.#addLimit(asFields(event.rate_limit_info) ?? {});
    else if (kind === 'assistant' && valueAt(event, ['message', 'model']) !== '<synthetic>') {
      this.responses.add(valueAt(event, ['message', 'id']));
      [this.#working, this.#retrying] = [true, false];
    } else if (kind === 'user') {
      for (const block of asList(valueAt(event, ['message', 'content'])))
        if (asText(asFields(block)?.content)?.startsWith('<persisted-output>')) this.#count('saved-output');
    } else if (kind === 'result') {
      this.results++;
      [this.last, this.#working] = [event, false];
      if (typeof event.total_cost_usd === 'number') this.#totals.set(event.session_id, event.total_cost_usd);
    }
  }

  get totalUsd(): number {
    return sum(this.#totals.values(), (usd) => usd);
  }

  /**
   * `completed`, a lost ending, `timeout`, or the client's word for why it gave up. The exit status and `subtype` say
   * nothing: an API error is a `success`, and an interrupted run exits with 0.
   */
  ending(prompts: number, stoppedBy?: 'timeout' | 'interrupted'): string {
    const { last } = this;
    if (last && last.is_error !== true && this.results >= prompts && !this.#working) return 'completed';
    if (last?.is_error === true) {
      const reason = asText(last.terminal_reason) ?? (last.subtype === 'success' ? 'api_error' : String(last.subtype));
      if (reason === 'api_error') return this.#limited ? 'plan-limit' : 'api-error';
      if (!/^aborted|^error_during_execution$/.test(reason)) return reason.replaceAll('_', '-');
    }
    if (stoppedBy === 'timeout' && this.#retrying) return 'api-error';
    return stoppedBy ?? 'crashed';
  }

  #addLimit({ status, resetsAt }: Fields): void {
    this.#limited = status === 'rejected';
    this.limitEndsMs = this.#limited && typeof resetsAt === 'number' ? resetsAt * 1000 : undefined;
  }

  /** A hook that denies by its exit status has the outcome `error` too. */
  #addHook(event: Fields): void {
    const stdout = asText(event.stdout) ?? '';
    const blocks = event.exit_code === BLOCKING_EXIT;
    const talks = TALKING_EVENTS.includes(String(event.hook_event)) && /^\s*[^\s{]/.test(stdout);
    if (event.outcome === 'error' && !blocks) this.#count('hook-error');
    else if (blocks || talks || ACTING_ANSWER.test(stdout)) this.#count(stdout.includes(MARKER) ? 'plugin' : 'hook');
  }

  #count(what: string): void {
    this.seen[what] = (this.seen[what] ?? 0) + 1;
  }
}
