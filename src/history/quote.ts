// Records hold no text, so what a screen shows is read again from the rows that hold it.
import { breathe } from '../base/breathe.ts';
import { asText, type Fields } from '../base/fields.ts';
import { hash } from '../base/hash.ts';
import { pushTo } from '../base/lists.ts';
import { Warnings } from '../base/warnings.ts';
import type { CallSummary, Unquoted } from '../record/calls/describe-call.ts';
import { prepareSteps } from '../record/calls/step.ts';
import { filesOf } from '../record/record-session.ts';
import type { Source } from '../session/session.ts';
import { programOf } from '../shell/main-program.ts';
import { homeOf, resolvePath } from '../shell/paths.ts';
import { resolveCall } from '../shell/resolve-call.ts';
import { readSession } from '../transcript/read-session.ts';
import { callInRow, quoteInRow, rereadRows } from '../transcript/reread.ts';
import { Workspace } from '../workspace/workspace.ts';
import type { StoredSession } from './stored-session.ts';

/** Where to learn the program or the path that a hash in a `CallRecord` stands for: a call that has it. */
export interface NameAt {
  name: number;
  toolUseId: string;
  at: Source;
}

export class Quoter {
  readonly #holders = new Map<string, { path: string; session: StoredSession }>();

  constructor(sessions: StoredSession[]) {
    for (const session of sessions)
      for (const { name, path } of session.files) this.#holders.set(name, { path, session });
  }

  /** Gives calls their commands and paths. */
  async calls<Summary extends CallSummary>(calls: Unquoted<Summary>[]): Promise<Summary[]> {
    const texts = await this.#read(
      calls,
      ({ quoteAt }) => quoteAt,
      (row, { toolUseId }) => {
        const { command, file_path, notebook_path } = callInRow(row, toolUseId)?.input ?? {};
        const path = asText(file_path) ?? asText(notebook_path);
        return path === undefined ? { command: asText(command) } : { path };
      },
    );
    return calls.map(
      ({ toolUseId, sessionId, tool, source, quoteAt: _, ...rest }, at) =>
        ({ toolUseId, sessionId, tool, source, ...texts[at], ...rest }) as unknown as Summary,
    );
  }

  /** Session titles and limit messages. */
  texts(sources: Source[]): Promise<(string | undefined)[]> {
    return this.#read(sources, (source) => source, quoteInRow);
  }

  /** The text behind each hash. */
  async names(wanted: NameAt[]): Promise<Map<number, string>> {
    const names = new Map<number, string>();
    const learn = (texts: (string | undefined)[]): void => {
      for (const text of texts) if (text !== undefined) names.set(hash(text), text);
    };
    const distinct = [...new Map(wanted.map((each) => [each.name, each])).values()];
    await this.#read(
      distinct,
      ({ at }) => at,
      (row, { toolUseId, at }) => {
        const call = callInRow(row, toolUseId);
        if (!call) return;
        const project = this.#holders.get(at.file)?.session.head.sessions[0]?.project ?? '';
        const resolved = resolveCall(call.tool, call.input, resolvePath('/', call.cwd || project), homeOf(project));
        const operands = resolved.command?.reads.flatMap((read) => read.operands) ?? [];
        learn([
          resolved.path,
          programOf({ ...call, ...resolved }),
          ...operands.map((operand) => (operand.kind === 'file' ? operand.path : undefined)),
        ]);
      },
    );

    // A glob's match, or a path after a `cd` in a stream log, follows only from the whole session.
    for (const { name, at } of distinct) {
      const holder = names.has(name) ? undefined : this.#holders.get(at.file);
      if (!holder) continue;
      const session = await readSession(holder.session.files, new Warnings(), false);
      const workspace = new Workspace(session, 1);
      for (const step of prepareSteps(session, workspace).steps) learn(filesOf(step, workspace));
      if (!names.has(name)) names.set(name, '(its transcript has changed)');
    }
    return names;
  }

  async #read<Item, Result>(
    items: Item[],
    sourceOf: (item: Item) => Source | null,
    take: (row: Fields, item: Item) => Result,
  ): Promise<(Result | undefined)[]> {
    const byFile = new Map<string, { place: number; source: Source }[]>();
    items.forEach((item, place) => {
      const source = sourceOf(item);
      if (source) pushTo(byFile, source.file, { place, source });
    });
    const results: (Result | undefined)[] = [];
    for (const [name, wanted] of byFile) {
      await breathe();
      const rows = await rereadRows(
        this.#holders.get(name)?.path ?? name,
        wanted.map(({ source }) => source),
      );
      wanted.forEach(({ place }, at) => {
        results[place] = rows[at] && take(rows[at], items[place] as Item);
      });
    }
    return results;
  }
}
