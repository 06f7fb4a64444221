import { asFields, asList, asText, type Fields } from '../base/fields.ts';
import type { Place, Prompt } from '../session/session.ts';
import type { FileLog } from './file-log.ts';
import { namedCommandIn, promptIn, queuedPromptIn, tagged, textOf } from './read-quotes.ts';

/** Follows which of the user's prompts a main thread is working on. */
export class PromptReader {
  /** What to go back to if the client answers the last command itself. */
  #beforeCommand: { prompt: Prompt | undefined } | undefined;

  constructor(
    private readonly log: FileLog,
    private readonly place: () => Place,
  ) {}

  /** The prompt in hand after a user row that holds text, a command's output or an attachment. */
  after(row: Fields, current: Prompt | undefined): Prompt | undefined {
    if (row.type === 'attachment') return queuedPromptIn(row) === undefined ? current : this.#start(row);
    const text = asText(row.content) ?? textOf(row);
    const before = this.#beforeCommand;
    this.#beforeCommand = undefined;
    if (text.startsWith('<local-command-std')) return before ? before.prompt : current;
    if (text.startsWith('<task-notification>')) {
      return this.log.calls.get(tagged(text, 'tool-use-id'))?.request.setOffBy ?? current;
    }
    const command = namedCommandIn(row);
    // The client answers `/goal` itself too, and then sets the model to work on it.
    if (command !== undefined && !command.startsWith('/goal ')) this.#beforeCommand = { prompt: current };
    return command !== undefined || promptIn(row) !== undefined || isPicture(row) ? this.#start(row) : current;
  }

  /** Whether the prompt in hand is a command that may set off nothing. */
  get isTentative(): boolean {
    return this.#beforeCommand !== undefined;
  }

  #start(row: Fields): Prompt {
    const place = this.place();
    return { ...place, id: asText(row.uuid) ?? `${place.source.file}:${place.source.line}` };
  }
}

function isPicture(row: Fields): boolean {
  const content = asList(asFields(row.message)?.content);
  return row.isMeta !== true && content.length > 0 && content.every((block) => asFields(block)?.type === 'image');
}
