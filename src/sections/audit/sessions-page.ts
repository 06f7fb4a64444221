import { lastName, shortId } from '../../base/short-names.ts';
import { dim, type Span } from '../../render/page.ts';

const MAX_TITLE_CHARS = 80;

/** The id to show beside a name. In shared output the name ends with it already. */
export function idBeside(name: Span, sessionId: string): string {
  return name.text.endsWith(shortId(sessionId)) ? '' : shortId(sessionId);
}

export function titleText({ title, project }: { title?: string | null; project?: string } = {}): Span {
  const characters = [...(title ?? '')];
  if (characters.length === 0) return dim(project ? `Untitled, in ${lastName(project)}` : 'Untitled');
  return { text: characters.slice(0, MAX_TITLE_CHARS).join('') + (characters.length > MAX_TITLE_CHARS ? '…' : '') };
}
