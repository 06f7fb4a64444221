import { asFields, asList, asText, type Fields } from '../base/fields.ts';
import type { Prompt } from '../session/session.ts';
import type { Cursor } from './cursor.ts';
import type { FileLog } from './file-log.ts';
import { commandIn, promptIn, queuedPromptIn, tagged, textOf } from './read-quotes.ts';
import type { Position } from './row-chain.ts';

/** Follows what the user typed: which prompt a main thread is working on, and whether `/clear` opened it. */
export class PromptReader {
  /** What to go back to if the client answers the last command itself. */
  #beforeCommand: { prompt: Prompt | undefined } | undefined;

  constructor(
    private readonly log: FileLog,
    private readonly cursor: Cursor,
  ) {}

  /** Sets the prompt of `at` by a user row that holds text. Returns whether that asks the model for an answer. */
  takeText(row: Fields, at: Position): boolean {
    if (at.thread.agentId !== undefined) return false;
    const text = textOf(row);
    const before = this.#beforeCommand;
    this.#beforeCommand = undefined;
    if (text.startsWith('<local-command-std')) at.prompt = before ? before.prompt : at.prompt;
    else if (text.startsWith('<task-notification>'))
      at.prompt = this.log.calls.get(tagged(text, 'tool-use-id'))?.request.setOffBy ?? at.prompt;
    else if (text.startsWith('<command-name>')) {
      const command = commandIn(text) ?? '';
      if (command === '/clear') this.#noteCleared(at);
      // The client answers `/goal` itself too, and then sets the model to work on it.
      if (!command.startsWith('/goal ')) this.#beforeCommand = { prompt: at.prompt };
      at.prompt = this.#start(row);
      return this.#beforeCommand === undefined;
    } else if (promptIn(row) !== undefined || isPicture(row)) {
      at.prompt = this.#start(row);
      return true;
    }
    return false;
  }

  /** The context after a row that is neither the user's nor the model's. */
  afterOther(row: Fields, at: Position): Position {
    if (at.thread.agentId !== undefined) return at;
    if (at.responseId === undefined && asFields(row.attachment ?? row.data)?.hookName === 'SessionStart:clear')
      this.#noteCleared(at);
    if (this.#beforeCommand && row.subtype === 'local_command') {
      const { prompt } = this.#beforeCommand;
      this.#beforeCommand = undefined;
      return { ...at, prompt };
    }
    return queuedPromptIn(row) === undefined ? at : { ...at, prompt: this.#start(row) };
  }

  /** A session that `/clear` opened begins with that command, or with a hook that was told so. */
  #noteCleared({ responseId, thread: { sessionId } }: Position): void {
    if (responseId === undefined && !this.log.clearedMs.has(sessionId))
      this.log.clearedMs.set(sessionId, this.cursor.place.timeMs);
  }

  #start(row: Fields): Prompt {
    const { sessionId, source, timeMs } = this.cursor.place;
    return { sessionId, source, timeMs, id: asText(row.uuid) ?? `${source.file}:${source.line}` };
  }
}

function isPicture(row: Fields): boolean {
  const content = asList(asFields(row.message)?.content);
  return row.isMeta !== true && content.length > 0 && content.every((block) => asFields(block)?.type === 'image');
}
