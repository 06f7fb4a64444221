import { dayOf } from '../base/days.ts';
import type { Fields } from '../base/fields.ts';
import { lastName, shortId } from '../base/short-names.ts';
import { FILLER } from './filler.ts';

const HOOKS_WORDS = new Set(['hookReason', 'actualLine']);

/**
 * Replaces each `title` and `prompt` of an output model with the project, date and id that stand beside it. What a hook
 * said about a prompt goes too, since it may quote it.
 */
export function hideTitles<T>(value: T, withinPrompt = false): T {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => hideTitles(item, withinPrompt)) as T;
  const fields = value as Fields;
  const ofPrompt = withinPrompt || [fields, fields.examples].flat().some(isPromptEvent);
  const hide = (key: string, field: unknown): unknown => {
    if (typeof field !== 'string' && field !== null) return hideTitles(field, ofPrompt);
    if (key === 'title' || key === 'prompt') return nameOf(fields) ?? (field && FILLER);
    return ofPrompt && HOOKS_WORDS.has(key) ? field && FILLER : field;
  };
  return Object.fromEntries(Object.entries(fields).map(([key, field]) => [key, hide(key, field)])) as T;
}

function isPromptEvent(value: unknown): boolean {
  const { tool, event = tool } = (value ?? {}) as Fields;
  return typeof event === 'string' && event.startsWith('UserPrompt');
}

/** `number` is a prompt's place in its session. */
function nameOf({ project, startMs, number, key, sessionId = key }: Fields): string | undefined {
  if (typeof sessionId !== 'string') return undefined;
  const session = [
    typeof project === 'string' && lastName(project),
    typeof startMs === 'number' && dayOf(startMs),
    shortId(sessionId),
  ];
  return (typeof number === 'number' ? `Prompt ${number} in ` : '') + session.filter(Boolean).join(' · ');
}
