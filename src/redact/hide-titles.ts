import { dayOf } from '../base/days.ts';
import type { Fields } from '../base/fields.ts';
import { FILLER } from './filler.ts';

const ID_CHARS = 8;

/** Replaces each `title` and `prompt` of an output model with the project, date and id that stand beside it. */
export function hideTitles<T>(value: T): T {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(hideTitles) as T;
  const fields = value as Fields;
  const hide = (key: string, field: unknown): unknown =>
    (key === 'title' || key === 'prompt') && (typeof field === 'string' || field === null)
      ? (nameOf(fields) ?? (field && FILLER))
      : hideTitles(field);
  return Object.fromEntries(Object.entries(fields).map(([key, field]) => [key, hide(key, field)])) as T;
}

/** `number` is a prompt's place in its session. */
function nameOf({ project, startMs, number, key, sessionId = key }: Fields): string | undefined {
  if (typeof sessionId !== 'string') return undefined;
  const session = [
    typeof project === 'string' && project.split(/[\\/]/).findLast(Boolean),
    typeof startMs === 'number' && dayOf(startMs),
    sessionId.slice(0, ID_CHARS),
  ];
  return (typeof number === 'number' ? `Prompt ${number} in ` : '') + session.filter(Boolean).join(' · ');
}
