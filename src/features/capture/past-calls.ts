import type { Step } from '../../record/calls/step.ts';

const RELATED = 6;
const RECENT = 4;

/** Remembers a session's calls by what they were about. */
export class PastCalls {
  readonly #bySubject = new Map<string, Step[]>();
  #recent: Step[] = [];

  add(step: Step): void {
    this.#recent = [...this.#recent, step].slice(-RECENT);
    for (const subject of subjectsOf(step)) {
      const [first = step, ...others] = [...(this.#bySubject.get(subject) ?? []), step];
      // The first call is what a hook against repeats remembers, however many it has denied since.
      this.#bySubject.set(subject, [first, ...others.slice(1 - RELATED)]);
    }
  }

  /** The calls on the same files or with the same input, and the last few of any kind, oldest first. */
  before(step: Step): Step[] {
    const related = subjectsOf(step).flatMap((subject) => this.#bySubject.get(subject) ?? []);
    return [...new Set([...related.slice(-2 * RELATED), ...this.#recent])].sort(
      (a, b) => a.recorded.index - b.recorded.index,
    );
  }
}

function subjectsOf({ call: { path, command, tool, input } }: Step): string[] {
  if (path !== undefined) return [path];
  const read = command?.reads.flatMap(({ operands }) => operands.flatMap((file) => ('path' in file ? file.path : [])));
  return [...new Set(read), `${tool} ${JSON.stringify(input.command ?? input)}`];
}
