import { asText, type Fields } from '../base/fields.ts';
import type { Quote } from '../session/session.ts';
import type { Title } from './file-log.ts';

/** The types of row that can name a session. A later one beats an earlier one. */
const RANKED: unknown[] = ['user', 'summary', 'ai-title', 'custom-title'];

/** Keeps the best title that one file gives each session. */
export class TitleReader {
  /** The session ids that the model was asked to name. */
  readonly generated: Set<string> = new Set();
  readonly #titles = new Map<string, Title>();
  readonly #summaries: { leafUuid: string | undefined; title: Title }[] = [];

  has(sessionId: string): boolean {
    return this.#titles.has(sessionId);
  }

  read(row: Fields, quote: Quote | undefined): void {
    if (!quote) return;
    if (row.type === 'ai-title') this.generated.add(quote.sessionId);
    const title = { ...quote, rank: RANKED.indexOf(row.type) };
    if (row.type === 'summary') this.#summaries.push({ leafUuid: asText(row.leafUuid), title });
    else this.#offer(title);
  }

  /** A summary names no session, and a file can open with those of others. So the row that it sums up decides. */
  finish(sessionOf: (uuid: string | undefined) => string | undefined): Map<string, Title> {
    for (const { leafUuid, title } of this.#summaries) {
      const sessionId = sessionOf(leafUuid);
      if (sessionId !== undefined) this.#offer({ ...title, sessionId });
    }
    return this.#titles;
  }

  #offer(title: Title): void {
    if (title.rank >= (this.#titles.get(title.sessionId)?.rank ?? 0)) this.#titles.set(title.sessionId, title);
  }
}
