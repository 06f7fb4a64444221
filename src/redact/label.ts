import { createHash } from 'node:crypto';

export function digest(text: string, chars: number): string {
  return createHash('sha256').update(text).digest('hex').slice(0, chars);
}

/** A stand-in that is the same for the same text, in every run and on every machine. */
export function label(kind: string, text: string): string {
  return `${kind}-${digest(text, 8)}`;
}
