export type Fields = Record<string, unknown>;

export function asFields(value: unknown): Fields | undefined {
  return typeof value === 'object' && value !== null && !Array.isArray(value) ? (value as Fields) : undefined;
}

export function valueAt(fields: unknown, key: string[]): unknown {
  return key.reduce((value, name) => asFields(value)?.[name], fields);
}

export function asText(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}

// Far above any real count, and low enough that sums stay exact.
const MAX_COUNT = 1e12;

export function asCount(value: unknown): number | undefined {
  return typeof value === 'number' && Number.isInteger(value) && value >= 0 && value <= MAX_COUNT ? value : undefined;
}

export function asList(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** Models sometimes send a Read's `offset` and `limit` as text, and the client accepts that. */
export function asLooseCount(value: unknown): number | undefined {
  return asCount(typeof value === 'string' && value !== '' ? Number(value) : value);
}

/** Whether a Read names an offset or a limit. Zero counts. */
export function isWindowed(input: Fields): boolean {
  return (input.offset ?? input.limit ?? undefined) !== undefined;
}

/** Undefined for a text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
