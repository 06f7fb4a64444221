import { ROOT } from './cli.ts';
import { scratchFile } from './scratch.ts';

export const CWD = '/home/dev/shop';
export const START_MS = Date.parse('2026-06-01T12:00:00Z');

export function recorded(name) {
  return `${ROOT}test/recordings/${name}`;
}

/** `lines` lines of 30 bytes each. */
export function source(lines, word = 'value') {
  return Array.from({ length: lines }, (_, line) => `${`const ${word}${line} = f(x);`.padEnd(29, '/')}\n`).join('');
}

export function read(file, lines, { offset, limit, tokens, content = source(lines) } = {}) {
  const all = content.split('\n');
  const shown = all.slice((offset || 1) - 1, limit ? (offset || 1) - 1 + limit : undefined);
  return {
    name: 'Read',
    input: { file_path: /^(\/|\w:)/.test(file) ? file : `${CWD}/${file}`, offset, limit },
    text: shown.map((line, at) => `${(offset || 1) + at}\t${line}`).join('\n'),
    detail: {
      type: 'text',
      file: { content: shown.join('\n'), numLines: shown.length, startLine: offset || 1, totalLines: all.length },
    },
    tokens,
  };
}

export function bash(command, output = 'ok', more = {}) {
  return { name: 'Bash', input: { command }, text: output.trimEnd(), ...more };
}

export function edit(file, line, from = 'a', to = 'b') {
  return {
    name: 'Edit',
    input: { file_path: `${CWD}/${file}`, old_string: from, new_string: to },
    text: 'Edited.',
    detail: { structuredPatch: [{ oldStart: line - 3 }] },
  };
}

export function write(file, content) {
  return { name: 'Write', input: { file_path: `${CWD}/${file}`, content }, text: 'Written.' };
}

export function denied(call, reason = 'Too large.') {
  return { ...call, text: `PreToolUse:${call.name} hook error: ${reason}`, detail: undefined, isError: true };
}

/**
 * Writes a transcript with round numbers. The first prompt is 10,000 tokens, each response is 100, and a result is a
 * token for three bytes unless it says otherwise. Opus 5.5 costs $20 a million out, $5 to write and $0.20 to read.
 */
export class Script {
  rows = [];
  #tip = null;
  #cached = 0;
  #added = 10_000;
  #count = 0;

  constructor({
    id = 's1',
    model = 'claude-opus-5-5',
    cwd = CWD,
    ttl = '5m',
    startMs = START_MS,
    agentId = undefined,
  } = {}) {
    Object.assign(this, { id, model, cwd, ttl, timeMs: startMs, agentId });
    this.row({ type: 'user', message: { role: 'user', content: 'Go.' } });
  }

  row(fields) {
    const uuid = `${this.id}${this.agentId ?? ''}-${this.rows.length}`;
    const side = this.agentId && { isSidechain: true, agentId: this.agentId };
    this.rows.push({
      parentUuid: this.#tip,
      uuid,
      sessionId: this.id,
      cwd: this.cwd,
      timestamp: new Date(this.timeMs).toISOString(),
      ...side,
      ...fields,
    });
    this.#tip = uuid;
    return this;
  }

  /** One response with its calls, and their results. */
  turn(calls = [], { afterSeconds = 10, miss = false, model = this.model, shrinkBy = 0 } = {}) {
    const name = `${this.id}${this.agentId ?? ''}_${++this.#count}`;
    this.timeMs += afterSeconds * 1000;
    const prompt = this.#cached + this.#added - shrinkBy;
    const cached = miss ? 0 : Math.min(prompt, this.#cached);
    const usage = {
      input_tokens: 0,
      output_tokens: 100,
      cache_read_input_tokens: cached,
      cache_creation_input_tokens: prompt - cached,
      cache_creation: { [`ephemeral_${this.ttl}_input_tokens`]: prompt - cached },
    };
    const list = [calls].flat();
    const uses = list.map((call, at) => ({
      type: 'tool_use',
      id: `toolu_${name}_${at}`,
      name: call.name,
      input: call.input,
    }));
    const content = uses.length > 0 ? uses : [{ type: 'text', text: 'Done.' }];
    this.row({ type: 'assistant', message: { id: `msg_${name}`, model, stop_reason: 'tool_use', content, usage } });
    this.#cached = prompt;
    this.#added = 100;
    list.forEach(({ text, detail, isError, tokens }, at) => {
      this.row({
        type: 'user',
        toolUseResult: detail,
        message: { content: [{ type: 'tool_result', tool_use_id: uses[at].id, content: text, is_error: isError }] },
      });
      this.#added += tokens ?? Math.round((Buffer.byteLength(text) + 24) / 3);
    });
    return this;
  }

  /** Each call in a turn of its own. */
  turns(...calls) {
    for (const call of calls) this.turn(call);
    return this;
  }

  idle(count) {
    return this.turns(...Array.from({ length: count }, () => []));
  }

  /** Lets time pass before the next row. */
  wait(seconds) {
    this.timeMs += seconds * 1000;
    return this;
  }

  say(content, more = {}) {
    return this.row({ type: 'user', message: { content }, ...more });
  }

  compact(compactMetadata = undefined) {
    this.row({
      type: 'system',
      subtype: 'compact_boundary',
      compactMetadata,
      parentUuid: null,
      logicalParentUuid: this.#tip,
    });
    this.row({ type: 'user', isCompactSummary: true, message: { content: 'x'.repeat(3000) } });
    this.#cached = 8000;
    this.#added = 3000;
    return this;
  }

  mark() {
    return { tip: this.#tip, cached: this.#cached, added: this.#added };
  }

  rewind({ tip, cached, added }) {
    this.#tip = tip;
    this.#cached = cached;
    this.#added = added;
    return this;
  }

  /** A new session that starts as a copy of this one. */
  fork(id) {
    const copy = new Script({ ...this, id, startMs: this.timeMs + 60_000 }).rewind(this.mark());
    copy.rows = this.rows.map((row) => ({ ...row, sessionId: id }));
    return copy;
  }

  text() {
    return toJsonl(this.rows);
  }

  file() {
    return scratchFile(`${this.id}.jsonl`, this.text());
  }
}

export function toJsonl(rows) {
  return rows.map((row) => `${JSON.stringify(row)}\n`).join('');
}

/** A session that makes these calls, one a turn, and then answers. */
export function sessionOf(...calls) {
  return new Script()
    .turns(...calls)
    .turn()
    .file();
}
