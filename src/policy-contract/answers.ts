import type { Afterwards, Decision } from './policy.ts';

/** Stops a call. `reason` is a short label for reports, and `message` is what the model is told. */
export function deny(reason: string, message: string, path?: string): Decision {
  return { decision: 'deny', reason, message, path };
}

/** Shows the model `text` in place of a call's output. */
export function replaceOutput(text: string, reason = 'cleaned'): Afterwards {
  const bytes = Buffer.byteLength(text);
  return { replacement: { kind: 'text', reason, text, bytes, estimated: false, lossy: false, previewed: false } };
}
