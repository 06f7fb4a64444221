import { dim, type Span } from '../../render/page.ts';

const ID_CHARS = 8;
const MAX_TITLE_CHARS = 80;

/** Enough of an id for `--session`. */
export function shortId(sessionId: string): string {
  return sessionId.slice(0, ID_CHARS);
}

/** The id to show beside a name. In shared output the name ends with it already. */
export function idBeside(name: Span, sessionId: string): string {
  return name.text.endsWith(shortId(sessionId)) ? '' : shortId(sessionId);
}

/** The end of a path, of any system. */
export function lastName(path: string): string {
  return path.split(/[\\/]/).findLast(Boolean) ?? '';
}

export function titleText({ title, project }: { title?: string | null; project?: string } = {}): Span {
  const characters = [...(title ?? '')];
  if (characters.length === 0) return dim(project ? `Untitled, in ${lastName(project)}` : 'Untitled');
  return { text: characters.slice(0, MAX_TITLE_CHARS).join('') + (characters.length > MAX_TITLE_CHARS ? '…' : '') };
}
