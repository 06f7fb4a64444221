import { asText, parseJson } from '../base/fields.ts';
import type { Call } from '../policy-contract/policy.ts';
import { readLines } from '../transcript/read-lines.ts';
import type { ScratchTree } from './scratch-tree.ts';

/** The growing copy of one recorded file. */
interface Copy {
  source: string | undefined;
  /** Where the client would have kept it. */
  path: string;
  lines?: string[];
  written: number;
  reached: number;
  permissionMode?: string;
  promptId?: string;
  lastResponse?: string;
}

// Inside a text, quotes are escaped, so only real keys fit.
const FILE_FIELD = /(?<=[{,]\s?"(?:file_path|notebook_path)":\s?)"(?:\/|[A-Za-z]:)(?:[^"\\]|\\["\\/]|\\u[\da-f]{4})*"/g;
const PERMISSION_MODE = /[{,]\s?"permissionMode":\s?"(\w+)"/;
const PROMPT_ID = /[{,]\s?"promptId":\s?"([\w-]+)"/;
const RESPONSE = /[{,]\s?"type":\s?"assistant"/;
const NOT_OF_THE_THREAD = /"isSidechain":\s?true|"model":\s?"<synthetic>"/;

/** A session's transcripts as far as the replay has come. Each row is written once, when a hook is about to run. */
export class TranscriptSoFar {
  /** False once a file could not be read or written. */
  whole = true;
  readonly #bySource = new Map<string, Copy>();
  readonly #bySession = new Map<string, Copy>();
  readonly #behind = new Set<Copy>();
  readonly #taken = new Set<string>();

  /** Notes how far a thread has come, also at calls on which no hook runs. */
  reach(call: Call): void {
    const { origin, agentId, sessionId } = call;
    if (!origin) return;
    const copy = this.#bySource.get(origin.path) ?? this.#start(call, origin.path, agentId);
    this.#bySource.set(origin.path, copy);
    if (agentId === undefined) this.#bySession.set(sessionId, copy);
    copy.reached = Math.max(copy.reached, origin.line);
    this.#behind.add(copy);
  }

  /** A subagent's hooks are given the parent's transcript. */
  main(call: Call): Pick<Copy, 'path' | 'permissionMode' | 'promptId' | 'lastResponse'> {
    const copy = this.#bySession.get(call.sessionId) ?? this.#start(call, undefined, undefined);
    this.#bySession.set(call.sessionId, copy);
    return copy;
  }

  ownPath(call: Call): string {
    return (this.#bySource.get(call.origin?.path ?? '') ?? this.main(call)).path;
  }

  async write(tree: ScratchTree): Promise<void> {
    for (const copy of this.#behind) {
      copy.lines ??= await this.#read(copy.source);
      const rows = copy.lines.slice(copy.written, copy.reached);
      copy.lines.fill('', copy.written, copy.reached);
      copy.written = copy.reached;
      for (const row of rows) {
        copy.permissionMode = PERMISSION_MODE.exec(row)?.[1] ?? copy.permissionMode;
        copy.promptId = PROMPT_ID.exec(row)?.[1] ?? copy.promptId;
        if (RESPONSE.test(row) && !NOT_OF_THE_THREAD.test(row)) copy.lastResponse = row;
      }
      // Earlier calls name their files as the present one does, and so never the real ones.
      const moved = rows.map((row) => `${row.replace(FILE_FIELD, (path) => movePath(path, tree))}\n`);
      if (!tree.write(copy.path, Buffer.concat(moved.map((row) => Buffer.from(row))), true)) this.whole = false;
    }
    this.#behind.clear();
  }

  #start({ home, project, sessionId }: Call, source: string | undefined, agentId: string | undefined): Copy {
    const plain = (name: string): string => name.replace(/[^A-Za-z0-9]/g, '-').slice(0, 200);
    const session = `${home}/.claude/projects/${plain(project)}/${plain(sessionId)}`;
    const stem = agentId === undefined ? session : `${session}/subagents/agent-${plain(agentId)}`;
    const path = `${stem}${this.#taken.has(stem) ? `-${this.#bySource.size}` : ''}.jsonl`;
    this.#taken.add(stem);
    const copy = { source, path, written: 0, reached: 0 };
    this.#behind.add(copy);
    return copy;
  }

  async #read(source: string | undefined): Promise<string[]> {
    const lines: string[] = [];
    try {
      if (source !== undefined) await readLines(source, (text) => lines.push(text?.replace(/^\ufeff|\r$/g, '') ?? ''));
    } catch {
      this.whole = false;
    }
    return lines;
  }
}

/** Takes and gives a JSON string. */
function movePath(quoted: string, tree: ScratchTree): string {
  const path = asText(parseJson(quoted));
  return path === undefined ? quoted : JSON.stringify(tree.pathOf(path));
}
