import { MARKER } from '../session/marker.ts';
import { stripEscapes } from './output-lines.ts';

/** Whether a cleaner of unknown design dropped any distinct line, give or take colour and counts. */
export function losesLines(original: string, cleaned: string): boolean {
  // Our own cleaner says when it has summarised, and is judged as the built-in is.
  if (cleaned.startsWith(MARKER)) return cleaned.startsWith(`${MARKER} Summarised`);
  const gist = (line: string): string =>
    stripEscapes(line)
      .replace(/[[(][×x]\d+[\])]\s*$/, '')
      .trim();
  const kept = new Set(cleaned.split('\n').map(gist));
  return original.split('\n').some((line) => {
    const said = gist(line);
    return /[^\s\d-]/.test(said) && !kept.has(said);
  });
}
