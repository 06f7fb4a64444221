import type { ClientSettings } from './install.ts';

function isObject(value: ClientSettings[string] | undefined): value is ClientSettings {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Objects merge key by key, and a list gains the entries that it lacks. Of two other values, the later wins. */
export function mergeSettings(...layers: ClientSettings[]): ClientSettings {
  const merged = new Map<string, ClientSettings[string]>();
  for (const [key, value] of layers.flatMap((layer) => Object.entries(layer))) {
    const earlier = merged.get(key);
    if (isObject(earlier) && isObject(value)) merged.set(key, mergeSettings(earlier, value));
    else if (Array.isArray(earlier) && Array.isArray(value))
      merged.set(key, [...earlier, ...new Set(value.filter((entry) => !earlier.includes(entry)))]);
    else merged.set(key, value);
  }
  return Object.fromEntries(merged);
}
