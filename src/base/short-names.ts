const ID_CHARS = 8;

/** Enough of an id for `--session`. */
export function shortId(sessionId: string): string {
  return sessionId.slice(0, ID_CHARS);
}

/** The end of a path, of any system. */
export function lastName(path: string): string {
  return path.split(/[\\/]/).findLast(Boolean) ?? '';
}
